-- Builds, tests and installs a Python package with pip, or with its setup.py.
local command = require('lib.command')
local distributions = require('lib.distributions')
local extension = require('lib.extension')
local python = require('lib.python')

local pip = {}

---@param b Build
---@return boolean
local function uses_pip(b)
    return b.params.use_pip or b.params.use_pip_editable
end

---@param b Build
---@return boolean
local function is_wheel(b)
    return b.sources[1] ~= nil and b.sources[1].filename:find('%.whl$') ~= nil
end

---@param b Build
function pip.unpack_wheel(b)
    if b.params.unpack_sources and is_wheel(b) then
        b:run(('%s -m zipfile -e %s .'):format(python.find(b).command, b:quote(b.sources[1].path)))
    end
end

-- Returns the argument that tells pip what to install, as shell text.
---@param b Build
---@return string
local function get_install_source(b)
    local params, source = b.params, b.sources[1]
    if params.install_src then
        return params.install_src
    end
    local uses_archive = params.unpack_sources == false and #command.list(params.patches) == 0
        or (not params.unpack_sources and is_wheel(b))
        or params.use_pip_requirement
    return source and uses_archive and b:quote(source.path) or '.'
end

---@param b Build
---@return boolean
local function may_download(b)
    local params = b.params
    if params.download_dep_fail ~= nil then
        return not params.download_dep_fail
    end
    return params.use_pip_for_deps or params.use_pip_requirement
end

---@param b Build
---@return boolean
local function needs_index(b)
    if b.params.pip_no_index ~= nil then
        return not b.params.pip_no_index
    end
    return may_download(b) or not b.params.pip_no_build_isolation
end

---@param b Build
---@return string
local function get_pip_arguments(b)
    local params, words = b.params, {}
    for flag, is_enabled in pairs({
        ['--ignore-installed'] = params.pip_ignore_installed,
        ['--no-build-isolation'] = params.pip_no_build_isolation,
        ['--no-deps'] = not params.use_pip_for_deps,
        ['--no-index'] = not (needs_index(b) and params.network),
        ['--verbose'] = params.pip_verbose,
    }) do
        words[#words + 1] = is_enabled and flag or nil
    end
    if params.use_pip_editable or params.use_pip_requirement then
        words[#words + 1] = params.use_pip_editable and '--editable' or '--requirement'
    end
    local extras = params.use_pip_extras and b:quote('[' .. params.use_pip_extras .. ']') or ''
    return table.concat(words, ' ') .. ' ' .. get_install_source(b) .. extras
end

-- pip closes the jobserver's descriptors, so the build tools that it runs get a job count. A package
-- that uses none of those tools reserves no jobs.
---@param b Build
local function set_job_count(b)
    if b.rehearsal then
        return
    end
    if b:exists('CMakeLists.txt') or b:exists('Cargo.toml') or b:getenv('CARGO_HOME') then
        for _, variable in ipairs({ 'CMAKE_BUILD_PARALLEL_LEVEL', 'CARGO_BUILD_JOBS' }) do
            b:setenv(variable, tostring(b:jobs()))
        end
    end
    local uses_meson = b:exists('pyproject.toml') and b:read('pyproject.toml'):find('build%-backend%s*=%s*.mesonpy')
    if uses_meson and not b.params.installopts:find('compile-args', 1, true) then
        b:setenv('PIP_CONFIG_SETTINGS', 'compile-args=-j' .. b:jobs())
    end
end

---@param b Build
---@param prefix string
local function install_in(b, prefix)
    local params, interpreter = b.params, python.find(b)
    local words = { interpreter.command, 'setup.py ' .. params.install_target, '--prefix=' .. b:quote(prefix) }
    local trailing_arguments = params.install_target == 'easy_install' and '--no-deps ' .. get_install_source(b) or ''
    if uses_pip(b) then
        words[2], trailing_arguments = '-m pip install', get_pip_arguments(b)
    end
    -- setuptools installs only where Python looks, and runs its own pip for the requirements of setup.py.
    extension.prepend(b, 'PYTHONPATH', prefix .. '/' .. interpreter.library)
    b:setenv('PIP_NO_INDEX', not (needs_index(b) and params.network) and 'true' or nil)
    if not uses_pip(b) or params.use_pip_editable then
        b:mkdir(prefix .. '/' .. interpreter.library)
    end
    set_job_count(b)
    local hint = needs_index(b) and extension.get_network_hint(b, 'add that to dependencies or exts_list') or nil
    local output = b:run(command.text(b, 'install', words, { trailing_arguments }), { capture = true, hint = hint })
    local download = not may_download(b) and ('\n' .. output):match('\n%s*Downloading (%S+)')
    if download and params.network and params.pip_no_build_isolation then
        b:fail('the install downloaded ' .. download, 'add it to exts_list, or set download_dep_fail = false')
    end
    python.link_layout(b, prefix)
end

---@param b Build
function pip.build(b)
    local program, target = python.find(b).command, b.params.buildcmd
    target = target and extension.expand_templates(b, target, { python = program })
    extension.warn_unused_options(b, { 'config', uses_pip(b) and not target and 'build' or nil })
    if not uses_pip(b) then
        command.run(b, 'build', { program, 'setup.py', target or 'build' })
    elseif target then
        command.run(b, 'build', { target })
    end
end

-- A Python package has no default test command, so `runtest = true` has nothing to run.
---@param b Build
function pip.test(b)
    local test = b.params.runtest
    if test == true and b.role == 'package' and not b.lenient then
        b:notice("runtest = true runs nothing; give the command, such as 'pytest'")
    end
    if type(test) ~= 'string' or test == '' then
        return
    end
    if not b.params.testinstall then
        command.run(b, 'test', { test })
        return
    end
    local prefix = (b:getenv('TMPDIR') or '/tmp') .. '/test-install'
    local path, python_path = b:getenv('PATH'), b:getenv('PYTHONPATH')
    b:setenv('EB_PYTHONPACKAGE_TEST_INSTALLDIR', prefix)
    extension.prepend(b, 'PATH', prefix .. '/bin')
    install_in(b, prefix)
    extension.prepend(b, 'PYTHONPATH', ('%s/lib64/python%s/site-packages'):format(prefix, python.find(b).version))
    command.run(b, 'test', { test })
    b:setenv('PATH', path)
    b:setenv('PYTHONPATH', python_path)
    b:remove(prefix)
end

---@param b Build
function pip.install(b)
    local previous = distributions.list(b)
    install_in(b, b.installdir)
    distributions.remove_replaced(b, previous)
end

return pip
