-- Helpers for the easyblocks of language packages: the check that a package loads, and common parameters.
local command = require('lib.command')

local extension = {}

-- Returns a table with the entries of all arguments. A later argument takes precedence.
---@param ... table
---@return table
function extension.merge_tables(...)
    local all = {}
    for _, entries in ipairs({ ... }) do
        for key, value in pairs(entries) do
            all[key] = value
        end
    end
    return all
end

---@param b Build
---@param variable string
---@param path string
function extension.prepend(b, variable, path)
    local old = b:getenv(variable) or ''
    if not (':' .. old .. ':'):find(':' .. path .. ':', 1, true) then
        b:setenv(variable, old == '' and path or path .. ':' .. old)
    end
end

---@param filter? string[] the default for exts_filter
---@return table<string, Parameter>
function extension.parameters(filter)
    return {
        modulename = {
            type = 'string|strings|boolean',
            help = 'The name that the sanity check loads. False disables the check.',
        },
        options = { type = 'map', help = 'A table with `modulename`, as EasyBuild uses outside an extension.' },
        exts_filter = {
            type = 'list',
            default = filter,
            as_written = true,
            help = 'The check command and its input, with `%(ext_name)s`, `%(ext_version)s` and `%(src)s`.',
        },
    }
end

-- Expands the templates in `text`, including the easyblock's own `values`.
---@param b Build
---@param text string
---@param values table<string, string>
---@return string
function extension.expand_templates(b, text, values)
    local filled = text:gsub('(%%+)%(([%w_]+)%)s', function(percent_signs, name)
        return #percent_signs == 1 and values[name] or nil
    end)
    return b:expand(filled)
end

---@param b Build
---@param default_name string
---@return string[]
local function get_module_names(b, default_name)
    local name = b.params.modulename
    for key, value in pairs(b.params.options or {}) do
        if key ~= 'modulename' then
            b:fail(("options has the unknown key '%s'"):format(key), 'its only key is modulename')
        elseif name == nil then
            name = value
        end
    end
    if name == nil or name == true then
        return { default_name }
    end
    return name and command.list(name) or {}
end

-- Returns the name that the check loads first.
---@param b Build
---@return string
function extension.get_module_name(b)
    return get_module_names(b, b.name)[1] or b.name
end

-- Returns the shell commands that succeed if the package loads.
---@param b Build
---@param default_name? string if not the package's own
---@param default_filter? fun(): string[]
---@return string[]
local function get_check_commands(b, default_name, default_filter)
    local commands, source = {}, b.sources[1]
    for _, name in ipairs(get_module_names(b, default_name or b.name)) do
        local filter = b.params.exts_filter or default_filter and default_filter() or {}
        local program, input = filter[1], filter[2]
        if type(program) ~= 'string' or #filter > 2 then
            b:fail('exts_filter must be a command and its input', [[such as { 'perldoc -lm %(ext_name)s', '' }]])
        end
        local values = { ext_name = name, ext_version = b.version, src = source and source.path or '' }
        local text = extension.expand_templates(b, program, values)
        if type(input) == 'string' and input ~= '' then
            text = ('(%s) <<<%s'):format(text, b:quote(extension.expand_templates(b, input, values)))
        end
        commands[#commands + 1] = text
    end
    return commands
end

---@param b Build
---@param default_name? string if not the package's own
---@param default_filter? fun(): string[]
function extension.check(b, default_name, default_filter)
    local hint = ('%s does not load. If it is loaded by another name, set modulename'):format(b.name)
    for _, check in ipairs(get_check_commands(b, default_name, default_filter)) do
        -- EasyBuild runs the check in the installation directory, and a stock recipe may rely on that.
        b:run((b.lenient and ('cd %s && '):format(b:quote(b.installdir)) or '') .. check, { hint = hint })
    end
end

-- Returns true if the package has checks and passes all of them.
---@param b Build
---@param default_name? string if not the package's own
---@param default_filter? fun(): string[]
---@return boolean
function extension.is_loadable(b, default_name, default_filter)
    local commands = get_check_commands(b, default_name, default_filter)
    for _, check in ipairs(commands) do
        if not b:succeeds(check) then
            return false
        end
    end
    return #commands > 0
end

-- Removes the files of a replaced version, and the directories that this leaves empty. Paths are
-- compared with their directories resolved, and those outside the installation are ignored.
local REMOVE_STALE_FILES = [=[
export LC_ALL=C
root=$(realpath -- %s) || exit
resolve() {
    local path directory
    local -A resolved
    while IFS= read -r path; do
        directory=${path%%/*}
        [ -n "${resolved[$directory]}" ] || resolved[$directory]=$(realpath -m -- "$directory")
        printf '%%s\n' "${resolved[$directory]}/${path##*/}"
    done <"$1" | sort -u
}
comm -23 <(resolve %s) <(resolve %s) | while IFS= read -r path; do
    [[ $path == "$root"/* && ( -f $path || -L $path ) ]] || continue
    rm -f -- "$path" || exit
    while path=${path%%/*}; [ "$path" != "$root" ] && rmdir -- "$path" 2>/dev/null; do :; done
done]=]

---@param b Build
---@param old_files string[] absolute paths of the replaced version
---@param needed_files string[] absolute paths that stay
function extension.remove_stale_files(b, old_files, needed_files)
    local old_list, needed_list = b:getenv('TMPDIR') .. '/old-files', b:getenv('TMPDIR') .. '/needed-files'
    for path, files in pairs({ [old_list] = old_files, [needed_list] = needed_files }) do
        b:write(path, #files > 0 and table.concat(files, '\n') .. '\n' or '')
    end
    b:run(REMOVE_STALE_FILES:format(b:quote(b.installdir), b:quote(old_list), b:quote(needed_list)))
end

-- Only a Lua recipe gets the notice: stock recipes often set such options, and extensions inherit them.
---@param b Build
---@param stems string[] of the steps that have no command
function extension.warn_unused_options(b, stems)
    for _, stem in ipairs(b.role == 'package' and not b.lenient and stems or {}) do
        for _, name in ipairs({ 'pre' .. stem .. 'opts', stem .. 'opts' }) do
            if b.params[name] ~= '' and #b.extensions == 0 then
                b:notice(name .. ' has no effect, as no such command is run; use preinstallopts or installopts')
            end
        end
    end
end

-- Returns the hint for a failed command that may have tried a download, or nil if the network is allowed.
---@param b Build
---@param alternative string how to do without the network
---@param extra_setting? string what else to set
---@return string?
function extension.get_network_hint(b, alternative, extra_setting)
    if b.params.network then
        return nil
    end
    return ('the build has no network. If this needs to download, %s, or set %snetwork = true%s'):format(
        alternative,
        extra_setting or '',
        b.lenient and " in a Lua recipe that starts with extends '<this file>'" or ''
    )
end

return extension
