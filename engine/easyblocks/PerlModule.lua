local command = require('lib.command')
local extension = require('lib.extension')
local perl = require('lib.perl')

---@param b Build
---@return boolean
local function uses_make(b)
    return b:exists('Makefile.PL') or not b:exists('Build.PL')
end

---@param b Build
local function configure(b)
    -- As an extension, it may have inherited ConfigureMake's default.
    local option = b:is_set('prefix_opt') and b.params.prefix_opt:gsub('=$', '')
    local prefix = b:quote(b.installdir)
    if not uses_make(b) then
        command.run(b, 'config', { 'perl Build.PL', option or '--prefix', prefix })
    elseif b:exists('Makefile.PL') or b.params.preconfigopts ~= '' then
        command.run(b, 'config', { 'perl Makefile.PL', (option or 'PREFIX') .. '=' .. prefix })
    else
        b:fail(b.start_dir .. ' has neither Makefile.PL nor Build.PL', 'start_dir says where they are')
    end
end

---@param b Build
local function build(b)
    command.run(b, 'build', { uses_make(b) and 'make' or 'perl Build build' })
end

---@param b Build
local function test(b)
    local target = b.params.runtest
    -- EasyBuild leaves the extensions of other easyblocks untested, so their tests may never have passed.
    local is_untested_extension = b.lenient
        and b.role == 'extension'
        and not perl.is_main_easyblock
        and not b:is_set('runtest')
    if target and target ~= '' and not is_untested_extension then
        command.run(b, 'test', { uses_make(b) and 'make' or 'perl Build', target == true and 'test' or target })
    end
end

---@param b Build
local function install(b)
    perl.replace_module(b, function()
        command.run(b, 'install', { uses_make(b) and 'make install' or 'perl Build install' })
    end)
end

---@type Easyblock
return {
    description = '`Makefile.PL` or `Build.PL`, with the tests; then Perl must find the module.',
    parameters = perl.parameters('perldoc -lm %(ext_name)s'),
    steps = {
        after_prepare = perl.prepare,
        configure = configure,
        build = build,
        test = test,
        install = install,
        after_sanitycheck = extension.check,
    },
    is_installed = extension.is_loadable,
    installed_version = perl.get_installed_version,
    module = function(b)
        if b.lenient and b.role == 'extension' then
            return {} -- a stock recipe has said where they are, in modextrapaths
        end
        local library, compiled = perl.get_directories(b)
        return { paths = { PERL5LIB = { '', compiled, library } } }
    end,
}
