-- Helpers for the software-specific easyblocks.
local software = {}

---@class Variant
---@field name string
---@field arguments string[]

-- Returns true if `version` is at least `minimum`. Compares their numbers from left to right.
---@param version string?
---@param minimum string
---@return boolean
function software.is_at_least(version, minimum)
    local numbers = (version or ''):gmatch('%d+')
    for required in minimum:gmatch('%d+') do
        local actual = tonumber(numbers() or '0')
        if actual ~= tonumber(required) then
            return actual > tonumber(required)
        end
    end
    return true
end

---@param condition any
---@param name string
---@return string
function software.enable(condition, name)
    return (condition and '--enable-' or '--disable-') .. name
end

-- Returns `--with-<option>=` with the root of `dependency` or else `default`; false if there is neither.
---@param b Build
---@param dependency string
---@param option string
---@param default? string
---@return string|false
function software.with(b, dependency, option, default)
    local root = b:root(dependency) and b:quote(b:root(dependency) or '') or default
    return root ~= nil and ('--with-%s=%s'):format(option, root)
end

---@param b Build
---@param variable string
---@param default string
---@return string # as NAME=value for make or configure, with the toolchain's value
function software.format_assignment(b, variable, default)
    return variable .. '=' .. b:quote(b:getenv(variable) or default)
end

-- Returns a step that runs `step` once for each variant of a library, in the variant's own directory.
---@param variants fun(b: Build): Variant[]
---@param step fun(b: Build, arguments: string[], variant: Variant)
---@return fun(b: Build)
function software.for_each_variant(variants, step)
    return function(b)
        for _, variant in ipairs(variants(b)) do
            b:mkdir(b.builddir .. '/' .. variant.name)
            b:chdir(b.builddir .. '/' .. variant.name)
            step(b, variant.arguments, variant)
        end
    end
end

-- Compiles the program `source` against the installation, and runs it.
---@param b Build
---@param source string
---@param compiler string with its options for the language
---@param libraries? string
---@param launcher? string
function software.run_test_program(b, source, compiler, libraries, launcher)
    local start = launcher and launcher .. ' ' or ''
    b:run(('%s - -o smoke_test %s <<<%s && %s./smoke_test'):format(compiler, libraries or '', b:quote(source), start))
end

-- Returns `words` without the false entries and without the options that the recipe's configopts set.
---@param b Build
---@param words (string|false)[]
---@return string[]
function software.filter_options(b, words)
    local kept, last, configopts = {}, 0, ' ' .. b.params.configopts .. ' '
    for index in pairs(words) do
        last = math.max(last, index) -- a parameter that is unset leaves a hole
    end
    for index = 1, last do
        local word = words[index]
        local kind, name = (word or ''):match('^%-%-(%a+)%-([^=]+)')
        local prefixes = (kind == 'with' or kind == 'without') and { 'with', 'without' } or { 'enable', 'disable' }
        local is_overridden = false
        for _, prefix in ipairs(name and prefixes or {}) do
            is_overridden = is_overridden
                or configopts:find(('%%s%%-%%-%s%%-%s[=%%s]'):format(prefix, name:gsub('%p', '%%%0'))) ~= nil
        end
        if word and not is_overridden then
            kept[#kept + 1] = word
        end
    end
    return kept
end

-- The host's compiler may be far newer than the source, and default to C23 and C++20.
---@param b Build
function software.use_older_standards(b)
    if b.params.toolchain.name == 'system' then
        b:setenv('CC', (b:getenv('CC') or 'gcc') .. ' -std=gnu11')
        b:setenv('CXX', (b:getenv('CXX') or 'g++') .. ' -std=gnu++14')
    end
end

-- Creates symlinks in `directory` of the installation. Skips an existing name and a missing target.
---@param b Build
---@param directory string
---@param targets table<string, string>
function software.link(b, directory, targets)
    local path_prefix = ('%s/%s/'):format(b.installdir, directory)
    for name, target in pairs(targets) do
        if b.rehearsal or b:exists(path_prefix .. target) and not b:exists(path_prefix .. name) then
            b:symlink(target, path_prefix .. name)
        end
    end
end

-- Returns a sanity_check_paths parameter whose default is the space-separated `files`.
---@param files string words
---@return Parameter
function software.sanity_files(files)
    local list = {}
    for file in files:gmatch('%S+') do
        list[#list + 1] = file
    end
    return { type = 'map', default = { files = list }, help = 'The default is the main files of the package.' }
end

---@param commands string[]
---@return Parameter
function software.sanity_commands(commands)
    return { type = 'string|list', default = commands, help = 'The default is a smoke test of the package.' }
end

---@param default boolean?
---@param help string
---@return Parameter
function software.boolean_parameter(default, help)
    return { type = 'boolean', default = default, help = help }
end

-- Returns a parameter of EasyBuild that a recipe must not enable, for the given `reason`.
---@param reason string
---@return Parameter
function software.unsupported_parameter(reason)
    return { type = 'boolean|string', default = false, help = 'Not supported: ' .. reason .. '.', refused = reason }
end

return software
