#include "source/certificates.h"

#include "base/path.h"

#include <stdlib.h>

// The libraries in the relocatable archive were built on another host, so their default path may
// be wrong for this one.
static const char *const host_bundles[] = {
    "/etc/ssl/certs/ca-certificates.crt",                // Debian and Ubuntu
    "/etc/pki/tls/certs/ca-bundle.crt",                  // RHEL 8 and 9
    "/etc/pki/ca-trust/extracted/pem/tls-ca-bundle.pem", // RHEL 10 and Fedora
    "/etc/ssl/ca-bundle.pem",                            // SLES
};

const char *certificates_get_environment_bundle(void)
{
    const char *bundle = getenv("CURL_CA_BUNDLE");
    if (!str_is_nonempty(bundle))
        bundle = getenv("SSL_CERT_FILE");
    return str_is_nonempty(bundle) ? bundle : nullptr;
}

const char *certificates_find_bundle(void)
{
    const char *bundle = certificates_get_environment_bundle();
    if (bundle)
        return bundle;
    for (size_t i = 0; i < COUNT_OF(host_bundles); i++)
        if (is_file(host_bundles[i]))
            return host_bundles[i];
    return nullptr;
}
