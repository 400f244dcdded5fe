local common = require('lib.common')
local standard_option = common.standard_option

local c = { 'CFLAGS', 'CXXFLAGS' }

---@type Toolchain
return {
    description = "LLVM's Clang and Flang, on GCCcore.",
    subtoolchains = { 'GCCcore' },
    compiler = 'llvm-compilers',
    family = 'LLVM',
    variables = common.compilers('clang', 'clang++', 'flang'),
    options = {
        common.default_level('-O2'),
        standard_option('vectorize', '-fvectorize', { only = c, off = { flags = '-fno-vectorize' } }),
        standard_option('defaultprec'),
        standard_option('loose', '-ffast-math -fno-unsafe-math-optimizations', { only = c }),
        standard_option('veryloose', '-ffast-math'),
        standard_option('precise', '-fno-unsafe-math-optimizations', { only = c }),
        standard_option('strict', '-fno-fast-math'),
        { name = 'loop-vectorize', flags = '-fvectorize', only = c, help = 'Vectorize loops.' },
        { name = 'basic-block-vectorize', flags = '-fslp-vectorize', only = c, help = 'Vectorize straight code.' },
        {
            name = 'lld_undefined_version',
            flags = '-Wl,--undefined-version',
            only = { 'LDFLAGS' },
            help = "Let a version script name symbols that do not exist, as GNU's linker does.",
        },
        {
            name = 'no_unused_args',
            default = true,
            flags = '-Wno-unused-command-line-argument',
            only = c,
            help = 'No warning about arguments that go unused.',
        },
        {
            name = 'no_int_conversion_error',
            default = true,
            flags = '-Wno-error=int-conversion',
            only = c,
            help = 'Mixing integers and pointers is only a warning.',
        },
    },
}
