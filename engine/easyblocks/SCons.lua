local command = require('lib.command')

---@param b Build
---@return string
local function format_prefix_argument(b)
    local argument = b.params.prefix_arg
    return argument and argument ~= '' and argument .. b:quote(b.installdir) or ''
end

---@param b Build
local function build(b)
    b:run(command.text(b, 'build', { 'scons -j', tostring(b:jobs()) }, { format_prefix_argument(b) }))
end

---@param b Build
local function test(b)
    local target = b.params.runtest
    if target and target ~= '' then
        command.run(b, 'test', { 'scons', target == true and 'test' or target })
    end
end

---@param b Build
local function install(b)
    command.run(b, 'install', { 'scons', format_prefix_argument(b), 'install' })
end

---@type Easyblock
return {
    description = '`scons`, `scons install`.',
    parameters = {
        prefix_arg = { type = 'string|boolean', default = 'PREFIX=', help = 'Goes before the install directory.' },
    },
    steps = { build = build, test = test, install = install },
}
