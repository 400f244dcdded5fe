-- Helpers that copy files into the installation and create object directories.
local command = require('lib.command')

local files = {}

-- Merges a directory's content into another.
---@param b Build
---@param from string
---@param to string
function files.merge(b, from, to)
    if from == to then
        return
    elseif b.params.keepsymlinks then
        b:copy(from .. '/.', to .. '/')
    else
        b:mkdir(to)
        b:run({ 'cp', '-RL', '--preserve=mode,timestamps', from .. '/.', to })
    end
end

---@param b Build
---@param path string
---@return boolean
function files.is_directory(b, path)
    return b:exists(path .. '/.')
end

-- Creates and enters the object directory `name`. By default, each component gets a new one.
---@param b Build
---@param name? string
function files.enter_object_directory(b, name)
    local path = name and (name:find('^/') and name or b.builddir .. '/' .. name) or b.builddir .. '/easybuild_obj'
    local count = 0
    while not name and not b.rehearsal and b:exists(path) do
        path, count = ('%s/easybuild_obj_%d'):format(b.builddir, count), count + 1
    end
    b:mkdir(path)
    b:chdir(path)
end

---@param b Build
---@param item string|string[] a pattern, or a pattern and a new name
---@param directory string
local function copy_item(b, item, directory)
    local pattern, new_name = table.unpack(command.list(item))
    pattern = pattern:gsub('/+$', '')
    local matches = b:glob(pattern)
    if #matches == 0 and b.sources[1] then
        matches = b:glob(b.sources[1].directory .. '/' .. pattern)
    end
    if #matches == 0 then
        b:fail(('there is no %s to copy'):format(pattern), 'check the entry in files_to_copy')
    elseif new_name and #matches > 1 then
        b:fail(('files_to_copy renames %s to %s, but %d files match'):format(pattern, new_name, #matches))
    end
    for _, path in ipairs(matches) do
        local target = directory .. '/' .. (new_name or path:match('[^/]*$'))
        if not b.rehearsal and files.is_directory(b, path) then
            files.merge(b, path, target)
        else
            b:copy(path, target)
        end
    end
end

-- Copies files_to_copy: from the current directory, or else from the first source's.
---@param b Build
function files.copy_listed(b)
    if not b.params.files_to_copy and not b.lenient then
        b:fail('files_to_copy must say what to install')
    end
    for _, entry in ipairs(command.list(b.params.files_to_copy)) do
        local items, directory = entry, b.installdir
        if type(entry) == 'table' then
            if #entry ~= 2 or type(entry[2]) ~= 'string' then
                b:fail("an entry of files_to_copy must be a pattern, or { { patterns }, 'directory' }")
            end
            items, directory = entry[1], entry[2]:find('^/') and entry[2] or directory .. '/' .. entry[2]
        end
        b:mkdir(directory)
        for _, item in ipairs(command.list(items)) do
            copy_item(b, item, directory)
        end
    end
end

---@type Parameter
files.to_copy = {
    type = 'list|string',
    help = 'Patterns for the root, or `{ { patterns }, directory }`. There, `{ file, new_name }` renames.',
}

-- The linkage of prebuilt files is the vendor's responsibility.
---@type Parameter
files.prebuilt_subdirectories =
    { type = 'strings', default = {}, help = 'Empty by default, because the files are prebuilt.' }

return files
