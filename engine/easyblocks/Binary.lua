local command = require('lib.command')
local files = require('lib.files')

-- A downloaded program is not executable.
---@param b Build
local function prepare_programs(b)
    if not b.params.extract_sources then
        b:run('find . -maxdepth 1 -type f -exec chmod +x {} +')
    end
end

---@param b Build
local function install(b)
    local params = b.params
    if params.install_cmd and params.install_cmds then
        b:fail('give install_cmd or install_cmds, not both')
    elseif not params.install_cmd and not params.install_cmds then
        files.merge(b, b.start_dir, b.installdir)
        return
    end
    local target = params.staged_install and b.builddir .. '/staged' or b.installdir
    b:mkdir(target)
    for _, installer in ipairs(command.list(params.install_cmds or params.install_cmd)) do
        b:run((command.text(b, 'install', { installer }):gsub(b.installdir:gsub('%p', '%%%0'), function()
            return target
        end)))
    end
    files.merge(b, target, b.installdir)
end

---@type Easyblock
return {
    description = "Copies prebuilt files into the installation, or runs the vendor's installer.",
    parameters = {
        extract_sources = { type = 'boolean', default = false, help = 'Unpack the sources first.' },
        install_cmd = { type = 'string', help = 'The installer, instead of copying.' },
        install_cmds = { type = 'strings', help = 'Several installer commands.' },
        staged_install = {
            type = 'boolean',
            default = false,
            help = 'Point the installer at a staging directory, and copy from there.',
        },
        prepend_to_path = {
            type = 'string|strings',
            default = { '' },
            help = 'Directories for PATH. The default is the root.',
        },
        bin_lib_subdirs = files.prebuilt_subdirectories,
    },
    steps = { configure = prepare_programs, install = install },
}
