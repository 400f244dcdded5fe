local make = require('lib.make')

---@type Easyblock
return {
    description = '`./configure`, `make`, `make install`.',
    parameters = {
        configure_cmd = { type = 'string', default = './configure', help = 'The configure command.' },
        configure_cmd_prefix = { type = 'string', default = '', help = 'A prefix for `configure_cmd`.' },
        prefix_opt = { type = 'string', default = '--prefix=', help = 'Goes before the install directory.' },
        configure_without_installdir = { type = 'boolean', default = false, help = 'Pass no prefix option.' },
        build_type = { type = 'string|boolean', help = "For configure's `--build`. By default configure detects it." },
        host_type = { type = 'string|boolean', help = 'The value for `--host`.' },
        tar_config_opts = { type = 'boolean', default = false, help = 'Keep configure from testing tar.' },
        build_cmd = { type = 'string', default = 'make', help = 'The build command.' },
        build_cmd_targets = { type = 'string|strings', default = '', help = 'The targets to build, in order.' },
        test_cmd = { type = 'string', help = 'The test command, instead of `make`.' },
        install_cmd = { type = 'string', default = 'make install', help = 'The install command.' },
    },
    steps = { configure = make.configure, build = make.build, test = make.test, install = make.install },
}
