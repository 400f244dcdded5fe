local software = require('lib.software')

---@type Easyblock
return {
    description = 'flex, with a `lex` symlink.',
    parent = 'ConfigureMake',
    parameters = {
        sanity_check_paths = software.sanity_files('bin/flex bin/lex bin/lex++ include/FlexLexer.h lib/libfl.a'),
        sanity_check_commands = software.sanity_commands({ [[printf '%%%%\n. ECHO;\n' | lex -t | grep -q yylex]] }),
    },
    steps = {
        after_prepare = software.use_older_standards,
        after_install = function(b)
            software.link(b, 'bin', { lex = 'flex', ['lex++'] = 'flex++' })
        end,
    },
}
