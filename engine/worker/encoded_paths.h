// Finds old paths that a byte-wise search misses: those in wide strings and in compressed data.
#pragma once

#include "worker/prefix_map.h"

// Searches the `length` `bytes`, from the offset `*position` on, for an old path of `mappings` in
// UTF-16 or UTF-32 of either byte order. Returns true if there is one, and sets `*position` to an
// offset within it.
bool encoded_paths_find_wide(prefix_map mappings, const char *bytes, size_t length,
                             size_t *position);

// Searches the `length` `bytes` for the old paths of `mappings` if they are compressed data (gzip,
// bzip2, xz, zstd and so on) or a zip, tar or 7z archive, including nested ones. Returns why the
// file cannot be relocated, as a phrase that follows its name, or nullptr. This function is
// thread-safe.
const char *encoded_paths_check_compressed(prefix_map mappings, const char *bytes, size_t length);
