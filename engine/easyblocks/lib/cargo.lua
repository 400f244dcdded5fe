-- Makes cargo use the recipe's crates instead of the network. See "Source Replacement" in the Cargo Book.
local extension = require('lib.extension')

local cargo = {}

-- The directory of a git checkout that has a link to each of its crates. Because the crates stay in
-- the checkout, they find the workspace whose settings they inherit.
local LINK_DIRECTORY = '.vendored-crates'

---@param text string
---@return string
local function quote_toml(text)
    return '"' .. text:gsub('[\\"]', '\\%0') .. '"'
end

---@param b Build
---@param checkout string
---@return table<string, string> # the directory of each package, by name
local function find_packages(b, checkout)
    local directories = {}
    local search = ('find %s -name Cargo.toml -type f -printf "%%d %%h\\n" | sort -rn'):format(b:quote(checkout))
    for directory in b:run(search, { capture = true }):gmatch('%d+ ([^\n]+)') do
        local section = ('\n' .. b:read(directory .. '/Cargo.toml')):match('\n%s*%[package%](.*)') or ''
        local name = section:gsub('\n%[.*', ''):match('\n%s*name%s*=%s*["\']([%w_-]+)')
        if name then
            directories[name] = directory -- the shallowest directory comes last and wins
        end
    end
    return directories
end

-- Links the crate `name` and its dependencies in the same checkout, which a recipe need not list.
---@param b Build
---@param links string
---@param packages table<string, string>
---@param name string
local function link_crate(b, links, packages, name)
    local directory = packages[name]
    if not directory or b:exists(links .. '/' .. name) then
        return
    end
    b:symlink(directory, links .. '/' .. name)
    b:write(directory .. '/.cargo-checksum.json', '{"files":{},"package":null}')
    local manifest = b:read(directory .. '/Cargo.toml')
    for _, pattern in ipairs({ '\n%s*([%w_-]+)%s*[=.]', 'dependencies%.([%w_-]+)%]', 'package%s*=%s*"([%w_-]+)"' }) do
        for other in manifest:gmatch(pattern) do
            link_crate(b, links, packages, other)
        end
    end
end

