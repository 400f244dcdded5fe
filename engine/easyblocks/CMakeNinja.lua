local command = require('lib.command')
local ninja = require('lib.ninja')

-- A stock recipe gets Ninja unless it names ctest, and may have the target in testopts.
---@param b Build
local function test(b)
    local target = b.params.runtest
    local uses_ninja = type(target) == 'string' or b.lenient and (target or b.params.testopts ~= '')
    if uses_ninja and not b.params.test_cmd then
        command.run(b, 'test', { 'ninja -j 1', type(target) == 'string' and target or '' })
    else
        require('CMakeMake').steps.test(b)
    end
end

---@type Easyblock
return {
    description = '`cmake`, `ninja`, `ninja install`.',
    parent = 'CMakeMake',
    parameters = {
        generator = { type = 'string', default = 'Ninja', help = "CMake's generator." },
        build_cmd = ninja.command,
        install_cmd = ninja.command,
        build_dir = { type = 'string', help = 'Has no effect, as in EasyBuild; `separate_build_dir` says where.' },
    },
    steps = { build = ninja.build, test = test, install = ninja.install },
}
