// Helpers for the code that uses libarchive.
#pragma once

#include "base/error.h"

#include <archive.h>
#include <archive_entry.h>

// Frees the reader or writer `*archive`. This is a CLEANUP function.
void archive_cleanup(struct archive **archive);
// Frees `*entry`. This is a CLEANUP function.
void archive_cleanup_entry(struct archive_entry **entry);

// Sets `error` from the last failure of `writer`, and returns false.
[[nodiscard]] bool fail_archive_writer(struct archive *writer, struct error *error);
// Writes the content of the regular file `path` as the data of the current entry of `writer`. Fails
// if `path` cannot be read or is a symbolic link, or if the archive cannot be written.
[[nodiscard]] bool archive_add_file_content(struct archive *writer, const char *path,
                                            struct error *error);
