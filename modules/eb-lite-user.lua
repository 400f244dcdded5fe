help([[
Sets eb-lite up to install into $EBU_USER_PREFIX, or ~/EasyBuild, and puts it on PATH:
  eb-lite <recipe> -r
With a LUMI stack and partition loaded, installs go where that partition's module finds them, and
follow a later change of either. Recipes in UserRepo/easybuild/easyconfigs, under the prefix, come first.
`eb-lite --show-config` prints the settings.]])
whatis('Description: Sets eb-lite up for a user or project directory')

if mode() ~= 'load' and mode() ~= 'unload' and mode() ~= 'show' then
    return
end

local CPU_TARGETS = { C = 'x86-milan', G = 'x86-trento', D = 'x86-rome', L = 'x86-rome', common = 'x86-rome' }
local OUTSIDE_THE_STACKS = { container = true, CrayEnv = true }
local root = myFileName():match('^(.*)/modules/')

local function record_variable(name, value)
    setenv(name, value and '=' .. value or '-')
end

-- Lmod does not reload this module when a variable that it read changes, so it records the values.
-- eb-lite compares the recorded values with its environment, and an unload uses only the recorded ones.
local function get_tracked_variable(name)
    local record, value = 'EB_LITE_USER_SAW_' .. name, os.getenv(name)
    if mode() == 'unload' then
        value = (os.getenv(record) or '-'):match('^=(.*)')
    end
    record_variable(record, value)
    return value
end

local function get_if_nonempty(value)
    return value ~= '' and value or nil
end

local prefix = get_tracked_variable('EBU_USER_PREFIX') or pathJoin(os.getenv('HOME'), 'EasyBuild')
local stack, partition =
    get_if_nonempty(get_tracked_variable('LUMI_STACK_VERSION')),
    get_if_nonempty(get_tracked_variable('LUMI_STACK_PARTITION'))
local workdir, job =
    get_if_nonempty(get_tracked_variable('EBU_WORKDIR')), get_if_nonempty(get_tracked_variable('SLURM_JOB_ID'))

if prefix == '' then
    LmodError('EBU_USER_PREFIX is empty, which turns user installs off. Unset it, or name a directory.')
elseif prefix:sub(1, 1) ~= '/' then
    LmodError('EBU_USER_PREFIX must be an absolute path, not ' .. prefix)
elseif prefix:find('[:,%c]') then
    LmodError('EBU_USER_PREFIX goes into lists of paths, so it cannot contain a colon, a comma or a control character.')
elseif stack and not partition then
    LmodError('LUMI/' .. stack .. ' has no partition loaded. Load one first, such as partition/C.')
elseif stack and partition == 'system' then
    LmodError('partition/system takes no user installs. Load another, such as partition/C.')
end

-- A nil `value` keeps the user's value. That is pushed too, so that an unload pops what the load pushed.
-- From the recorded value, eb-lite detects the user's later changes and preserves them over a reload.
local function set_option(option, value)
    value = value or get_if_nonempty(os.getenv('EBLITE_' .. option))
    pushenv('EBLITE_' .. option, value or false)
    record_variable('EB_LITE_USER_SET_' .. option, value)
end

