-- Each LUMI stack belongs to one release of the Cray Programming Environment. Software that is built
-- with another release would be installed among this stack's modules and load incompatible libraries.

---@param name string
---@param version string
local function check_cpe_version(name, version)
    local release = getenv('LUMI_STACK_CPE_VERSION')
    if not name:match('^cpe%u') or version == release then
        return
    end
    local loaded = release and 'LUMI/' .. (getenv('LUMI_STACK_VERSION') or release) or 'no LUMI stack'
    error(('%s/%s belongs to LUMI/%s, but %s is loaded'):format(name, version, version, loaded))
end

---@type Hooks
return {
    parse = function(r)
        check_cpe_version(r.toolchain.name, r.toolchain.version)
        if r.moduleclass == 'toolchain' then
            check_cpe_version(r.name, r.version)
        end
    end,
}
