local common = require('lib.common')
local standard_option = common.standard_option

---@param flags string that GCC has for x86 alone
---@return string
local function on_x86(flags)
    return ARCH == 'x86_64' and ' ' .. flags or ''
end

---@type Toolchain
return {
    description = 'The GNU compilers.',
    family = 'GCC',
    variables = common.compilers('gcc', 'g++', 'gfortran', { LIBS = '-lm -lpthread', FLIBS = '-lgfortran' }),
    options = common.options({
        standard_option('vectorize', '-ftree-vectorize', { off = { flags = '-fno-tree-vectorize' } }),
        standard_option('openmp', '-fopenmp'),
        common.gnu_optarch(),
        standard_option('defaultprec', '-fno-math-errno'),
        standard_option('loose', '-fno-math-errno' .. on_x86('-mrecip -mno-ieee-fp')),
        standard_option('veryloose', '-fno-math-errno' .. on_x86('-mrecip=all -mno-ieee-fp')),
        standard_option('precise', '-ffp-contract=off' .. on_x86('-mno-recip')),
        standard_option('strict', '-ffp-contract=off' .. on_x86('-mieee-fp -mno-recip')),
        standard_option('unroll', '-funroll-loops'),
        standard_option('verbose', '-v'),
        standard_option('i8', '-fdefault-integer-8'),
        standard_option('r8', '-fdefault-real-8 -fdefault-double-8'),
        standard_option('ieee', '-fno-trapping-math' .. on_x86('-mieee-fp')),
        standard_option('lto', '-flto'),
        { name = 'loop', flags = '-floop-interchange -floop-strip-mine -floop-block', help = 'Reorder loops.' },
        { name = 'f2c', flags = '-ff2c', only = common.fortran, help = "f2c's calling conventions." },
        {
            name = 'gfortran9-compat',
            flags = '-fallow-argument-mismatch',
            only = common.fortran,
            help = 'Accept mismatched arguments, as GCC 9 did.',
        },
    }, '-O2 -ftree-vectorize'),
}
