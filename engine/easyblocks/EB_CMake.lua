local command = require('lib.command')
local software = require('lib.software')

local BUNDLED = { 'bzip2', 'cURL', 'expat', 'libarchive', 'zlib' }

-- The script's own options go before `--`, and CMake's after it. The recipe's may be of both kinds.
---@param b Build
local function configure(b)
    local words = { './configure', '--prefix=' .. b:quote(b.installdir), '--parallel=' .. b:jobs() }
    for _, name in ipairs(BUNDLED) do
        words[#words + 1] = b:root(name) and '--system-' .. name:lower() or nil
    end
    local last = { (' ' .. b.params.configopts .. ' '):find('%s%-%-%s') and '' or '--' }
    if not b.params.configopts:find('CMAKE_USE_OPENSSL') then
        last[2] = '-DCMAKE_USE_OPENSSL=' .. (b.params.use_openssl and 'ON' or 'OFF')
    end
    b:run(command.text(b, 'config', words, last))
end

local SMOKE_TEST = [[
mkdir smoke_test && cd smoke_test && echo 'int main(void) { return 0; }' >a.c &&
printf 'cmake_minimum_required(VERSION 3.10)\nproject(a C)\nadd_executable(a a.c)\n' >CMakeLists.txt &&
cmake . && cmake --build . && ./a]]

---@type Easyblock
return {
    description = 'CMake, from its bootstrap script.',
    parent = 'ConfigureMake',
    parameters = {
        use_openssl = software.boolean_parameter(true, 'For the cURL in its source.'),
        sanity_check_paths = software.sanity_files('bin/cmake bin/cpack bin/ctest'),
        sanity_check_commands = software.sanity_commands({ SMOKE_TEST }),
    },
    steps = {
        configure = configure,
        after_install = function(b)
            local links = {}
            for _, name in ipairs({ 'ccmake', 'cmake', 'cpack', 'ctest' }) do
                links[name .. b.version:match('^%d*')] = name -- Red Hat's names
            end
            software.link(b, 'bin', links)
        end,
    },
}
