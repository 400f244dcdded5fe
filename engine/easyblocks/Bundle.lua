local get_identity_variables = require('lib.identity')

---@param b Build
---@return ModuleAdditions
local function module(b)
    local root_dependency, version_dependency = b.params.altroot, b.params.altversion
    local root, version =
        root_dependency and b:root(root_dependency), version_dependency and b:version_of(version_dependency)
    local missing = not root and root_dependency or not version and version_dependency
    if missing and not b.rehearsal then
        b:fail(('altroot or altversion names %s, which none of the dependencies loads'):format(missing))
    end
    return { variables = get_identity_variables(b.name, root, version) }
end

---@type Easyblock
return {
    description = 'A module that loads its dependencies, and builds nothing but its `components`.',
    parameters = {
        sanity_check_paths = { type = 'map', default = { files = {} }, help = 'An empty installation passes.' },
        altroot = { type = 'string', help = 'The dependency whose root the module exports as its own.' },
        altversion = { type = 'string', help = 'The dependency whose version the module exports.' },
    },
    module = module,
}
