// Cryptographic digests in lower-case hexadecimal, through OpenSSL.
#pragma once

#include "base/error.h"

// Sets `digest` to the digest of the file at `path`. `algorithm` is OpenSSL's name, such as
// "sha256". Fails if the file cannot be read or OpenSSL does not provide the algorithm.
[[nodiscard]] bool digest_file(const char *algorithm, const char *path, const char **digest,
                               struct error *error);
// Returns the SHA-256 digest of `length` `bytes`. Exits with STATUS_HOST if OpenSSL does not
// provide SHA-256.
const char *digest_sha256_bytes(const char *bytes, size_t length);
// Returns digest_sha256_bytes() for the string `text`.
const char *digest_sha256_string(const char *text);
// Loads OpenSSL, which the first digest would otherwise do. A process that calls this before it
// forks saves that time in each child.
void digest_load_library(void);
