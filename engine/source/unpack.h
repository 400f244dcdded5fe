// Unpacks untrusted archives with libarchive.
#pragma once

#include "base/error.h"

// The `filename` for the archive of an installation, from which macOS metadata is not omitted.
constexpr char INSTALLATION_ARCHIVE_NAME[] = "an installation";

// Unpacks the archive at `path` into the existing `directory`, and writes nothing outside it.
// `filename` is the archive's name in the recipe. Sets `top_directory` to the archive's only
// top-level directory, or else to `directory`. Fails if the archive is damaged, has an unsafe
// entry, or exceeds the limits on its size and its number of entries.
[[nodiscard]] bool archive_unpack(const char *path, const char *filename, const char *directory,
                                  const char **top_directory, struct error *error);
// Reads the archive at `path` to its end, and fails if it is damaged or exceeds the limits of
// archive_unpack(). `filename` is the archive's name in the recipe.
[[nodiscard]] bool archive_check_integrity(const char *path, const char *filename,
                                           struct error *error);
