// Signs and verifies cache entries with Ed25519, through OpenSSL. Keys are PEM files without a
// passphrase.
#pragma once

#include "base/error.h"

// Fails unless the file `key_path` has a private key, or a public key if `is_private` is false. A
// private key must not be world-readable.
[[nodiscard]] bool signature_check_key(const char *key_path, bool is_private, struct error *error);

// Sets `signed_text` to `line`, followed by a line with its signature by the key in the file
// `private_key_path`. Fails if the key cannot be used.
[[nodiscard]] bool signature_append(const char *line, const char *private_key_path,
                                    const char **signed_text, struct error *error);
// Sets `line` to the first line of `signed_text`, and fails unless the second line is its signature
// by one of the keys in the files `key_paths`. `are_private` says which kind of key those files
// have.
[[nodiscard]] bool signature_verify(const struct buffer *signed_text, string_list key_paths,
                                    bool are_private, const char **line, struct error *error);
