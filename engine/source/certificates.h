// Finds the bundle of CA certificates that downloads over TLS trust.
#pragma once

// Returns the path in CURL_CA_BUNDLE or else SSL_CERT_FILE, or nullptr if neither is set.
const char *certificates_get_environment_bundle(void);
// Returns the bundle that the environment specifies, or else the host's bundle, or else nullptr.
const char *certificates_find_bundle(void);