local function prepend_to_option(option, separator, items)
    items[#items + 1] = get_if_nonempty(os.getenv('EBLITE_' .. option))
    set_option(option, table.concat(items, separator))
end

-- Python files are named too, so that one which would change a build is rejected and not ignored.
local function list_definition_patterns(directory)
    local literal = directory:gsub('[][*?{}\\]', '\\%0')
    return { literal .. '/*.lua', literal .. '/*/*.lua', literal .. '/*.py', literal .. '/*/*.py' }
end

local function make_directories(umask, directories)
    if mode() ~= 'load' then
        return
    end
    for _, directory in ipairs(directories) do
        if not isDir(directory) then
            local quoted = "'" .. directory:gsub("'", "'\\''") .. "'"
            os.execute((umask and 'umask ' .. umask .. '; ' or '') .. 'mkdir -p ' .. quoted)
        end
        if not isDir(directory) then
            LmodError('Cannot make ' .. directory .. '. EBU_USER_PREFIX must be a writable directory.')
        end
    end
end

local user_recipes = pathJoin(prefix, 'UserRepo/easybuild/easyconfigs')
local BUNDLED_RECIPES = ''

-- The archived recipes and the site's recipes come last, because the user's edits take precedence and some of
-- those recipes have the names of bundled ones.
local function set_robot_paths(default_paths, trailing_paths)
    set_option(
        'ROBOT_PATHS',
        table.concat({ user_recipes, os.getenv('EBLITE_ROBOT_PATHS') or default_paths, trailing_paths }, ':')
    )
end

local function set_up_generic_prefix()
    -- Under a hierarchy, the modules in Core add the other directories to MODULEPATH.
    local modules = pathJoin(prefix, 'modules/all')
    if mode() == 'unload' then
        modules = os.getenv('EB_LITE_USER_MODULEPATH') or modules
    elseif os.getenv('EBLITE_MODULE_NAMING_SCHEME') == 'HierarchicalMNS' then
        modules = pathJoin(modules, 'Core')
    end
    make_directories(nil, { user_recipes, modules })
    setenv('EB_LITE_USER_MODULEPATH', modules)
    prepend_path('MODULEPATH', modules)
    local easybuild_paths = get_if_nonempty(os.getenv('EASYBUILD_ROBOT_PATHS'))
    set_robot_paths(
        easybuild_paths and easybuild_paths .. ':' .. BUNDLED_RECIPES or BUNDLED_RECIPES,
        pathJoin(prefix, 'ebfiles_repo')
    )
end

local function set_lumi_layout(software, modules, archive)
    set_option('INSTALLPATH_SOFTWARE', software)
    set_option('INSTALLPATH_MODULES', modules)
    set_option('REPOSITORYPATH', archive)
    set_option('MODULE_NAMING_SCHEME', 'LUMI_FlatMNS')
    set_option('UMASK', '002')
    set_option('GROUP_WRITABLE_INSTALLDIR', 'true')
    make_directories('002', { user_recipes, modules })

    -- A partition's module adds the user's directories only if they existed when it was loaded. This module
    -- does not add them again, so that they are removed when the partition changes.
    local modulepath = ':' .. (os.getenv('MODULEPATH') or '') .. ':'
    if mode() == 'load' and not modulepath:find(':' .. modules .. ':', 1, true) then
        always_load('partition/' .. partition)
    end
end

local site_modules, site_lmod = os.getenv('LUMI_MODULEPATH_ROOT'), os.getenv('LMOD_PACKAGE_PATH')
local site_prefix = site_modules and (site_modules:gsub('/modules/*$', ''))
local site_repository = site_lmod and (site_lmod:gsub('/LMOD/*$', ''))

local function use_site_files()
    set_option(
        'SOURCEPATH',
        pathJoin(prefix, 'sources') .. (site_prefix and ':' .. site_prefix .. '/sources/easybuild' or '')
    )
    local metadata = site_repository
        and string.format(
            '%s/easybuild/config/external_modules_metadata-CPE-%s.cfg',
            site_repository,
            os.getenv('LUMI_STACK_CPE_VERSION') or stack
        )
    set_option('EXTERNAL_MODULES_METADATA', metadata and isFile(metadata) and metadata or nil)
end

-- `archives` are below ebfiles_repo, the user's and then the site's.
local function search_lumi_recipes(archives)
    local paths = {}
    for _, base_directory in ipairs({ prefix, site_prefix and site_prefix .. '/mgmt' }) do
        for _, archive in ipairs(archives) do
            paths[#paths + 1] = pathJoin(base_directory, 'ebfiles_repo', archive)
        end
    end
    local CONTRIB = 'LUMI-EasyBuild-contrib/easybuild/easyconfigs'
    paths[#paths + 1] = isDir(pathJoin(prefix, CONTRIB)) and pathJoin(prefix, CONTRIB)
        or site_prefix and pathJoin(site_prefix, CONTRIB)
    paths[#paths + 1] = site_repository and site_repository .. '/easybuild/easyconfigs'
    set_robot_paths(BUNDLED_RECIPES, table.concat(paths, ':'))
end

local function set_up_lumi()
    if OUTSIDE_THE_STACKS[partition] then
        set_lumi_layout(
            pathJoin(prefix, 'SW', partition),
            pathJoin(prefix, 'modules', partition),
            pathJoin(prefix, 'ebfiles_repo', partition)
        )
        search_lumi_recipes({ partition })
    else
        set_lumi_layout(
            pathJoin(prefix, 'SW', 'LUMI-' .. stack, partition),
            pathJoin(prefix, 'modules/LUMI', stack, 'partition', partition),
            pathJoin(prefix, 'ebfiles_repo', 'LUMI-' .. stack, 'LUMI-' .. partition)
        )
        search_lumi_recipes({ 'LUMI-' .. stack .. '/LUMI-' .. partition, 'LUMI-' .. stack .. '/LUMI-common' })
    end
    use_site_files()
    -- EasyBuild-user sets this option to LUMI_FlatMNS, which eb-lite has built in.
    prepend_to_option('IGNORE_EASYBUILD_SETTINGS', ',', { 'include-module-naming-schemes' })
    set_option('OPTARCH', CPU_TARGETS[partition] and 'CPE:' .. CPU_TARGETS[partition])
    set_option('STACK_MODULES', partition == 'CrayEnv' and 'CrayEnv' or 'LUMI/' .. stack .. ',partition/' .. partition)
    prepend_to_option('HOOKS', ',', { pathJoin(root, 'engine/hooks/lumi.lua') })

    -- Login nodes build in XDG_RUNTIME_DIR. A job inherits that variable, but the directory does not exist on its node.
    local session = not workdir and not job and get_if_nonempty(os.getenv('XDG_RUNTIME_DIR'))
    set_option(
        'BUILDPATH',
        get_if_nonempty(os.getenv('EBLITE_BUILDPATH')) or session and isDir(session) and session or nil
    )
end

prepend_path('PATH', pathJoin(root, isDir(pathJoin(root, 'bin')) and 'bin' or 'build'))
prepend_path('LMOD_RC', pathJoin(root, 'engine/module/spider/lmodrc.lua'))
set_option('PREFIX', prefix)
prepend_to_option(
    'INCLUDE_EASYBLOCKS',
    ',',
    list_definition_patterns(pathJoin(prefix, 'UserRepo/easybuild/easyblocks'))
)
prepend_to_option(
    'INCLUDE_TOOLCHAINS',
    ',',
    list_definition_patterns(pathJoin(prefix, 'UserRepo/easybuild/toolchains'))
)
if stack then
    set_up_lumi()
else
    set_up_generic_prefix()
end
