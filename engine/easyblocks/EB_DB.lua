local software = require('lib.software')

local SMOKE_TEST = [[printf 'key\nvalue\n' | db_load -T -t btree sample.db && db_dump -p sample.db | grep -qx ' value']]

---@type Easyblock
return {
    description = 'Berkeley DB, which is built in its `build_unix`.',
    parent = 'ConfigureMake',
    parameters = {
        configure_cmd = { type = 'string', default = '../dist/configure', help = 'The configure command.' },
        sanity_check_paths = software.sanity_files('bin/db_dump bin/db_load include/db.h lib/libdb.a lib/libdb.so'),
        sanity_check_commands = software.sanity_commands({ SMOKE_TEST }),
    },
    steps = {
        before_configure = function(b)
            b:chdir(b.start_dir .. '/build_unix')
        end,
    },
}
