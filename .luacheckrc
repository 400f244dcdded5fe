std = 'lua54'
max_line_length = 120

-- A recipe's globals are its parameters and constants, which `eb-lite --check` knows and luacheck does not.
files['**/*.eb'] = { ignore = { '111', '112', '113' } }
files['engine/hooks'] = { read_globals = { 'getenv' } }

stds.lmod = {
    read_globals = {
        'LmodError', 'add_property', 'always_load', 'family', 'help', 'isDir', 'isFile', 'isloaded', 'mode',
        'myFileName', 'myModuleFullName', 'myModuleName', 'myModuleVersion', 'pathJoin', 'prepend_path', 'pushenv',
        'sandbox_registration', 'setenv', 'whatis',
    },
}
files['modules'] = { std = '+lmod' }
files['tests/site/mock'] = { std = '+lmod', read_globals = { 'user_modules' } }
files['engine/module/spider'] = { std = 'max', read_globals = { 'myFileName', 'sandbox_run' } }
files['toolchains'] = { read_globals = { 'ARCH' } }
files['engine/easyblocks'] = { read_globals = { 'ARCH' } }
files['**/*.d.lua'] = { ignore = { '111', '212', '631' } }
files['engine/easyblocks/lib/types.lua'] = { globals = { 'ARCH' } }
