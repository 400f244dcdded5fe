-- Finds the Python to build for, and knows where it puts packages and how to check them.
local distributions = require('lib.distributions')
local extension = require('lib.extension')
local boolean_parameter = require('lib.software').boolean_parameter

local python = {}

-- Python 2.7 runs this too.
local PROBE = [[import sys, sysconfig as c; print("\n".join(["", "probe", "%d.%d" % sys.version_info[:2], ]]
    .. [[c.get_path("purelib", vars={"base": "/p"})[3:], c.get_config_var("LDSHARED") or "", ""]))]]

---@class Interpreter
---@field command string quoted for the shell
---@field version string major.minor
---@field library string where it installs packages, below a prefix
---@field linker string its LDSHARED
---@field root? string of the dependency that provides it

---@type table<string, Interpreter>
local interpreters = {}

---@param b Build
---@param program string
---@return Interpreter
local function probe_interpreter(b, program)
    local quoted = b:quote(program)
    local output = b.rehearsal and '\nprobe\nX.Y\nlib/pythonX.Y/site-packages\n\n'
        or b:run(('%s -c %s'):format(quoted, b:quote(PROBE)), { capture = true, parallel = false })
    local version, library, linker = output:match('\nprobe\n(.-)\n(.-)\n(.-)\n')
    if not version then
        b:fail(program .. ' is not a Python interpreter: it printed no version')
    end
    return { command = quoted, version = version, library = library, linker = linker }
end

---@param b Build
---@param stem 'req'|'max'
---@param default_minor integer
---@return integer? # major * 1000 + minor
local function get_version_limit(b, stem, default_minor)
    local major, minor = b.params[stem .. '_py_majver'], b.params[stem .. '_py_minver']
    if not major and not minor then
        return nil
    end
    major, minor = math.tointeger(tonumber(major or 3)), math.tointeger(tonumber(minor or default_minor))
    if not major or not minor then
        b:fail(('%s_py_majver and %s_py_minver must be whole numbers'):format(stem, stem))
    end
    return major * 1000 + minor
end

