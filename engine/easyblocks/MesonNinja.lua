local command = require('lib.command')
local files = require('lib.files')
local ninja = require('lib.ninja')

-- When it installs, Meson takes its dependencies' directories out of the RPATH, unless LDFLAGS has them.
---@param b Build
local function keep_rpath(b)
    local flags = { b:getenv('LDFLAGS') or '' }
    for directory in (b:getenv('LIBRARY_PATH') or ''):gmatch('[^:]+') do
        flags[#flags + 1] = '-Wl,-rpath,' .. directory
    end
    if #flags > 1 and b.params.toolchainopts.rpath ~= false then
        b:setenv('LDFLAGS', table.concat(flags, ' '))
    end
end

-- Returns the option for the recipe's build type, or else for the toolchain's optimization level.
---@param b Build
---@return string
local function get_optimization_option(b)
    local params, toolchainopts = b.params, b.params.toolchainopts
    local kind = params.build_type or params.buildtype
    if params.configopts:find('buildtype') or params.configopts:find('optimization') then
        return '' -- Meson rejects an option that is given twice
    elseif kind then
        return '--buildtype=' .. b:quote(kind)
    end
    local level = toolchainopts.noopt and 0 or toolchainopts.lowopt and 1 or toolchainopts.opt and 3 or 2
    return ('--optimization=%d%s'):format(level, toolchainopts.debug and ' --debug' or '')
end

---@param b Build
local function configure(b)
    local params = b.params
    keep_rpath(b)
    if params.separate_build_dir then
        files.enter_object_directory(b)
    end
    local words = {
        params.configure_cmd == 'meson' and 'meson setup' or params.configure_cmd,
        '--prefix=' .. b:quote(b.installdir),
        params.configopts:find('[-D]libdir') and '' or '-Dlibdir=lib',
        get_optimization_option(b),
        '-Db_ndebug=' .. tostring(params.ndebug),
    }
    b:run(command.text(b, 'config', words, { b:quote(params.build_dir or b.start_dir) }))
end

---@param b Build
local function test(b)
    local target = b.params.runtest
    if target == true then
        command.run(b, 'test', { 'meson test --print-errorlogs --num-processes', tostring(b:jobs()) })
    elseif target and target ~= '' then
        local is_command = b.lenient or target:find('^meson%f[%s\0]') or target:find('^ninja%f[%s\0]')
        command.run(b, 'test', { is_command and '' or 'ninja -j 1', target })
    end
end

---@type Easyblock
return {
    description = '`meson setup`, `ninja`, `ninja install`. `runtest` is true for `meson test`, a target, '
        .. 'or a whole `meson` or `ninja` command.',
    parameters = {
        configure_cmd = { type = 'string', default = 'meson', help = 'The configure command.' },
        build_cmd = ninja.command,
        install_cmd = ninja.command,
        build_type = {
            type = 'string',
            help = "Meson's build type. The default is the toolchain's level of optimization.",
        },
        buildtype = { type = 'string', help = 'Another name for `build_type`.' },
        ndebug = { type = 'boolean', default = true, help = 'Compile without assertions.' },
        separate_build_dir = { type = 'boolean', default = true, help = 'Run Meson in a new directory.' },
        build_dir = { type = 'string', help = 'The directory to give to Meson, instead of the start directory.' },
    },
    steps = { configure = configure, build = ninja.build, test = test, install = ninja.install },
}
