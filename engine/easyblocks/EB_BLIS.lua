local blas = require('lib.blas')
local command = require('lib.command')
local software = require('lib.software')

-- The CPU configuration must be the last argument.
---@param b Build
local function configure(b)
    local params = b.params
    local words = software.filter_options(b, {
        './configure --prefix=' .. b:quote(b.installdir),
        params.enable_cblas and '--enable-cblas',
        params.enable_shared and '--enable-shared',
        '--enable-threading=' .. b:quote(params.threading_implementation),
    })
    local is_generic = params.cpu_architecture == 'auto' and b.optarch:find('GENERIC')
    local family = is_generic and (ARCH == 'x86_64' and 'x86_64' or 'generic') or params.cpu_architecture
    b:run(command.text(b, 'config', words, { software.format_assignment(b, 'CC', 'gcc'), b:quote(family) }))
end

---@type Easyblock
return {
    description = "BLIS, or AMD's variant of it.",
    parent = 'ConfigureMake',
    parameters = {
        cpu_architecture = { type = 'string', default = 'auto', help = "One of BLIS's configurations." },
        enable_cblas = software.boolean_parameter(true, 'The C interface of BLAS.'),
        enable_shared = software.boolean_parameter(true, 'A shared library too.'),
        threading_implementation = { type = 'string', default = 'openmp', help = 'For `--enable-threading`.' },
        sanity_check_paths = software.sanity_files('include/blis/blis.h'),
    },
    steps = {
        configure = configure,
        after_sanitycheck = function(b)
            if b.params.enable_cblas then
                blas.run_smoke_test(b, b:exists(b.installdir .. '/lib/libblis.*') and 'blis' or 'blis-mt')
            end
        end,
    },
    module = function()
        return { paths = { CPP_HEADERS = 'include/blis' } }
    end,
}
