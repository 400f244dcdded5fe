local command = require('lib.command')

---@type Easyblock
return {
    description = '`./waf configure`, `./waf build`, `./waf install`.',
    steps = {
        configure = function(b)
            command.run(b, 'config', { './waf configure', '--prefix=' .. b:quote(b.installdir) })
        end,
        build = function(b)
            command.run(b, 'build', { './waf build -j', tostring(b:jobs()) })
        end,
        install = function(b)
            command.run(b, 'install', { './waf install' })
        end,
    },
}
