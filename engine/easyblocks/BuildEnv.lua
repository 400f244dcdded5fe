local WRAPPER_DIRECTORY = 'bin/rpath_wrappers'

-- The engine puts its linker wrapper first in COMPILER_PATH, unless RPATH is turned off.
---@param b Build
local function install(b)
    if b:getenv('EB_LITE_RPATH') then
        b:copy(
            (b:getenv('COMPILER_PATH') or ''):match('[^:]*') .. '/.',
            ('%s/%s/'):format(b.installdir, WRAPPER_DIRECTORY)
        )
    end
end

---@param b Build
---@return ModuleAdditions
local function module(b)
    local variables = {}
    local names = b.params.build_env_vars and b:run('compgen -e EBVAR || true', { capture = true }) or ''
    for name in names:gmatch('EBVAR(%S+)') do
        variables[name] = { value = b:getenv('EBVAR' .. name), pushenv = true, resolve_env_vars = false }
    end
    local wrappers = b:exists(b.installdir .. '/' .. WRAPPER_DIRECTORY) and { WRAPPER_DIRECTORY } or nil
    return { variables = variables, paths = { PATH = wrappers, COMPILER_PATH = wrappers } }
end

---@type Easyblock
return {
    description = "A module that gives its user a build's environment: compilers, flags, and RPATH when linking.",
    parent = 'Bundle',
    parameters = {
        build_env_vars = { type = 'boolean', default = true, help = "Set the toolchain's variables." },
        python_executable = { type = 'string', help = 'Has no effect: the linker wrapper needs no Python.' },
    },
    steps = { install = install },
    module = module,
}
