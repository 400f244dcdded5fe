local pip = require('lib.pip')
local python = require('lib.python')

---@type Easyblock
return {
    description = '`pip install` of a source archive or a wheel; then it must import, and pass `pip check`.',
    parameters = python.parameters,
    steps = {
        after_extract = pip.unpack_wheel,
        after_prepare = python.prepare,
        build = pip.build,
        test = pip.test,
        install = pip.install,
        after_sanitycheck = python.check,
    },
    module = python.module,
    is_installed = python.is_installed,
    installed_version = python.get_installed_version,
}
