local blas = require('lib.blas')
local command = require('lib.command')
local make = require('lib.make')
local software = require('lib.software')

-- Returns the LP64 library and two ILP64 ones: one with another name, and one with other symbols too.
---@param b Build
---@return Variant[]
local function list_variants(b)
    local params, all = b.params, {}
    local kinds, baseline = { { 'lp64' } }, ARCH == 'aarch64' and 'ARMV8' or 'GENERIC'
    if params.enable_ilp64 and params.ilp64_lib_suffix ~= '' then
        kinds[#kinds + 1] = { 'ilp64', 'INTERFACE64=1', 'LIBPREFIX=libopenblas' .. b:quote(params.ilp64_lib_suffix) }
    end
    if params.enable_ilp64 and params.ilp64_symbol_suffix ~= '' then
        kinds[#kinds + 1] = { 'suffixed', 'INTERFACE64=1', 'SYMBOLSUFFIX=' .. b:quote(params.ilp64_symbol_suffix) }
    end
    for i, kind in ipairs(kinds) do
        local words = software.filter_options(b, {
            'BINARY=64',
            software.format_assignment(b, 'CC', 'gcc'),
            software.format_assignment(b, 'FC', 'gfortran'),
            'MAKE_NB_JOBS=-1', -- or it starts a job for each core, whatever make was told
            'USE_OPENMP=1 USE_THREAD=1',
            params.max_num_threads and 'NUM_THREADS=' .. params.max_num_threads or false,
            b.optarch:find('GENERIC') and 'DYNAMIC_ARCH=1 TARGET=' .. baseline or false,
            table.unpack(kind, 2),
        })
        -- The LP64 library is installed last, so that its headers remain.
        all[#kinds + 1 - i] = { name = kind[1], arguments = words }
    end
    return all
end

---@param b Build
---@param arguments string[]
local function build(b, arguments)
    local flags = software.format_assignment(b, 'CFLAGS', '-O2')
    local targets = software.is_at_least(b.version, '0.3.23') and 'shared' or 'libs netlib shared'
    command.run(b, 'build', { 'make', targets, table.concat(arguments, ' '), flags }, { parallel = true })
end

---@param b Build
---@param output string
local function check_lapack_results(b, output)
    local numerical, other = output:match('ALL PRECISIONS%s+%d+%s+(%d+)%s+%S+%s+(%d+)')
    if not numerical then
        b:fail("LAPACK's tests gave no summary")
    end
    for kind, count in pairs({ num = numerical, other = other }) do
        local limit = ('max_failing_lapack_tests_%s_errors'):format(kind)
        if tonumber(count) > b.params[limit] then
            b:fail(("%s of LAPACK's tests failed, and %s is %d"):format(count, limit, b.params[limit]))
        end
    end
end

---@param b Build
---@param arguments string[]
local function test(b, arguments)
    local words = table.concat(arguments, ' ')
    b:setenv('OMP_NUM_THREADS', tostring(b:jobs()))
    b:setenv('OPENBLAS_NUM_THREADS', tostring(b:jobs()))
    command.run(b, 'test', { 'make tests', words })
    if b.params.run_lapack_tests then
        local output = command.run(b, 'test', { 'make lapack-test', words }, { capture = true })
        if not b.rehearsal then
            check_lapack_results(b, output)
        end
    end
    make.test(b, arguments)
end

---@type Easyblock
return {
    description = 'OpenBLAS with OpenMP, for 32-bit and for 64-bit integers.',
    parent = 'ConfigureMake',
    parameters = {
        enable_ilp64 = software.boolean_parameter(true, 'The libraries for 64-bit integers too.'),
        ilp64_lib_suffix = { type = 'string', default = '64', help = 'The name suffix of the ILP64 library.' },
        ilp64_symbol_suffix = { type = 'string', default = '64_', help = 'The suffix of the renamed ILP64 symbols.' },
        max_num_threads = { type = 'integer', help = "The default is the build host's core count." },
        run_lapack_tests = software.boolean_parameter(false, "Run LAPACK's tests too."),
        max_failing_lapack_tests_num_errors = { type = 'integer', default = 0, help = "The numerical error limit." },
        max_failing_lapack_tests_other_errors = { type = 'integer', default = 0, help = 'The limit of other errors.' },
        sanity_check_paths = software.sanity_files(
            'include/cblas.h include/lapacke.h lib/libopenblas.a lib/libopenblas.so'
        ),
    },
    steps = {
        configure = software.for_each_variant(list_variants, function(b)
            b:run({ 'cp', '-a', b.start_dir .. '/.', '.' }) -- it builds only in its source tree
        end),
        build = software.for_each_variant(list_variants, build),
        test = software.for_each_variant(list_variants, test),
        install = software.for_each_variant(list_variants, function(b, arguments)
            make.install(b, { table.concat(arguments, ' '), 'PREFIX=' .. b:quote(b.installdir) })
        end),
        after_sanitycheck = function(b)
            blas.run_smoke_test(b, 'openblas')
        end,
    },
}
