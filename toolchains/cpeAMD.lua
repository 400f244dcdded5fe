local cray = require('lib.cray')

---@type Toolchain
return cray.toolchain({
    description = "AMD's ROCm compilers through Cray's wrappers, with Cray MPICH and LibSci.",
    options = cray.clang_options('-ffp-model=precise', '-fdefault-integer-8', '-fdefault-real-8'),
})
