-- Ninja takes a fixed number of jobs, so they are reserved for it.
local command = require('lib.command')

local ninja = {}

---@type Parameter
ninja.command = { type = 'string', default = 'ninja', help = 'The command that runs Ninja.' }

---@param b Build
function ninja.build(b)
    command.run(b, 'build', { b.params.build_cmd, '-v -j', tostring(b:jobs()) })
end

---@param b Build
function ninja.install(b)
    b:run(command.text(b, 'install', { b.params.install_cmd, '-j 1' }, { 'install' }))
end

return ninja
