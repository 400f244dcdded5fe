---@type Toolchain
return require('lib.cray').toolchain({
    description = "GCC through Cray's wrappers, with Cray MPICH and LibSci.",
    like = 'GCCcore',
})
