local make = require('lib.make')
local software = require('lib.software')

-- The makefiles set both, and so would ignore the environment's values.
---@param b Build
---@return string[]
local function get_compiler_arguments(b)
    local flags = ('-Wall -Winline %s -g $(BIGFILES)'):format(b:getenv('CFLAGS') or '-O2 -fPIC')
    return { software.format_assignment(b, 'CC', 'gcc'), 'CFLAGS=' .. b:quote(flags) }
end

-- It has a makefile of its own, with no rule to install.
---@param b Build
local function add_shared_library(b)
    local name = 'libbz2.so.' .. b.version
    b:run('rm -f *.o && make -f Makefile-libbz2_so ' .. table.concat(get_compiler_arguments(b), ' '))
    b:copy(name, b.installdir .. '/lib/')
    software.link(b, 'lib', { ['libbz2.so'] = name, ['libbz2.so.1'] = name, ['libbz2.so.1.0'] = name })
end

---@type Easyblock
return {
    description = 'bzip2, with its shared library.',
    parent = 'ConfigureMake',
    parameters = {
        with_shared_libs = software.boolean_parameter(true, 'Build libbz2.so too.'),
        sanity_check_paths = software.sanity_files('bin/bzip2 bin/bunzip2 bin/bzgrep include/bzlib.h lib/libbz2.a'),
        sanity_check_commands = software.sanity_commands({ 'echo sample | bzip2 | bunzip2 | grep -qx sample' }),
    },
    steps = {
        configure = function() end,
        build = function(b)
            make.build(b, get_compiler_arguments(b))
        end,
        install = function(b)
            make.install(b, { 'PREFIX=' .. b:quote(b.installdir) })
            if b.params.with_shared_libs then
                add_shared_library(b)
            end
        end,
    },
}
