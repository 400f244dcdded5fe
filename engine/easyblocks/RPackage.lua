local command = require('lib.command')
local extension = require('lib.extension')

---@param b Build
---@return string
local function get_library(b)
    return b.params.exts_subdir == '' and b.installdir or b.installdir .. '/' .. b.params.exts_subdir
end

---@param b Build
---@return string?
local function get_installed_version(b)
    local description = ('%s/%s/DESCRIPTION'):format(get_library(b), extension.get_module_name(b))
    return b:exists(description) and ('\n' .. b:read(description)):match('\nVersion:%s*(%S+)') or nil
end

---@param b Build
local function install(b)
    local library = get_library(b)
    extension.warn_unused_options(b, { 'config', 'build' })
    b:mkdir(library)
    local words = { 'R CMD INSTALL', b:quote(b.start_dir), '--library=' .. b:quote(library), '--no-clean-on-error' }
    -- Stock recipes are tested with a serial make, and a package's Makevars may depend on that.
    command.run(b, 'install', words, { parallel = not b.lenient })
end

---@type Easyblock
return {
    description = '`R CMD INSTALL`; then R must load the package.',
    parameters = extension.merge_tables(extension.parameters({ 'R -q --no-save', 'library(%(ext_name)s)' }), {
        source_urls = {
            type = 'string|strings',
            default = {
                'https://cran.r-project.org/src/contrib',
                'https://cran.r-project.org/src/contrib/Archive/%(name)s',
            },
            help = 'The default is CRAN.',
        },
        exts_subdir = { type = 'string', default = '', help = 'The library, relative to the installation.' },
        unpack_sources = { type = 'boolean', help = 'R installs from the unpacked source either way.' },
    }),
    steps = {
        install = install,
        after_sanitycheck = extension.check,
    },
    is_installed = extension.is_loadable,
    installed_version = get_installed_version,
    module = function(b)
        -- A stock recipe lists the directories of its extensions, in modextrapaths.
        return { paths = { R_LIBS_SITE = (b.role == 'package' or not b.lenient) and { b.params.exts_subdir } or nil } }
    end,
}
