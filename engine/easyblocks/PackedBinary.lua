local files = require('lib.files')

---@param b Build
local function install(b)
    local has_installer = b.params.install_cmd or b.params.install_cmds
    local has_directory = false
    b:chdir(b.builddir)
    for _, path in ipairs(b:glob('{*,.[!.]*}')) do
        local is_directory = files.is_directory(b, path)
        has_directory = has_directory or is_directory
        if is_directory and not has_installer then
            files.merge(b, path, b.installdir)
        elseif not is_directory and b.builddir ~= b.installdir then
            b:copy(path, b.installdir .. '/')
        end
    end
    -- EasyBuild runs the installer only for an archive that has a directory.
    if has_installer and (has_directory or not b.lenient) then
        require('Binary').steps.install(b)
    end
end

---@type Easyblock
return {
    description = "Unpacks prebuilt files, and copies them, without their top directories, into the installation.",
    parent = 'Binary',
    parameters = {
        extract_sources = { type = 'boolean', default = true, help = 'Unpack the sources first.' },
    },
    steps = { install = install },
}
