-- Runs in Lmod's own interpreter, before Lmod, and eliminates work that cannot change Lmod's result.
-- That interpreter may be any Lua from 5.1 on. Whenever Lmod fails, it is run again without this script.

local bytecode_path, is_recording, visible_names_by_directory = ...
if not package.searchers then
    return -- Lua 5.1
end
local search_source = package.searchers[2]
local bytecode_file = io.open(bytecode_path, is_recording and 'ab' or 'rb')

-- The failure makes eb-lite repeat the call without this script.
local function exit_for_retry()
    os.exit(1)
end

-- The bytecode file has an entry for each search for a Lua module: the search key, the path that was found, the
-- length of the bytecode, and the bytecode. The length is 0 if no file was found.
local entries = {}
while bytecode_file and not is_recording do
    local search_key, path, length = bytecode_file:read('*l', '*l', '*l')
    length = tonumber(length or '')
    if not length then
        break
    end
    entries[search_key] = { path = path, offset = bytecode_file:seek(), length = length }
    bytecode_file:seek('cur', length)
end

-- Finds the Lua module `name` as package.searchers[2] does, but uses or records its bytecode.
---@param name string
---@return function|string|nil loader
---@return string? path
local function search_bytecode(name)
    local search_key = ('%q'):format(name .. ' in ' .. package.path):gsub('\n', 'n')
    local entry = entries[search_key]
    if not bytecode_file or not entry then
        local loader, path = search_source(name)
        if bytecode_file and is_recording then
            local bytecode = type(loader) == 'function' and string.dump(loader) or ''
            bytecode_file:write(search_key, '\n', path or '', '\n', #bytecode, '\n', bytecode)
            bytecode_file:flush()
        end
        return loader, path
    elseif entry.length == 0 then
        return nil
    end
    bytecode_file:seek('set', entry.offset)
    local bytecode = bytecode_file:read(entry.length)
    if name == 'Version' and bytecode ~= string.dump(assert(loadfile(entry.path))) then
        exit_for_retry() -- Lmod was replaced during the run
    end
    local loader = load(bytecode, entry.path, 'b')
    if not loader then
        exit_for_retry()
    end
    return loader, entry.path
end

-- Lmod lists every module before it loads one, so this script shows it only the directory entries that the plan
-- needs. Guards on Lmod's methods detect when it needs any other entry.
local is_guarded = {}

-- Exits if the module `name` exists in a directory but is hidden from Lmod.
---@param name string
local function check_is_visible(name)
    local top_name = name:match('^[^/]+')
    for directory, visible_names in pairs(visible_names_by_directory) do
        if top_name and not visible_names[top_name] then
            if require('lfs').symlinkattributes(directory .. '/' .. top_name) then
                exit_for_retry()
            end
        end
    end
end

-- Makes `method` of `class` call `check` with its arguments first, if this version of Lmod has that method.
---@param class table
---@param method string
---@param check function
local function add_guard(class, method, check)
    local original = class[method]
    is_guarded[method] = type(original) == 'function'
    if is_guarded[method] then
        class[method] = function(self, ...)
            check(...)
            return original(self, ...)
        end
    end
end

-- Makes the constructor of Lmod's DirTree `class` list only the visible names, provided that all guards are in place.
---@param class table
local function filter_directory_tree(class)
    local lfs, original_new = require('lfs'), class.new
    class.new = function(...)
        local original_dir = lfs.dir
        if is_guarded.search and is_guarded.build_availA and is_guarded.findAllModules then
            lfs.dir = function(directory)
                if visible_names_by_directory[directory] then
                    return next, visible_names_by_directory[directory]
                end
                return original_dir(directory)
            end
        end
        local tree = original_new(...)
        lfs.dir = original_dir
        return tree
    end
end

-- Lmod encodes its whole state with a slow base64 function, and that state is repetitive. Returns a version of
-- `encode` that caches the result for each 3-byte block, or `encode` itself if the two would differ.
---@param encode fun(text: string): string
---@return fun(text: string): string
local function memoize_base64(encode)
    local encoded_blocks = setmetatable({}, {
        __index = function(cache, block)
            cache[block] = encode(block)
            return cache[block]
        end,
    })
    ---@param text string
    ---@return string
    local function encode_by_blocks(text)
        return (string.gsub(text, '..?.?', encoded_blocks))
    end
    local sample = ('abc'):rep(20) .. '\0' -- too long for one line, and needs padding
    return encode_by_blocks(sample) == encode(sample) and encode_by_blocks or encode
end

-- Each function modifies the Lua module of that name when Lmod loads it.
local patches = {
    base64 = function(base64)
        base64.encode64 = base64.encode64 and memoize_base64(base64.encode64)
    end,
    posix = function(posix)
        posix.setenv('LUA_INIT', nil) -- modulefiles and hooks should not see this variable
    end,
    DirTree = filter_directory_tree,
    ModuleA = function(class)
        add_guard(class, 'search', check_is_visible)
        add_guard(class, 'build_availA', exit_for_retry)
    end,
    Spider = function(class)
        add_guard(class, 'findAllModules', exit_for_retry)
    end,
}

package.searchers[2] = function(name)
    local loader, path = search_bytecode(name)
    if type(loader) ~= 'function' or not patches[name] then
        return loader, path
    end
    return function(...)
        local module = loader(...)
        patches[name](module)
        return module
    end,
        path
end

collectgarbage('setpause', 400) ---@diagnostic disable-line: param-type-mismatch
