local command = require('lib.command')
local openssl = require('lib.openssl')
local software = require('lib.software')

---@type Easyblock
return {
    description = "OpenSSL, trusting the host's certificates.",
    parent = 'ConfigureMake',
    parameters = {
        ssl_certificates = {
            type = 'string',
            help = "The directory of certificates to trust. The default is the host's.",
        },
        sanity_check_paths = software.sanity_files('bin/openssl include/openssl/ssl.h'),
    },
    steps = {
        configure = function(b)
            command.run(b, 'config', { './config', '--prefix=' .. b:quote(b.installdir), 'threads shared' })
        end,
        after_install = function(b)
            openssl.link_host_certificates(b, b.params.ssl_certificates)
        end,
        after_sanitycheck = openssl.run_smoke_test,
    },
}
