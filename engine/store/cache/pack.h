// Packs an installation into the archive of a binary cache.
#pragma once

#include "base/error.h"
#include "base/json.h"

// Writes the installation in `directory` to `archive_path` as a zstd-compressed tar archive without
// owners. The archive has all subdirectories but the metadata directory, and the files that the
// record's `files` object lists. Fails if a file cannot be read or the archive cannot be written.
[[nodiscard]] bool cache_pack_installation(const char *directory, const json_t *files,
                                           const char *archive_path, struct error *error);
