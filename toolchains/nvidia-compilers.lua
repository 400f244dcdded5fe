local common = require('lib.common')
local standard_option = common.standard_option

---@type Toolchain
return {
    description = "NVIDIA's HPC compilers, on GCCcore.",
    subtoolchains = { 'GCCcore' },
    compiler = 'nvidia-compilers',
    family = 'NVHPC',
    variables = common.compilers('nvc', 'nvc++', 'nvfortran'),
    options = {
        common.default_level('-O2'),
        standard_option('vectorize', '-Mvect', { off = { flags = '-Mnovect' } }),
        standard_option('openmp', '-mp'),
        standard_option('optarch', '-tp=host', { generic = '-tp=px' }),
        standard_option('defaultprec', '-Mflushz'),
        standard_option('loose', '-Mfprelaxed'),
        standard_option('veryloose', '-Mfprelaxed=div,order,intrinsic,recip,sqrt,rsqrt -Mfpapprox'),
        standard_option('precise', '-Mnoflushz'),
        standard_option('strict', '-Mnoflushz -Kieee'),
        standard_option('ieee', '-Kieee'),
        standard_option('unroll', '-Munroll'),
        standard_option('i8', '-i8'),
        standard_option('r8', '-r8'),
    },
}
