-- When LMOD_RC lists this file, `module spider` prints entries for eb-lite's cache. Standard input has the paths of the
-- packages. The output is Lmod's ID, then "PATH<tab>LUA" for each package that can be cached, then "end".
local spider = assert(loadfile((debug.getinfo(1, 'S').source:gsub('^@(.*/).*', '%1lmodrc.lua'))))('library')
local Spider = package.loaded.Spider

-- A modulefile that uses only these globals gives the spider the same result in every shell. Only such a modulefile
-- is cached.
local PURE_GLOBAL_NAMES = [[
    help whatis extensions family add_property conflict prereq prereq_any load try_load always_load load_any depends_on
    unload atleast between latest prepend_path append_path remove_path setenv pushenv unsetenv set_alias unset_alias
    set_shell_function unset_shell_function mode myModuleName myModuleVersion myModuleFullName pathJoin LmodVersion
    convertToCanonical string table math ipairs tonumber tostring type]]
local MAX_INSTRUCTIONS = 1e7

local function reject_modulefile()
    error('this modulefile cannot be cached')
end

-- A modulefile that extends MODULEPATH must run each time, so that the spider visits the added directory.
---@param lmod_function function
---@return function
local function wrap_to_reject_modulepath(lmod_function)
    return function(name, ...)
        if (type(name) == 'table' and name[1] or name) == 'MODULEPATH' then
            reject_modulefile()
        end
        return lmod_function(name, ...)
    end
end

-- The values come from Lmod's own sandbox.
local pure_globals = {}
for name in PURE_GLOBAL_NAMES:gmatch('%S+') do
    local _, value = sandbox_run('return ' .. name)
    if value and (name:find('_path$') or name:find('env$')) then
        value = wrap_to_reject_modulepath(value)
    end
    pure_globals[name] = value
end
setmetatable(pure_globals, { __index = reject_modulefile })

-- Returns true if `text` calls isloaded() only to decide whether to load a module. The spider loads nothing, so the
-- result of such a call does not matter.
---@param text string
---@return boolean
local function has_only_load_guards(text)
    local guard_pattern = 'if not[%s(]+isloaded%("[^"\\]*"%)[%s)]+then%s+load%("[^"\\]*"%)%s+end%s'
    local normalized_text = text:gsub('if mode%(%) == "unload" or not', 'if not'):gsub(' %-%- external\n', '\n')
    local remaining_text = normalized_text:gsub(guard_pattern, '')
    return not remaining_text:find('isloaded', 1, true)
end

local is_pure_by_path = {}

-- Replaces Lmod's sandbox_run(). Runs the modulefile `text`, and records whether it used only the pure globals.
---@param text string
---@return boolean
local function run_if_pure(text)
    local globals = {}
    if text:find('isloaded', 1, true) and has_only_load_guards(text) then
        globals.isloaded = function() end
    end
    local chunk =
        spider.compile(text, setmetatable(globals, { __index = pure_globals, __newindex = reject_modulefile }))
    debug.sethook(reject_modulefile, '', MAX_INSTRUCTIONS)
    local succeeded = pcall(chunk or reject_modulefile)
    debug.sethook()
    is_pure_by_path[myFileName()] = succeeded
    return true
end
rawset(_G, 'sandbox_run', run_if_pure)

local KEYWORDS = ' and break do else elseif end false for function goto if in local nil not or repeat return then true'
    .. ' until while '
local ESCAPES = { ['\n'] = '\\n', ['"'] = '\\"', ['\\'] = '\\\\' }
for code = 0, 255 do
    ESCAPES[string.char(code)] = ESCAPES[string.char(code)] or ('\\%03d'):format(code)
end

-- Returns `value` as a Lua expression on one line. Lmod's own serializer writes many lines, and alters some strings.
---@param value any
---@param directory string is replaced by the variable D, because a reader may reach it by another path
---@return string
local function serialize(value, directory)
    if type(value) == 'string' then
        return '"' .. value:gsub('[%c"\\]', ESCAPES) .. '"'
    elseif type(value) ~= 'table' then
        assert(type(value) == 'number' or type(value) == 'boolean')
        return tostring(value)
    end
    local items, is_list_index = {}, {}
    for index, item in ipairs(value) do
        items[index], is_list_index[index] = serialize(item, directory), true
    end
    for key, item in pairs(value) do
        if key == 'mpath' and item == directory then
            items[#items + 1] = 'mpath=D'
        elseif key == 'fn' and type(item) == 'string' and item:sub(1, #directory) == directory then
            items[#items + 1] = 'fn=D..' .. serialize(item:sub(#directory + 1), directory)
        elseif not is_list_index[key] then
            local is_identifier = type(key) == 'string' and key:find('^%a%w*$') and not KEYWORDS:find(' ' .. key .. ' ')
            local name = is_identifier and key or '[' .. serialize(key, directory) .. ']'
            items[#items + 1] = name .. '=' .. serialize(item, directory)
        end
    end
    return '{' .. table.concat(items, ',') .. '}'
end

local original_find_all_modules = Spider.findAllModules

---@param ... any
function Spider.findAllModules(...)
    local requested_paths, arguments = {}, { ... }
    for path in io.stdin:lines() do
        requested_paths[path] = true
    end
    local packages_by_directory = spider.run_filtered(function()
        original_find_all_modules((rawget(_G, 'unpack') or table.unpack)(arguments))
    end, function(directory)
        return function(name)
            return requested_paths[directory .. '/' .. name]
        end
    end)
    io.stdout:write(spider.get_lmod_id(), '\n')
    for directory, packages in pairs(packages_by_directory) do
        for name, entry in pairs(packages) do
            local is_cacheable = next(entry.dirT) == nil
            for _, module in pairs(entry.fileT) do
                is_cacheable = is_cacheable and is_pure_by_path[module.fn]
            end
            if is_cacheable then
                io.stdout:write(directory, '/', name, '\tlocal D=... return', serialize(entry, directory), '\n')
            end
        end
    end
    io.stdout:write('end\n')
    os.exit(0)
end
