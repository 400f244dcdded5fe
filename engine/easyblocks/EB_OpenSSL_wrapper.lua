local openssl = require('lib.openssl')
local software = require('lib.software')

-- Prints the version, the directories of the headers, and the two libraries, as the host's compiler finds them.
local PROBE = [[
headers='#include <openssl/opensslv.h>
#include <openssl/opensslconf.h>
OPENSSL_VERSION_TEXT'
text=$(cc -E -x c - <<<"$headers" 2>/dev/null) || exit 0
echo "version $(tail -1 <<<"$text" | grep -o '[0-9][0-9.]*' | head -1)"
grep -o '"/[^"]*/openssl/[^"]*"' <<<"$text" | tr -d '"' | sed 's|/[^/]*$||; s/^/headers /' | sort -u
for name in ssl crypto; do realpath -e "$(cc -print-file-name=lib$name.so)" | sed 's/^/library /'; done]]

-- Returns the host's OpenSSL if it is of the recipe's series, is new enough and has its development files.
---@param b Build
---@return { version: string, headers: string[], library: string[] }?
local function find_host_openssl(b)
    if not b.params.wrap_system_openssl or b.rehearsal then
        return nil
    end
    local found = { headers = {}, library = {} }
    local output = b:run(PROBE, { capture = true })
    for kind, path in output:gmatch('(%a+) (/[^\n]*)') do
        table.insert(found[kind] or {}, path)
    end
    found.version = output:match('version ([%d.]+)') or ''
    local is_same_series = (found.version .. '.'):sub(1, #b.version + 1) == b.version .. '.'
        and software.is_at_least(found.version, b.params.minimum_openssl_version or '0')
    return is_same_series and #found.library == 2 and found or nil
end

---@param b Build
local function wrap_host(b)
    local host, root = find_host_openssl(b), b.installdir
    if not host then
        return
    end
    b:notice(("wrapping the host's OpenSSL %s"):format(host.version))
    for _, directory in ipairs({ 'bin', 'include/openssl', 'lib/pkgconfig' }) do
        b:mkdir(root .. '/' .. directory)
    end
    for _, directory in ipairs(host.headers) do
        b:run(('ln -sf %s/* %s'):format(b:quote(directory), b:quote(root .. '/include/openssl')))
    end
    for _, path in ipairs(host.library) do
        b:symlink(path, root .. '/lib/' .. path:match('([^/]*%.so)[^/]*$'))
        b:symlink(path, root .. '/lib/' .. path:match('[^/]*$'))
    end
    if b:exists('/usr/bin/openssl') then
        b:symlink('/usr/bin/openssl', root .. '/bin/openssl')
    end
    for name, flags in pairs({ libcrypto = '-lcrypto', libssl = '-lssl', openssl = '-lssl -lcrypto' }) do
        b:write(
            ('%s/lib/pkgconfig/%s.pc'):format(root, name),
            table.concat({
                'prefix=' .. root,
                'libdir=${prefix}/lib',
                'includedir=${prefix}/include',
                'Name: ' .. name,
                "Description: The host's OpenSSL",
                'Version: ' .. host.version,
                'Libs: -L${libdir} ' .. flags,
                'Cflags: -I${includedir}\n',
            }, '\n')
        )
    end
end

---@type Easyblock
return {
    description = "Links to the host's OpenSSL, so that its updates apply, or else builds the component.",
    parent = 'Bundle',
    parameters = {
        wrap_system_openssl = software.boolean_parameter(true, 'False always builds the component.'),
        minimum_openssl_version = { type = 'string', help = "The minimum version of the host's OpenSSL." },
        sanity_check_paths = software.sanity_files('include/openssl/ssl.h'),
    },
    steps = { install = wrap_host, after_sanitycheck = openssl.run_smoke_test },
    needs_components = function(b)
        return b.rehearsal or not b:exists(b.installdir .. '/include/openssl/ssl.h')
    end,
}
