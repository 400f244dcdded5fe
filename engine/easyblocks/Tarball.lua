local extension = require('lib.extension')
local files = require('lib.files')

---@param b Build
local function install(b)
    local commands = {}
    for _, text in ipairs({ b.params.preinstallopts, b.params.preinstall_cmd }) do
        commands[#commands + 1] = text:gsub('&&%s*$', ''):match('%S.*')
    end
    if #commands > 0 then
        b:run(table.concat(commands, ' && '))
    end
    local kind, target = b.params.install_type, b.installdir
    if kind == 'subdir' then
        target = target .. '/' .. b.name:lower()
    elseif kind ~= 'merge' then
        b:fail(("install_type must be 'merge' or 'subdir', not '%s'"):format(kind))
    end
    files.merge(b, b.start_dir, target)
end

-- An extension is checked only if the recipe has an exts_filter.
---@param b Build
---@return boolean
local function has_check(b)
    return b.role == 'extension' and b.params.exts_filter ~= nil
end

---@param b Build
local function check(b)
    if has_check(b) then
        extension.check(b, b.name)
    end
end

---@param b Build
---@return boolean
local function is_installed(b)
    return has_check(b) and extension.is_loadable(b, b.name)
end

---@type Easyblock
return {
    description = 'Copies the unpacked source into the installation.',
    parameters = extension.merge_tables(extension.parameters(), {
        install_type = { type = 'string', default = 'merge', help = '`subdir` puts it under `%(namelower)s`.' },
        preinstall_cmd = { type = 'string', help = 'A shell command to run first, after `preinstallopts`.' },
        bin_lib_subdirs = files.prebuilt_subdirectories,
    }),
    steps = { install = install, after_sanitycheck = check },
    is_installed = is_installed,
}
