local make = require('lib.make')
local software = require('lib.software')

---@type Easyblock
return {
    description = 'cURL.',
    parent = 'ConfigureMake',
    parameters = {
        sanity_check_paths = software.sanity_files('bin/curl include/curl/curl.h lib/libcurl.a lib/libcurl.so'),
        sanity_check_commands = software.sanity_commands({
            'echo sample >sample && curl "file://$PWD/sample" | grep -qx sample',
        }),
    },
    steps = {
        configure = function(b) -- by default, it links the host's Brotli
            make.configure(
                b,
                software.filter_options(b, { software.with(b, 'Brotli', 'brotli') or '--without-brotli' })
            )
        end,
    },
    module = function(b)
        return { variables = { CURL_INCLUDES = b.installdir .. '/include' } }
    end,
}
