---@type Toolchain
return {
    description = "Intel's compilers and MKL.",
    subtoolchains = { 'intel-compilers' },
    variables = require('lib.maths').mkl('intel'),
}