---@param b Build
---@param sources BuildSource[]
---@return string # a line for each checkout: its commit, URL and directory of links
local function vendor_git(b, sources)
    local checkouts, lines = {}, {}
    for _, source in ipairs(sources) do
        local name, _, url, commit = table.unpack(source.crate)
        local key = commit .. ' ' .. url
        if not checkouts[key] then
            checkouts[key] =
                { links = source.directory .. '/' .. LINK_DIRECTORY, packages = find_packages(b, source.directory) }
            lines[#lines + 1] = ('%s %s\n'):format(key, checkouts[key].links)
            b:mkdir(checkouts[key].links)
        end
        if not checkouts[key].packages[name] and not b.rehearsal then
            b:fail(('%s has no crate %s at %s'):format(url, name, commit))
        end
        link_crate(b, checkouts[key].links, checkouts[key].packages, name)
    end
    return table.concat(lines)
end

-- Cargo compares each archive's digest with Cargo.lock. No files are listed, so that patches may change them.
---@param b Build
---@param sources BuildSource[]
---@param vendor string
local function vendor_registry(b, sources, vendor)
    local paths = {}
    for _, source in ipairs(sources) do
        paths[#paths + 1] = source.path
    end
    -- A thousand paths can exceed the limit on the length of a command.
    local list = b:getenv('CARGO_HOME') .. '/archives'
    b:write(list, table.concat(paths, '\0'))
    local digests = b:run('xargs -0r sha256sum <' .. b:quote(list), { capture = true }):gmatch('(%x+)  [^\n]*')
    for _, source in ipairs(b.rehearsal and {} or sources) do
        b:write(source.directory .. '/.cargo-checksum.json', ('{"files":{},"package":"%s"}'):format(digests()))
        if source.directory:sub(1, #vendor + 1) ~= vendor .. '/' then
            b:symlink(source.directory, ('%s/%s-%s'):format(vendor, source.crate[1], source.crate[2]))
        end
    end
end

---@param b Build
---@return boolean
local function is_offline(b)
    return b.params.offline or not b.params.network
end

---@param b Build
---@param first integer the first of the sources that is a dependency, if it is a crate
function cargo.vendor(b, first)
    local registry, git = {}, {}
    for i = first, #b.sources do
        local source = b.sources[i]
        if source.crate then
            table.insert(source.crate[3] and git or registry, source)
        end
    end
    if b.role ~= 'package' and #registry + #git == 0 and b:getenv('CARGO_HOME') then
        return -- components and extensions use the bundle's crates
    end
    local home, vendor = b.builddir .. '/.cargo', b.builddir .. '/easybuild_vendor'
    b:setenv('CARGO_HOME', home)
    b:mkdir(home)
    if is_offline(b) then
        b:mkdir(vendor)
        vendor_registry(b, registry, vendor)
        b:write(home .. '/checkouts', vendor .. '\n' .. vendor_git(b, git))
    end
end

---@param url string
---@return string
local function normalize_url(url)
    return (url:lower():gsub('/+$', ''):gsub('%.git$', ''))
end

-- Cargo distinguishes git sources by the requested branch or tag, which Cargo.lock records.
---@param b Build
---@return string
local function read_lockfiles(b)
    local texts, directory = {}, b.start_dir
    local patterns = { directory .. '/*/Cargo.lock', directory .. '/*/*/Cargo.lock' }
    while #directory >= #b.builddir do
        patterns[#patterns + 1] = directory .. '/Cargo.lock'
        directory = directory:match('(.*)/') or ''
    end
    for _, pattern in ipairs(patterns) do
        for _, path in ipairs(b:glob(pattern)) do
            texts[#texts + 1] = b:read(path)
        end
    end
    return table.concat(texts, '\n')
end

---@param checkouts string
---@param url string
---@param reference string
---@param commit string
---@return string?
local function find_checkout(checkouts, url, reference, commit)
    local last_match, count = nil, 0
    for revision, origin, links in checkouts:gmatch('(%S+) (%S+) ([^\n]+)') do
        if normalize_url(origin) == normalize_url(url) then
            if commit:sub(1, #revision) == revision or reference == revision then
                return links
            end
            last_match, count = links, count + 1
        end
    end
    return count == 1 and last_match or nil
end

---@param b Build
local function write_configuration(b)
    local home = b:getenv('CARGO_HOME')
    local vendor, checkouts = b:read(home .. '/checkouts'):match('([^\n]*)\n?(.*)')
    local sections = { ['crates-io'] = 'replace-with = "vendor"', vendor = 'directory = ' .. quote_toml(vendor) }
    for id, commit in (checkouts == '' and '' or read_lockfiles(b)):gmatch('source = "git%+([^"#]*)#(%x+)"') do
        local url, kind, reference = id:match('^([^?]*)%??(%a*)=?(.*)')
        reference = reference:gsub('%%(%x%x)', function(code)
            return string.char(tonumber(code, 16))
        end)
        local links = find_checkout(checkouts, url, reference, commit)
        if links then
            sections[links] = 'directory = ' .. quote_toml(links)
            local source_name = ('%s?%s=%s'):format(normalize_url(url), kind, reference)
            sections[source_name] = ('git = %s\n%sreplace-with = %s'):format(
                quote_toml(url),
                kind == '' and '' or ('%s = %s\n'):format(kind, quote_toml(reference)),
                quote_toml(links)
            )
        end
    end
    local text = {}
    for name, section in pairs(sections) do
        text[#text + 1] = ('[source.%s]\n%s\n'):format(quote_toml(name), section)
    end
    b:write(home .. '/config.toml', table.concat(text, '\n'))
end

-- Only a `rustc:` entry of --optarch contains flags for Rust; the others are for C.
---@param b Build
---@return string
local function get_cpu_flags(b)
    local target_flags = (';' .. b.optarch):match(';rustc:([^;]*)') or b.optarch:match('^GENERIC$')
    return target_flags == 'GENERIC' and '-C target-cpu=generic' or target_flags or '-C target-cpu=native'
end

---@param b Build
---@return string
function cargo.get_profile(b)
    return b.params.toolchainopts.debug and 'dev' or 'release'
end

---@param b Build
function cargo.prepare(b)
    local lto = b.params.lto
    if lto and lto ~= 'fat' and lto ~= 'thin' and lto ~= 'off' then
        b:fail(("lto must be 'fat', 'thin' or 'off', not '%s'"):format(lto))
    end
    b:setenv(('CARGO_PROFILE_%s_LTO'):format(cargo.get_profile(b):upper()), lto)
    b:setenv('RUSTFLAGS', get_cpu_flags(b) .. ' -C linker=gcc')
    b:setenv('RUST_BACKTRACE', '1')
    local home = b:getenv('CARGO_HOME')
    if is_offline(b) and home and b:exists(home .. '/checkouts') then
        b:setenv('CARGO_NET_OFFLINE', 'true')
        write_configuration(b)
    end
end

---@param b Build
---@return string?
function cargo.get_network_hint(b)
    return extension.get_network_hint(b, 'list each crate of Cargo.lock in crates', 'offline = false and ')
end

cargo.parameters = {
    crates = { type = 'list', default = {}, help = '`{ name, version }`, or `{ name, version, git URL, commit }`.' },
    offline = { type = 'boolean', default = true, help = 'False, with `network = true`, lets cargo download.' },
    lto = { type = 'string', help = "`fat`, `thin` or `off`, instead of the profile's own." },
    enable_tests = { type = 'boolean', default = true, help = 'Build and run the tests of a Cargo package.' },
}

return cargo
