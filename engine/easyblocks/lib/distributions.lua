-- The Python distributions in an installation, from their .dist-info, .egg-info and .egg entries.
local extension = require('lib.extension')

local distributions = {}

---@class Distribution
---@field path string of its metadata
---@field name string normalized
---@field version string empty if the entry's name has none

-- Names that differ only in case and punctuation identify the same distribution.
---@param name string
---@return string
function distributions.normalize_name(name)
    return (name:lower():gsub('[-_.]+', '_'))
end

---@param b Build
---@return Distribution[]
function distributions.list(b)
    local found = {}
    if b.rehearsal then
        return found
    end
    for _, path in ipairs(b:glob(b.installdir .. '/lib*/python*/site-packages/*.{dist-info,egg-info,egg}')) do
        local name, version = path:match('([^/]*)%.[^./]*$'):match('^([^-]*)%-?([^-]*)')
        found[#found + 1] = { path = path, name = distributions.normalize_name(name), version = version }
    end
    return found
end

-- Returns the version of the distribution that has the extension's name, or several with commas.
---@param b Build
---@return string?
function distributions.get_installed_version(b)
    local name, versions, seen = distributions.normalize_name(b.name), {}, {}
    for _, distribution in ipairs(distributions.list(b)) do
        if distribution.name == name and not seen[distribution.version] then -- lib64 may link to lib
            seen[distribution.version] = true
            versions[#versions + 1] = distribution.version
        end
    end
    return #versions > 0 and table.concat(versions, ',') or nil
end

-- Returns the files that pip recorded for a distribution. `setup.py install` records none.
---@param b Build
---@param distribution Distribution
---@return string[]
local function list_files(b, distribution)
    local files, record = {}, distribution.path .. '/RECORD'
    local legacy_record = distribution.path .. '/installed-files.txt'
    if b:exists(record) then
        local directory = distribution.path:match('^(.*)/')
        for line in b:read(record):gmatch('[^\r\n]+') do
            local field = line:match('^(.*),[^,]*,[^,]*$') or line -- CSV: path, hash, size
            local quoted = field:match('^"(.*)"$')
            files[#files + 1] = directory .. '/' .. (quoted and quoted:gsub('""', '"') or field)
        end
    elseif b:exists(legacy_record) then
        for line in b:read(legacy_record):gmatch('[^\r\n]+') do
            files[#files + 1] = distribution.path .. '/' .. line
        end
    end
    return files
end

-- `pip install --ignore-installed` leaves the files of another version of the same distribution,
-- where they can shadow the new ones. This removes those that no remaining distribution lists.
---@param b Build
---@param previous Distribution[] from before the install command
function distributions.remove_replaced(b, previous)
    local existed, new_versions = {}, {}
    for _, distribution in ipairs(previous) do
        existed[distribution.path] = true
    end
    local current = distributions.list(b)
    for _, distribution in ipairs(current) do
        if not existed[distribution.path] then
            new_versions[distribution.name] = distribution.version
        end
    end

    local replaced, remaining = {}, {}
    for _, distribution in ipairs(current) do
        local new_version = new_versions[distribution.name]
        local is_replaced = existed[distribution.path] and new_version and new_version ~= distribution.version
        table.insert(is_replaced and replaced or remaining, distribution)
    end
    if #replaced == 0 then
        return
    end

    ---@param group Distribution[]
    ---@return string[]
    local function list_all_files(group)
        local all_files = {}
        for _, distribution in ipairs(group) do
            local files = list_files(b, distribution)
            table.move(files, 1, #files, #all_files + 1, all_files)
        end
        return all_files
    end
    extension.remove_stale_files(b, list_all_files(replaced), list_all_files(remaining))
    for _, distribution in ipairs(replaced) do
        b:remove(distribution.path)
    end
end

return distributions
