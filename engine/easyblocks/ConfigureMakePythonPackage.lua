local command = require('lib.command')
local pip = require('lib.pip')
local python = require('lib.python')

---@param b Build
local function configure(b)
    if b:is_set('configure_cmd') then
        require('ConfigureMake').steps.configure(b)
    elseif b.params.configopts:find('%S') then
        command.run(b, 'config', { python.find(b).command })
    else
        b:fail('there is no script to configure with', "configopts is what Python runs, such as 'configure.py'")
    end
end

---@type Easyblock
return {
    description = '`python <configopts>`, `make`, `make install`; tested and checked as by PythonPackage.',
    parent = 'ConfigureMake',
    parameters = python.parameters,
    steps = python.steps({ configure = configure, test = pip.test }),
    module = python.module,
    is_installed = python.is_installed,
    installed_version = python.get_installed_version,
}
