local get_identity_variables = require('lib.identity')

---@param b Build
---@return string root, string version
local function find_compiler(b)
    local program = b.params.compiler_cmd or b.name:lower()
    local path = b:run('readlink -f "$(command -v ' .. b:quote(program) .. ')" || true', { capture = true })
    local root = path:match('^(.*)/[^/]+/[^/]+\n')
    if not root then
        b:fail(('there is no %s in PATH'):format(program), 'name the compiler in compiler_cmd')
    end
    local version = b:run({ program, '--version' }, { capture = true }):match('%s(%d+%.[%d.]*%d)%s')
    if not version then
        b:fail(('%s --version shows no version'):format(program))
    elseif b.version ~= 'system' and b.version ~= version then
        b:fail(("the host's %s has the version %s, not %s"):format(program, version, b.version), "write 'system'")
    end
    return root ~= '' and root or '/', version
end

---@param b Build
---@return ModuleAdditions
local function module(b)
    if b.rehearsal then
        return { variables = get_identity_variables(b.name, "<the compiler's prefix>", "<the compiler's version>") }
    end
    local root, version = find_compiler(b)
    local paths = {}
    -- The host's own directories, put first, would hide every module that was loaded earlier.
    if root ~= '/' and root ~= '/usr' and root ~= '/usr/local' then
        local libraries = b:glob(root .. '/{lib,lib64}')
        paths = { PATH = { root .. '/bin' }, LD_LIBRARY_PATH = libraries, MANPATH = b:glob(root .. '/share/man') }
    end
    return { variables = get_identity_variables(b.name, root, version), paths = paths }
end

---@type Easyblock
return {
    description = "A module for a compiler that the host has. The version is the compiler's, or `system`.",
    parent = 'Bundle',
    parameters = {
        compiler_cmd = { type = 'string', help = 'The compiler. The default is the name in lower case.' },
        generate_standalone_module = {
            type = 'boolean',
            help = "Has no effect: the module adds the compiler's directories, unless they are system directories.",
        },
    },
    module = module,
}
