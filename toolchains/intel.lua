---@type Toolchain
return {
    description = "Intel's compilers, Intel MPI and MKL.",
    subtoolchains = { 'iimpi', 'iimkl' },
    variables = require('lib.maths').mkl('intel', 'intelmpi'),
    options = require('iimpi').options, -- iimkl's would undo them
}
