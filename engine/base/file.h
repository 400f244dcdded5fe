// Reading, writing and copying whole files. New files belong to the shared group.
#pragma once

#include "base/error.h"

#include <sys/types.h>

// Appends the file at `path` to `content`. Fails if it cannot be read or exceeds `limit` bytes.
[[nodiscard]] bool file_read(const char *path, size_t limit, struct buffer *content,
                             struct error *error);
// Returns up to `length` bytes of the file at `path`, from `offset`. The result is NUL-terminated,
// and empty if the file cannot be read.
struct buffer file_read_range(const char *path, off_t offset, size_t length);
// Sets `text` to the content of the file at `path`, without a byte-order mark and with CRLF and CR
// converted to LF. Fails like file_read() with `limit`, and if the file is not UTF-8.
[[nodiscard]] bool file_read_text(const char *path, size_t limit, const char **text,
                                  struct error *error);
// Atomically replaces any file or symlink at `path` with a file of `length` `bytes`, created with
// `mode`. Creates the parent directories.
[[nodiscard]] bool file_write(const char *path, const char *bytes, size_t length, mode_t mode,
                              struct error *error);
// Calls file_write() for `path` with the string `text` and mode 0666.
[[nodiscard]] bool file_write_text(const char *path, const char *text, struct error *error);
// Atomically replaces `to` with a copy of `from` that has the same modification time and is
// executable if `from` is. Follows a symlink at `from`, but not at `to`. Creates the parent
// directories.
[[nodiscard]] bool file_copy(const char *from, const char *to, struct error *error);
// Like file_copy() with fewer system calls. `to` must not exist, and its parent directory must.
[[nodiscard]] bool file_copy_new(const char *from, const char *to, struct error *error);
// Renames `from` to `to`.
[[nodiscard]] bool file_rename(const char *from, const char *to, struct error *error);
// Replaces any file or symlink at `path` with a symlink to `target`. Creates the parent
// directories.
[[nodiscard]] bool symlink_create(const char *target, const char *path, struct error *error);
// Returns the target of the symlink at `path`, or nullptr if it cannot be read.
const char *symlink_read(const char *path);

// Returns a random file name suffix, which is unique across processes and nodes.
const char *make_unique_suffix(void);
// Returns a unique temporary path in the directory of `path`. Lmod ignores files with such names.
const char *file_make_temporary_path(const char *path);
