-- Helpers for the toolchains of HPE's Cray Programming Environment. Its wrappers add MPI, the
-- maths libraries and the processor's flags by themselves, as the loaded modules say.
local common = require('lib.common')
local mpi = require('lib.mpi')

local cray = {}

---@param toolchain Toolchain
---@return Toolchain
function cray.toolchain(toolchain)
    toolchain.family = 'CPE'
    toolchain.vendor_directories = { '/opt/cray' }
    toolchain.variables = common.compilers('cc', 'CC', 'ftn', mpi.wrappers('cc', 'CC', 'ftn', {}))
    local options = toolchain.options or {}
    local shared = {
        common.standard_option('optarch', nil, { module = 'craype-%s' }),
        common.standard_option('verbose', '-craype-verbose'),
        mpi.usempi(),
        { name = 'shared', help = 'Link shared libraries.' }, -- `dynamic` does this
        { name = 'mpich-mt', flags = '-craympich-mt', help = "Cray MPICH's library for many threads." },
        {
            name = 'dynamic',
            default = true,
            variables = { CRAYPE_LINK_TYPE = 'dynamic' },
            off = { variables = { CRAYPE_LINK_TYPE = 'static' } },
            help = "Let Cray's wrappers link shared libraries.",
        },
    }
    toolchain.options = table.move(shared, 1, #shared, #options + 1, options)
    return toolchain
end

-- All but GCC compile C and C++ with Clang, whose flags the Fortran compilers do not all take.
---@param default_precision? string
---@param i8 string
---@param r8 string
---@return ToolchainOption[]
function cray.clang_options(default_precision, i8, r8)
    local c = { 'CFLAGS', 'CXXFLAGS' }
    return common.options({
        common.standard_option('vectorize', '-fvectorize', { only = c, off = { flags = '-fno-vectorize' } }),
        common.standard_option('defaultprec', default_precision, { only = c }),
        common.standard_option('loose', '-ffp-contract=fast', { only = c }),
        common.standard_option('veryloose', '-ffp-model=fast', { only = c }),
        common.standard_option('precise', '-ffp-model=precise -ffp-contract=off', { only = c }),
        common.standard_option('strict', '-ffp-model=strict', { only = c }),
        common.standard_option('openmp', '-fopenmp'),
        common.standard_option('unroll', '-funroll-loops', { only = c }),
        common.standard_option('lto', '-flto', { only = c }),
        { name = 'offload-lto', flags = '-foffload-lto', only = c, help = "Link-time optimization of GPU code." },
        common.standard_option('i8', i8),
        common.standard_option('r8', r8),
    })
end

return cray
