local command = require('lib.command')
local extension = require('lib.extension')
local software = require('lib.software')

---@param b Build
local function configure(b)
    local scripts = b:quote(b.installdir .. '/bin')
    command.run(b, 'config', software.filter_options(b, {
        './Configure -de',
        '-Dcc=' .. b:quote(b:getenv('CC') or 'gcc'),
        b:getenv('CFLAGS') and '-Dccflags=' .. b:quote(b:getenv('CFLAGS') or '') or false,
        '-Dinc_version_list=none',
        '-Dprefix=' .. b:quote(b.installdir),
        -- Configure would choose these by what the prefix is called and by what the host has.
        '-Dinstallscript=' .. scripts,
        '-Dscriptdir=' .. scripts,
        '-Dscriptdirexp=' .. scripts,
        '-Dinstallstyle=lib/perl5',
        b.params.use_perl_threads and '-Dusethreads',
    }))
end

---@param b Build
local function test(b)
    local target = not b:is_set('runtest') or b.params.runtest -- as a default, the extensions would inherit it
    if target and target ~= '' then
        local settings = ('LC_ALL=C TEST_JOBS=%d PERL_TEST_HARNESS_ASAP=1'):format(b:jobs())
        command.run(b, 'test', { settings, 'make', target == true and 'test_harness' or target })
    end
end

---@type Easyblock
return {
    description = 'Perl, with the modules in `exts_list`.',
    parent = 'ConfigureMake',
    parameters = extension.merge_tables(extension.parameters({ 'perldoc -lm %(ext_name)s', '' }), {
        use_perl_threads = software.boolean_parameter(true, 'Interpreter threads.'),
        exts_defaultclass = { type = 'string', default = 'PerlModule', help = 'For the extensions.' },
        sanity_check_paths = software.sanity_files('bin/perl bin/perldoc'),
        sanity_check_commands = software.sanity_commands({ "perl -MPOSIX -e 'exit floor(0.5)'" }),
    }),
    steps = { configure = configure, test = test },
}
