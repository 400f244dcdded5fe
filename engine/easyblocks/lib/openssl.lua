-- Helpers for the easyblocks that build or wrap OpenSSL.
local software = require('lib.software')

local openssl = {}

-- The locations of CA certificates in Linux distributions: directories, and bundle files.
local DIRECTORIES = { '/etc/ssl/certs', '/etc/pki/tls/certs' }
local BUNDLES = { '/etc/ssl/certs/ca-certificates.crt', '/etc/pki/tls/cert.pem', '/etc/ssl/ca-bundle.pem' }

---@param b Build
---@param paths string[]
---@return string?
local function find_first_existing(b, paths)
    for _, path in ipairs(paths) do
        if b:exists(path) then
            return path
        end
    end
    return nil
end

-- Symlinks make the host's certificate updates apply to the installation.
---@param b Build
---@param certificate_directory? string
function openssl.link_host_certificates(b, certificate_directory)
    if certificate_directory and not b:exists(certificate_directory) then
        b:fail(('ssl_certificates names %s, which does not exist'):format(certificate_directory))
    end
    local targets = certificate_directory and { certs = certificate_directory }
        or { certs = find_first_existing(b, DIRECTORIES), ['cert.pem'] = find_first_existing(b, BUNDLES) }
    b:mkdir(b.installdir .. '/ssl')
    for name, target in pairs(targets) do
        b:remove(b.installdir .. '/ssl/' .. name)
        b:symlink(target, b.installdir .. '/ssl/' .. name)
    end
end

-- Checks that the headers and the libraries have the same version.
---@param b Build
function openssl.run_smoke_test(b)
    software.run_test_program(b, [[
#include <openssl/ssl.h>
int main(void) { return !SSL_CTX_new(TLS_method()) || OpenSSL_version_num() >> 20 != OPENSSL_VERSION_NUMBER >> 20; }]],
        'cc -x c', '-lssl -lcrypto')
end

return openssl
