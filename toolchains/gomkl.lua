---@type Toolchain
return {
    description = "GCC, OpenMPI and Intel's MKL.",
    subtoolchains = { 'gompi' },
    variables = require('lib.maths').mkl('gf', 'openmpi'),
}
