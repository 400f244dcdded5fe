-- The steps of ConfigureMake. A derived easyblock passes its own arguments, which precede the recipe's.
local command = require('lib.command')

local make = {}

-- With these, configure does not try the tar formats, which can hang for a user with a large id.
local TAR_OVERRIDES = [[am__tar='tar chf - "$$tardir"' am__untar='tar xf -' am_cv_prog_tar_ustar=untested]]

---@param arguments? string[]
---@return string
local function join_arguments(arguments)
    return table.concat(arguments or {}, ' ')
end

---@param b Build
---@param arguments? string[]
function make.configure(b, arguments)
    local params = b.params
    local words = {
        params.tar_config_opts and TAR_OVERRIDES or '',
        params.configure_cmd_prefix .. params.configure_cmd,
        params.configure_without_installdir and '' or params.prefix_opt .. b:quote(b.installdir),
        params.build_type and '--build=' .. b:quote(params.build_type) or '',
        params.host_type and '--host=' .. b:quote(params.host_type) or '',
        join_arguments(arguments),
    }
    local output = command.run(b, 'config', words, { capture = true })

    local unknown = {}
    for options in output:gmatch('WARNING: unrecognized options: ([^\n]*)') do
        for option in options:gmatch('[^,%s]+') do
            unknown[#unknown + 1] = option
        end
    end
    command.reject_unknown_options(b, 'configure', unknown)
end

-- A stock recipe relies on `-j` after its build command, and on every other make being serial. The
-- jobserver reaches every make, so it is equivalent only if the command is a single make.
---@param b Build
---@return boolean
local function can_use_jobserver(b)
    local params = b.params
    -- Without these characters, the shell runs exactly one program.
    local is_simple_command = not (params.build_cmd .. params.buildopts):find('[;&|`(\n]')
    local starts_with_make = (params.prebuildopts .. ' ' .. params.build_cmd .. ' '):find('^%s*make ') ~= nil
    return not b.lenient or (starts_with_make and is_simple_command)
end

---@param b Build
---@param arguments? string[]
function make.build(b, arguments)
    local uses_jobserver = can_use_jobserver(b)
    local jobs = not uses_jobserver and b:jobs() > 1 and '-j ' .. b:jobs() or ''
    local targets = command.list(b.params.build_cmd_targets)
    for _, target in ipairs(#targets > 0 and targets or { '' }) do
        command.run(
            b,
            'build',
            { b.params.build_cmd, target, jobs, join_arguments(arguments) },
            { parallel = uses_jobserver }
        )
    end
end

---@param b Build
---@param arguments? string[]
function make.test(b, arguments)
    local program, target = b.params.test_cmd, b.params.runtest
    if target == true then
        program, target = program or (b.lenient and 'make' or 'make check'), ''
    elseif program == 'make' and b.lenient then
        program = nil -- the default value does not request a test
    end
    if program or (target and target ~= '') then
        command.run(b, 'test', { program or 'make', target or '', join_arguments(arguments) })
    end
end

---@param b Build
---@param arguments? string[]
function make.install(b, arguments)
    command.run(b, 'install', { b.params.install_cmd, join_arguments(arguments) })
end

return make
