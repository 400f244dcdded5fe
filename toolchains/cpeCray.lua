local cray = require('lib.cray')

---@type Toolchain
return cray.toolchain({
    description = "Cray's own compilers, with Cray MPICH and LibSci.",
    options = cray.clang_options(nil, '-s integer64', '-s real64'),
})
