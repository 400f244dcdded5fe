---@type Toolchain
return {
    description = "Intel's compilers, OpenMPI and MKL.",
    subtoolchains = { 'iompi', 'iimkl' },
    variables = require('lib.maths').mkl('intel', 'openmpi'),
    options = require('iompi').options, -- iimkl's would undo them
}
