local files = require('lib.files')

---@param b Build
local function configure(b)
    if b.params.with_configure then
        require('ConfigureMake').steps.configure(b)
    end
end

---@type Easyblock
return {
    description = '`make`, and then copies files into the installation.',
    parent = 'ConfigureMake',
    parameters = {
        files_to_copy = files.to_copy,
        with_configure = { type = 'boolean', default = false, help = 'Run configure first.' },
    },
    steps = { configure = configure, install = files.copy_listed },
}
