local python = require('lib.python')

---@type Easyblock
return {
    description = 'Built as by CMakeMake; checked, and put on `PYTHONPATH`, as by PythonPackage.',
    parent = 'CMakeMake',
    parameters = python.parameters,
    steps = python.steps({}),
    module = python.module,
    is_installed = python.is_installed,
    installed_version = python.get_installed_version,
}