---@param b Build
---@param min_version integer
---@param max_version integer
---@return Interpreter
local function find_system_python(b, min_version, max_version)
    if b.rehearsal then
        return probe_interpreter(b, 'python3')
    end
    local seen = {}
    for _, name in ipairs({ 'python', 'python[23]', 'python[23].[0-9]', 'python3.[0-9][0-9]' }) do
        for directory in (b:getenv('PATH') or ''):gmatch('[^:]+') do
            for _, program in ipairs(b:glob(directory .. '/' .. name)) do
                local found = probe_interpreter(b, program)
                local major, minor = found.version:match('(%d+)%.(%d+)')
                local number = major * 1000 + minor
                if number >= min_version and number <= max_version then
                    return found
                end
                seen[#seen + 1] = ('%s is %s'):format(program, found.version)
            end
        end
    end
    b:fail(
        #seen == 0 and 'there is no Python on PATH'
            or 'no Python on PATH fits req_py_* and max_py_*: ' .. table.concat(seen, ', '),
        'add Python to the dependencies'
    )
    return {}
end

-- Returns the dependency's Python, or the first on PATH that the recipe accepts. The checks use it too,
-- even if the module does not load it.
---@param b Build
---@return Interpreter
function python.find(b)
    local min_version, root = get_version_limit(b, 'req', 0) or 3000, b:root('Python')
    local max_version = get_version_limit(b, 'max', 999) or min_version // 1000 * 1000 + 999
    local key = min_version .. '-' .. max_version
    if not interpreters[key] or (root and root ~= interpreters[key].root) then
        local program
        for _, name in ipairs(root and { 'python3', 'python' } or {}) do
            program = b:exists(root .. '/bin/' .. name) and root .. '/bin/' .. name or program
        end
        interpreters[key] = program and probe_interpreter(b, program) or find_system_python(b, min_version, max_version)
        interpreters[key].root = root
    end
    return interpreters[key]
end

---@param b Build
function python.prepare(b)
    local found, compiler = python.find(b), b:getenv('CC')
    b:setenv('PIP_DISABLE_PIP_VERSION_CHECK', 'true')
    b:setenv('PIP_REQUIRE_VIRTUALENV', 'false')
    b:setenv('PYTHONNOUSERSITE', '1')
    if b.role ~= 'package' then -- it may need earlier extensions
        extension.prepend(b, 'PYTHONPATH', ('%s/lib64/python%s/site-packages'):format(b.installdir, found.version))
        extension.prepend(b, 'PYTHONPATH', b.installdir .. '/' .. found.library)
    end
    if found.root then
        b:setenv('Python3_ROOT_DIR', found.root) -- for a CMake that the package runs
    end
    -- Python remembers the compiler that built it, which may not be this toolchain's.
    local should_check = b.params.check_ldshared or (b.params.check_ldshared == nil and found.root)
    local uses_other_compiler = compiler and found.linker:sub(1, #compiler + 1) ~= compiler .. ' '
    if should_check and uses_other_compiler and not b:getenv('LDSHARED') then
        b:setenv('LDSHARED', compiler .. ' -shared')
    end
end

-- Debian's Python installs in local/, and in dist-packages. Symlinks provide the standard paths too.
local LINK_LOCAL = [[
link() {
    for path in local/$1*; do
        name=${path#local/}
        if [ ! -e "$name" ]; then ln -sfn "$2$path" "$name" || return
        elif [ -d "$path" ] && [ ! "$name" -ef "$path" ]; then link "$name/" "../$2" || return
        fi
    done
}
shopt -s nullglob
for path in local/lib/python*/dist-packages; do
    [ -e "${path%/*}/site-packages" ] || ln -s dist-packages "${path%/*}/site-packages"
done
link]]

---@param b Build
---@param prefix string
function python.link_layout(b, prefix)
    if not b.rehearsal and b:exists(prefix .. '/' .. python.find(b).library:gsub('^lib', 'local/lib')) then
        b:run(('cd %s || exit\n%s'):format(b:quote(prefix), LINK_LOCAL))
    end
end

---@param b Build
---@param directory string
---@return string
local function list_directory(b, directory)
    local names = {}
    for i, path in ipairs(b:glob(directory .. '/*')) do
        names[i] = path:sub(#directory + 1)
    end
    return table.concat(names)
end

---@param b Build
---@return string[] # relative to the installation
local function list_package_directories(b)
    local found, seen = {}, {}
    for _, path in ipairs(b:glob(b.installdir .. '/lib/python*/site-packages')) do
        found[#found + 1] = path:sub(#b.installdir + 2)
        seen[list_directory(b, path)] = true
    end
    -- lib64 is usually a symlink to lib.
    for _, path in ipairs(b:glob(b.installdir .. '/lib64/python*/site-packages')) do
        if not seen[list_directory(b, path)] then
            found[#found + 1] = path:sub(#b.installdir + 2)
        end
    end
    return found
end

-- The commands are those of Click's manual, "Shell Completion".
---@param b Build
---@return string?
local function format_completions(b)
    local lines = {}
    for _, program in ipairs(b.params.click_autocomplete_bins or {}) do
        if not program:find('^[%w_][%w_.-]*$') then
            b:fail(("click_autocomplete_bins has '%s', which is not a program's name"):format(program))
        end
        local variable = ('_%s_COMPLETE'):format(program:upper():gsub('[.-]', '_'))
        for shell, texts in pairs({
            bash = { 'eval "$(%s=bash_source %s)"', 'complete -r %s 2>/dev/null || true' },
            zsh = { 'eval "$(%s=zsh_source %s)"', "unset '_comps[%s]'" },
            fish = { 'env %s=fish_source %s | source', 'complete -e %s' },
        }) do
            lines[#lines + 1] = ('if myShellName() == %q then\n    %s\n    %s\nend'):format(
                shell,
                ('execute({ cmd = %q, modeA = { "load" } })'):format(texts[1]:format(variable, program)),
                ('execute({ cmd = %q, modeA = { "unload" } })'):format(texts[2]:format(program))
            )
        end
    end
    return #lines > 0 and table.concat(lines, '\n') or nil
end

---@param b Build
---@return ModuleAdditions
function python.module(b)
    local paths = { PYTHONPATH = list_package_directories(b) }
    -- PYTHONPATH does not reach eggs. A Python that EasyBuild built reads their list through this.
    if not b.rehearsal and b:exists(b.installdir .. '/lib*/python*/site-packages/easy-install.pth') then
        paths.EBPYTHONPREFIXES = { '' }
    end
    return { paths = paths, footer = format_completions(b), flat = b.role ~= 'component' and { 'LIBRARY_PATH' } or nil }
end

local normalize_name = distributions.normalize_name

-- A package whose build tools could not determine its version gets the version 0.0.0.
---@param b Build
local function check_versions(b)
    local unversioned = b:glob(b.installdir .. '/lib*/python*/site-packages/*-0.0.0[.-]*-info')
    if b.rehearsal or #unversioned == 0 then
        return
    end
    local exempt = {}
    for _, name in ipairs(b.params.unversioned_packages) do
        exempt[normalize_name(name)] = true
    end
    for _, other in ipairs(b.extensions) do
        if b.role ~= 'extension' or other.name ~= b.name then
            exempt[normalize_name(other.name)] = true -- it has its own check and its own exemptions
        end
    end
    for _, path in ipairs(unversioned) do
        local name = path:match('([^/]*)%-0%.0%.0%.dist%-info$') or path:match('([^/]*)%-0%.0%.0%-py[^/]*$')
        if name and not exempt[normalize_name(name)] then
            b:fail(
                name .. ' was installed with the version 0.0.0',
                'its build tools, such as setuptools-scm, may be missing or too old. '
                    .. 'If it has no version, name it in unversioned_packages'
            )
        end
    end
end

local pip_has_checked = false

-- The host's packages may already conflict, so only the errors that this installation adds are fatal.
---@param b Build
local function check_requirements(b)
    local check = python.find(b).command .. ' -m pip check --disable-pip-version-check'
    local output = b:run(check .. ' || echo "pip check: $?"', { capture = true })
    if not output:find('pip check: %d+\n$') then
        return
    end
    local baseline_variables = {}
    for _, variable in ipairs({ 'PYTHONPATH', 'EBPYTHONPREFIXES' }) do
        local others = {}
        for path in (b:getenv(variable) or ''):gmatch('[^:]+') do
            others[#others + 1] = (path .. '/'):sub(1, #b.installdir + 1) ~= b.installdir .. '/' and path or nil
        end
        baseline_variables[#baseline_variables + 1] = variable .. '=' .. b:quote(table.concat(others, ':'))
    end
    local before = b:run(('%s %s || true'):format(table.concat(baseline_variables, ' '), check), { capture = true })
    local old, new = {}, {}
    for line in output:gsub('pip check: %d+\n$', ''):gmatch('[^\n]+') do
        table.insert(line:find('^%S+ %d%S* ') and before:find(line, 1, true) and old or new, line)
    end
    if #old > 0 then
        b:notice('pip check also fails without this module: ' .. table.concat(old, ' '))
    end
    for _, line in ipairs(new) do
        if #old == 0 or line:find('^%S+ %d%S* ') then
            b:fail(
                'pip check failed:\n  ' .. table.concat(new, '\n  '),
                'add what is missing to dependencies or exts_list; sanity_pip_check = false skips this check'
            )
        end
    end
end

---@type table<string, string>?
local listed_versions

-- Returns the versions in `pip list`, by normalized name.
---@param b Build
---@return table<string, string>
local function get_listed_versions(b)
    if not listed_versions then
        local command = python.find(b).command .. ' -m pip list --format=freeze --disable-pip-version-check'
        listed_versions = {}
        for name, version in ('\n' .. b:run(command, { capture = true })):gmatch('\n([%w._-]+)===?(%S+)') do
            listed_versions[normalize_name(name)] = version
        end
    end
    return listed_versions
end

-- The module states the recipe's name and version, so pip must report the same.
---@param b Build
local function check_pip_list(b)
    local is_strict, name = b.params.sanity_check_pip_list, normalize_name(b.name)
    if is_strict == false or b.version == '' or not b.params.sanity_pip_check then
        return
    end
    for _, unversioned in ipairs(b.params.unversioned_packages) do
        if normalize_name(unversioned) == name then
            return
        end
    end
    if distributions.get_installed_version(b) == b.version then -- this saves starting pip
        return
    end
    local listed = get_listed_versions(b)[name]
    if listed == b.version or b.rehearsal then
        return
    end
    local message = listed and ('pip list has %s %s, but the recipe says %s'):format(b.name, listed, b.version)
        or ('pip list has no package named %s'):format(b.name)
    if is_strict then
        b:fail(message, 'correct the name or version, or set sanity_check_pip_list = false')
    end
    b:notice(message)
end

-- All extensions are installed before the first check, so `pip check` runs only once.
---@param b Build
function python.check_install(b)
    b:setenv('PYTHONNOUSERSITE', '1')
    if not b.params.sanity_pip_check then
        return
    end
    check_versions(b)
    if not pip_has_checked then
        pip_has_checked = true
        check_requirements(b)
    end
end

---@param b Build
---@return string
---@return fun(): string[]
local function get_default_import_check(b)
    return (b.name:lower():gsub('-', '_')), function()
        return { python.find(b).command .. ' -c "import %(ext_name)s"' }
    end
end

---@param b Build
function python.check(b)
    b:setenv('PYTHONNOUSERSITE', '1')
    extension.check(b, get_default_import_check(b))
    python.check_install(b)
    check_pip_list(b)
end

---@param b Build
---@return boolean
function python.is_installed(b)
    return extension.is_loadable(b, get_default_import_check(b))
end

python.get_installed_version = distributions.get_installed_version

---@param help string
---@return Parameter
local function version_parameter(help)
    return { type = 'integer|string', help = help }
end

python.parameters = extension.merge_tables(extension.parameters(), {
    source_urls = {
        type = 'string|strings',
        default = { 'https://pypi.python.org/packages/source/%(nameletter)s/%(name)s' },
        help = 'The default is PyPI.',
    },
    sanity_check_paths = {
        type = 'map',
        default = { files = {}, dirs = { 'lib/python*/site-packages' } },
        help = 'The default is the site-packages directory.',
    },
    fix_python_shebang_for = { type = 'string|strings', default = { 'bin/*' }, help = 'By default, `bin/*`.' },
    req_py_majver = version_parameter('The minimum major version of a Python from the host. The default is 3.'),
    req_py_minver = version_parameter('The minimum minor version.'),
    max_py_majver = version_parameter('The maximum major version. The default is the minimum.'),
    max_py_minver = version_parameter('The maximum minor version.'),
    check_ldshared = boolean_parameter(
        nil,
        "Link with `$CC`, not Python's own compiler. The default is true if Python is a dependency."
    ),
    sanity_pip_check = boolean_parameter(true, 'Run `pip check`, and reject the version 0.0.0.'),
    sanity_check_pip_list = boolean_parameter(
        nil,
        'Fail if `pip list` has another name or version. The default is a notice.'
    ),
    unversioned_packages = { type = 'strings', default = {}, help = 'The packages that may have the version 0.0.0.' },
    click_autocomplete_bins = { type = 'strings', help = 'Click programs whose completion the module sets up.' },

    use_pip = boolean_parameter(true, 'False runs `setup.py build` and `setup.py install`.'),
    buildcmd = {
        type = 'string',
        as_written = true,
        help = 'A command to run before pip, with `%(python)s`. Without pip, the target instead of `build`.',
    },
    install_target = { type = 'string', default = 'install', help = 'Without pip, the target that installs.' },
    install_src = { type = 'string', help = 'What pip installs, instead of the start directory or the wheel.' },
    unpack_sources = boolean_parameter(nil, 'False gives pip the source as it is. The default is false for a wheel.'),
    testinstall = { type = 'boolean|string', default = false, help = 'Run the tests in a temporary installation.' },
    use_pip_extras = { type = 'string', help = 'The extras to install, separated by commas.' },
    use_pip_editable = boolean_parameter(false, 'Pass `--editable`.'),
    use_pip_requirement = boolean_parameter(false, 'The source is a requirements file.'),
    use_pip_for_deps = boolean_parameter(false, 'Omit `--no-deps`.'),
    pip_ignore_installed = boolean_parameter(true, 'Pass `--ignore-installed`.'),
    pip_no_build_isolation = boolean_parameter(true, 'Pass `--no-build-isolation`.'),
    pip_no_index = boolean_parameter(nil, 'Pass `--no-index`. The default is true unless the recipe allows downloads.'),
    pip_verbose = boolean_parameter(false, 'Pass `--verbose`.'),
    download_dep_fail = boolean_parameter(
        nil,
        'Fail if a dependency is downloaded. The default is true unless pip is to install them.'
    ),
    zipped_egg = { type = 'boolean', help = 'Not supported.', refused = 'pip no longer installs eggs' },
})

-- For an easyblock whose parent builds in its own way.
---@param steps table<string, fun(b: Build)>
---@return table<string, fun(b: Build)>
function python.steps(steps)
    return extension.merge_tables({
        after_prepare = python.prepare,
        after_install = function(b)
            python.link_layout(b, b.installdir)
        end,
        after_sanitycheck = python.check,
    }, steps)
end

return python
