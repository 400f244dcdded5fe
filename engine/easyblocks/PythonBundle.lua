local extension = require('lib.extension')
local python = require('lib.python')

---@type Easyblock
return {
    description = 'Python packages in one installation. Its parameters are the defaults of those in `exts_list`.',
    parent = 'Bundle',
    parameters = extension.merge_tables(python.parameters, {
        exts_defaultclass = { type = 'string', default = 'PythonPackage', help = 'For the extensions.' },
        default_easyblock = { type = 'string', default = 'PythonPackage', help = 'For the components.' },
    }),
    steps = { after_sanitycheck = python.check_install },
    module = function(b)
        -- Its extensions determine whether LIBRARY_PATH is set; its components may be any software.
        return extension.merge_tables(require('Bundle').module(b), python.module(b), { flat = {} })
    end,
}
