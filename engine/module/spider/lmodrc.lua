-- Lmod runs this file when LMOD_RC lists it, under any Lua from 5.1 on. When the spider then visits a directory that
-- has one of eb-lite's caches, it takes the unchanged packages from that cache and reads only the others.
-- engine/module/spider_cache.h describes the cache.
local lfs = require('lfs')

local CACHE_PATH_SUFFIX, FORMAT = '/.eb-lite-spider~', 'eb-lite spider cache 1'
local lmod = package.loaded
local Cache, ModuleA, MRC, Spider = lmod.Cache, lmod.ModuleA, lmod.MRC, lmod.Spider
local spider = {}

-- Lmod appends these cache descriptions after each file in LMOD_RC, and would read the site's caches twice.
rawset(_G, 'scDescriptT', {})

-- Returns Lmod's version and the settings that affect how it reads a modulefile.
---@return string
function spider.get_lmod_id()
    local fields = { require('Version').tag(), os.getenv('LMOD_PACKAGE_PATH') or '' }
    fields[3] = os.getenv('LMOD_FILE_IGNORE_PATTERNS')
    return (table.concat(fields, ' '):gsub('%c', ' '))
end

-- Compiles the source code `text` with `globals`. Returns nil for invalid code or for bytecode.
---@param text string
---@param globals table
---@return function?
function spider.compile(text, globals)
    local setfenv = rawget(_G, 'setfenv')
    if not setfenv then
        return (load(text, '=cache', 't', globals))
    end
    local chunk = text:byte() ~= 27 and rawget(_G, 'loadstring')(text, '=cache')
    return chunk and setfenv(chunk, globals) or nil
end

-- Calls `action` with `owner[name]` temporarily set to `replacement`. Any error is raised again afterward.
---@param owner table
---@param name string
---@param replacement function
---@param action fun(): any
---@return any
local function call_with_replacement(owner, name, replacement, action)
    local original = owner[name]
    owner[name] = replacement
    local succeeded, result = pcall(action)
    owner[name] = original
    if not succeeded then
        error(result, 0)
    end
    return result
end

---@alias Filter fun(name: string): boolean

-- Calls `find_all`, which runs Lmod's spider. In each module directory for which `get_filter` returns a filter, the
-- spider sees only the names that the filter accepts.
---@param find_all fun()
---@param get_filter fun(directory: string): Filter?
---@return table<string, table> packages_by_directory Lmod's own package table for each filtered directory
function spider.run_filtered(find_all, get_filter)
    local original_new, original_dir, packages_by_directory = ModuleA.__new, lfs.dir, {}
    call_with_replacement(ModuleA, '__new', function(self, directories, depths, ...)
        local directory = directories[1]
        -- With more arguments, the caller is a modulefile that searches for another module.
        local is_visible = select('#', ...) == 0 and #directories == 1 and get_filter(directory)
        if not is_visible then
            return original_new(self, directories, depths, ...)
        end
        local modules = call_with_replacement(lfs, 'dir', function(path)
            local get_next_name, state = original_dir(path)
            return function()
                local name = get_next_name(state)
                while name and path == directory and not is_visible(name) do
                    name = get_next_name(state)
                end
                return name
            end
        end, function()
            return original_new(self, directories, depths)
        end)
        packages_by_directory[directory] = modules:moduleA()[1].T
        return modules
    end, find_all)
    return packages_by_directory
end

if ... == 'library' then
    return spider
elseif not (Cache and ModuleA and MRC and Spider and Spider.findAllModules) or Cache.eb_lite then
    return
end
Cache.eb_lite = true -- LMOD_RC may list this file twice

local NO_GLOBALS = {}

-- Returns the package on `line` of the cache of `directory`, or nothing if it has changed or has no valid entry.
---@param directory string
---@param line string
---@return string? name
---@return table? entry
local function parse_unchanged_package(directory, line)
    local name, stamps, code_start = line:match('^([^\t]+)\t([^\t]+)\t()local')
    if not name then
        return
    end
    local path = directory .. '/' .. name .. '/'
    for file, ctime in stamps:gmatch('([^ ]*)/(%d+)') do
        if lfs.attributes(path .. file, 'change') ~= tonumber(ctime) then
            return
        end
    end
    local succeeded, entry = pcall(spider.compile(line:sub(code_start), NO_GLOBALS) or error, directory)
    if succeeded and type(entry) == 'table' and type(entry.fileT) == 'table' and type(entry.dirT) == 'table' then
        return name, entry
    end
