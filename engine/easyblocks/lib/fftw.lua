-- FFTW builds a library for one precision at a time.
local extension = require('lib.extension')
local make = require('lib.make')
local software = require('lib.software')

local fftw = {}

local PRECISIONS = {
    { name = 'single', option = '--enable-single', suffix = 'f', has_simd = true },
    { name = 'double', option = false, suffix = '', has_simd = true },
    { name = 'long_double', option = '--enable-long-double', suffix = 'l' },
    { name = 'quad', option = '--enable-quad-precision', suffix = 'q' },
}

-- Each flag is a name in /proc/cpuinfo. At run time, FFTW selects among the sets that were built.
local SIMD = {
    { flag = 'avx', option = 'avx' },
    { flag = 'avx2', option = 'avx2' },
    { flag = 'avx512', option = 'avx512', on_request = true },
    { flag = 'fma4', option = 'avx-128-fma' },
    { flag = 'sse2', option = 'sse2' },
    { flag = 'sse', option = 'sse', only = 'single' },
    { flag = 'altivec', option = 'altivec', only = 'single' },
    { flag = 'vsx', option = 'vsx', on_request = true },
    { flag = 'asimd', option = 'neon' },
    { flag = 'neon', option = 'neon', only = 'single' },
    { flag = 'sve', option = 'sve', on_request = true },
}

---@param b Build
---@param precision string
---@param words (string|false)[]
local function add_simd(b, precision, words)
    local should_detect = b.params.auto_detect_cpu_features and not b.optarch:find('GENERIC')
    for _, set in ipairs(SIMD) do
        local is_enabled = b.params['use_' .. set.flag]
        if is_enabled == nil and should_detect and not set.on_request then
            is_enabled = b:processor_has(set.flag)
        end
        words[#words + 1] = is_enabled and (set.only or precision) == precision and '--enable-' .. set.option or nil
    end
end

---@param b Build
---@return Variant[]
local function list_variants(b)
    local params, all = b.params, {}
    for _, precision in ipairs(PRECISIONS) do
        local is_quad = precision.name == 'quad'
        -- Quad precision needs __float128, which only x86 has and for which MPI has no type.
        if params[('with_%s_prec'):format(precision.name)] and (not is_quad or ARCH == 'x86_64') then
            local words = {
                precision.option,
                params.with_mpi and not is_quad and b:getenv('MPICC') ~= nil and '--enable-mpi',
                params.toolchainopts.pic and '--with-pic' or false,
                params.with_openmp and '--enable-openmp',
                params.with_shared and '--enable-shared',
                params.with_threads and '--enable-threads',
            }
            if precision.has_simd then
                add_simd(b, precision.name, words)
            end
            all[#all + 1] = { name = precision.name, arguments = software.filter_options(b, words) }
        end
    end
    return all
end

---@param is_full_build boolean false for a build of only the MPI libraries
---@return table<string, Parameter>
function fftw.parameters(is_full_build)
    local rows = {
        configure_cmd = { type = 'string', default = '%(start_dir)s/configure', help = 'The configure command.' },
        auto_detect_cpu_features = software.boolean_parameter(
            true,
            'Use the vector instructions that this processor has.'
        ),
        with_mpi = software.boolean_parameter(true, 'Build the MPI libraries, if the toolchain has MPI.'),
        with_openmp = software.boolean_parameter(is_full_build, 'Build the OpenMP libraries.'),
        with_threads = software.boolean_parameter(is_full_build, 'Build the libraries for POSIX threads.'),
        with_shared = software.boolean_parameter(true, 'Also build shared libraries.'),
    }
    for _, precision in ipairs(PRECISIONS) do
        local help = ('Build libfftw3%s.'):format(precision.suffix)
        rows[('with_%s_prec'):format(precision.name)] =
            software.boolean_parameter(is_full_build or precision.name ~= 'quad', help)
    end
    for _, set in ipairs(SIMD) do
        rows['use_' .. set.flag] = software.boolean_parameter(nil, ('Pass `--enable-%s`.'):format(set.option))
    end
    return rows
end

---@param extra_steps table<string, fun(b: Build)>
---@return table<string, fun(b: Build)>
function fftw.steps(extra_steps)
    return extension.merge_tables({
        configure = software.for_each_variant(list_variants, make.configure),
        build = software.for_each_variant(list_variants, function(b)
            make.build(b)
        end),
        test = software.for_each_variant(list_variants, function(b)
            -- The tests start up to four ranks, whatever the machine has.
            b:setenv('OMPI_MCA_rmaps_base_oversubscribe', 'true')
            b:setenv('PRTE_MCA_rmaps_default_mapping_policy', ':oversubscribe')
            b:setenv('OMPI_MCA_hwloc_base_binding_policy', 'none')
            make.test(b)
        end),
        install = software.for_each_variant(list_variants, function(b)
            make.install(b)
        end),
    }, extra_steps)
end

return fftw
