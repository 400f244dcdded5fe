local cargo = require('lib.cargo')
local extension = require('lib.extension')

---@type Easyblock
return {
    description = 'A PythonBundle whose packages have Rust code, and share the crates that the recipe lists.',
    parent = 'PythonBundle',
    parameters = extension.merge_tables(cargo.parameters, {
        exts_defaultclass = { type = 'string', default = 'CargoPythonPackage', help = 'For the extensions.' },
        default_easyblock = { type = 'string', default = 'CargoPythonPackage', help = 'For the components.' },
    }),
    steps = {
        after_extract = function(b)
            cargo.vendor(b, 1)
        end,
        after_prepare = cargo.prepare,
    },
}
