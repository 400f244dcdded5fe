// Forces files to stable storage, so that they survive a power cut.
#pragma once

#include "base/error.h"

// Syncs the content of the regular file at `path`, or the entries of the directory at `path`.
[[nodiscard]] bool path_sync(const char *path, struct error *error);
// Syncs every regular file and directory at or below `root`. Follows no symbolic link.
[[nodiscard]] bool tree_sync(const char *root, struct error *error);
// Like file_write_text(), but after a power cut `path` has either its old content or all of `text`.
[[nodiscard]] bool file_replace_durably(const char *path, const char *text, struct error *error);
