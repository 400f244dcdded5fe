// Verifies that a file is the source that a recipe specifies.
#pragma once

#include "recipe/checksum.h"

struct expected_file {
    const char *filename;            // in the recipe; it determines the archive format
    const struct checksum *checksum; // may be nullptr
    const char *pins_path;           // set only if `checksum` comes from that pins file
    bool is_user_supplied;           // such a file is verified only against `checksum`
};

// Makes `expected` require the digest `sha256`, which was read from the pins file `pins_path`.
void expected_file_set_pin(struct expected_file *expected, const char *sha256,
                           const char *pins_path);
// Sets `sha256` to the digest of the file at `path`, and fails unless the file matches `expected`.
// Without a strong checksum, a downloaded file must not be empty, a web page or a damaged archive.
[[nodiscard]] bool verify_file(const char *path, const struct expected_file *expected,
                               const char **sha256, struct error *error);
// Fails if the file at `path` is empty, or if it is a web page although `filename` is not the name
// of one.
[[nodiscard]] bool verify_file_content(const char *path, const char *filename, struct error *error);
