local common = require('lib.common')
local standard_option = common.standard_option

---@type Toolchain
return {
    description = "Intel's oneAPI compilers, on GCCcore.",
    subtoolchains = { 'GCCcore' },
    compiler = 'intel-compilers',
    family = 'Intel',
    variables = common.compilers('icx', 'icpx', 'ifx', { LIBS = '-liomp5 -lpthread', FLIBS = '-lifcore' }),
    options = {
        common.default_level('-O2'),
        standard_option('vectorize', '-vec', { off = { flags = '-no-vec' } }),
        standard_option('optarch', '-xHost', { generic = '-march=x86-64 -mtune=generic' }),
        standard_option('defaultprec', '-ftz -fp-speculation=safe -fp-model precise'),
        standard_option('loose', '-fp-model fast=1'),
        standard_option('veryloose', '-fp-model fast=2'),
        standard_option('precise', '-fp-model precise -no-fma'),
        standard_option('strict', '-fp-speculation=strict -fp-model strict'),
        standard_option('openmp', '-qopenmp'),
        standard_option('unroll', '-unroll'),
        standard_option('i8', '-i8'),
        standard_option('r8', '-r8'),
        standard_option('ieee', '-fltconsistency', { only = common.fortran }),
        { name = 'intel-static', flags = '-static-intel', help = "Link Intel's own libraries statically." },
        { name = 'no-icc', flags = '-no-icc', only = { 'CFLAGS', 'CXXFLAGS' }, help = "Do not define Intel's macros." },
        { name = 'error-unknown-option', flags = '-we10006', help = 'An unknown option is an error.' },
        require('lib.intel').generations(),
    },
}
