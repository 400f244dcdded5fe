local cargo = require('lib.cargo')
local command = require('lib.command')
local extension = require('lib.extension')

---@param b Build
---@param stem 'build'|'test'|'install'
---@param arguments string
local function run_cargo(b, stem, arguments)
    local words = { 'cargo', stem, '--profile=' .. cargo.get_profile(b), '-j', tostring(b:jobs()), arguments }
    command.run(b, stem, words, { parallel = false, hint = stem ~= 'test' and cargo.get_network_hint(b) or nil })
end

---@param b Build
local function install(b)
    local has_git = false
    for _, source in ipairs(b.sources) do
        has_git = has_git or (source.crate ~= nil and source.crate[3] ~= nil)
    end
    -- Cargo would otherwise choose the versions again, and need the git repositories for that.
    local locked = has_git and not b.params.installopts:find('--locked', 1, true) and ' --locked' or ''
    run_cargo(b, 'install', '--path=. --root=' .. b:quote(b.installdir) .. locked)
end

---@type Easyblock
return {
    description = '`cargo build`, `cargo test` and `cargo install`, with the crates that the recipe lists.',
    parameters = extension.merge_tables(extension.parameters(), cargo.parameters),
    steps = {
        after_extract = function(b)
            cargo.vendor(b, 2)
        end,
        after_prepare = cargo.prepare,
        build = function(b)
            extension.warn_unused_options(b, { 'config' })
            run_cargo(b, 'build', b.params.enable_tests and '--tests' or '')
        end,
        test = function(b)
            if b.params.enable_tests then
                run_cargo(b, 'test', '')
            end
        end,
        install = install,
        after_sanitycheck = function(b)
            if b.role == 'extension' and b.params.exts_filter then
                extension.check(b)
            end
        end,
    },
    is_installed = function(b)
        return b.params.exts_filter ~= nil and extension.is_loadable(b)
    end,
}