end

local cached_by_directory = {}

-- Returns the unchanged packages in the cache of `directory`, or false if it has no cache.
---@param directory string
---@return table|false
local function get_unchanged_packages(directory)
    if cached_by_directory[directory] == nil then
        local file = io.open(directory .. CACHE_PATH_SUFFIX)
        local packages, header = {}, FORMAT .. '\t' .. spider.get_lmod_id() .. '\t'
        cached_by_directory[directory] = file and packages or false
        if file and (file:read() or ''):sub(1, #header) == header then
            pcall(collectgarbage, 'setpause', 400) -- nearly all of these allocations stay in use
            for line in file:lines() do
                local name, entry = parse_unchanged_package(directory, line)
                if name then
                    packages[name] = entry
                end
            end
        end
        if file then
            file:close()
        end
    end
    return cached_by_directory[directory]
end

-- eb-lite removes the cache with the last module, so an empty directory may be one that it manages.
---@param directory string
---@return boolean
local function is_empty_directory(directory)
    local link_count, entry_count = lfs.attributes(directory, 'nlink'), 0
    if not link_count or link_count > 2 then
        return false
    end
    local is_readable = pcall(function()
        for _ in lfs.dir(directory) do
            entry_count = entry_count + 1
        end
    end)
    return is_readable and entry_count <= 2 -- . and ..
end

local lmod_cache -- Lmod's Cache object, or false while Lmod must not use caches
local extra_directories = {} -- cached directories that the spider would not otherwise visit
local original_build, original_import, original_find_all = Cache.build, MRC.import, Spider.findAllModules

---@param self table
---@param ... any
---@return any ...
function Cache.build(self, ...)
    local ignore_cache_setting = lmod.Cosmic:singleton():value('LMOD_IGNORE_CACHE')
    local ignores_cache = ignore_cache_setting and ignore_cache_setting ~= 'no'
    lmod_cache = self.buildCache and not self.buildFresh and not ignores_cache and self
    -- Read the caches now, because Lmod times its spider to decide whether to write a cache for the user.
    for _, directory in ipairs(lmod_cache and lmod.FrameStk:singleton():mt():modulePathA() or {}) do
        get_unchanged_packages(directory)
    end
    return original_build(self, ...)
end

-- Lmod calls this after it has run a cache file of the site or the user. The entries in that file for eb-lite's
-- directories may be stale, so they are removed.
---@param ... any
---@return any ...
function MRC.import(...)
    local packages, aliases = rawget(_G, 'spiderT'), rawget(_G, 'mrcMpathT') or {}
    for directory in pairs(lmod_cache and packages or {}) do
        if directory:sub(1, 1) == '/' and (get_unchanged_packages(directory) or is_empty_directory(directory)) then
            cached_by_directory[directory] = cached_by_directory[directory] or {}
            packages[directory], aliases[directory], lmod_cache.spiderDirT[directory] = nil, nil, false
        end
    end
    local levels = lmod_cache and rawget(_G, 'mpathMapT') or {}
    for level, extending_modules in pairs(levels) do
        for module, directory in pairs(extending_modules) do
            extending_modules[module] = not cached_by_directory[directory] and directory or nil
        end
        levels[level] = next(extending_modules) and extending_modules or nil
        -- The module that adds this level to MODULEPATH is in that cache file, so it will not run and add the level.
        if levels[level] and cached_by_directory[level] then
            extra_directories[#extra_directories + 1] = level
        end
    end
    return original_import(...)
end

---@param self table
---@param directories string[]
---@param ... any
---@return any ...
function Spider.findAllModules(self, directories, ...)
    if not lmod_cache then
        return original_find_all(self, directories, ...)
    end
    local all_directories, other_arguments = {}, { ... }
    for _, list in ipairs({ extra_directories, directories }) do
        for _, directory in ipairs(list) do
            all_directories[#all_directories + 1] = directory
        end
    end
    local packages_by_directory = spider.run_filtered(function()
        original_find_all(self, all_directories, (rawget(_G, 'unpack') or table.unpack)(other_arguments))
    end, function(directory)
        local packages = get_unchanged_packages(directory)
        return packages and function(name)
            return not packages[name]
        end or nil
    end)
    for directory, packages in pairs(packages_by_directory) do
        for name, entry in pairs(cached_by_directory[directory]) do
            packages[name] = entry
        end
    end
end
