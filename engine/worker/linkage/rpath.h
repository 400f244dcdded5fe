// RPATH and RUNPATH entries: their tokens, and which of them are unsafe.
#pragma once

#include "base/error.h"
#include "base/map.h"

// Returns the colon-separated entries of `search_path`, which may be nullptr. Unlike str_split(),
// this function keeps empty entries.
string_list rpath_split(const char *search_path);

// Returns `entry` with each dynamic string token $`name` or ${`name`} replaced by `value`.
const char *rpath_expand_token(const char *entry, const char *name, const char *value);

// The state of rpath_check_entry(). The creator sets `build_directories`.
struct rpath_checker {
    string_list build_directories; // canonical
    struct map results;            // by expanded entry: why it is unsafe, or ""
};

// Returns "empty", "relative" or "in the build directory" if `entry` of the ELF file at the
// absolute `file_path` is unsafe, and nullptr otherwise. `checker` caches the result.
const char *rpath_check_entry(struct rpath_checker *checker, const char *file_path,
                              const char *entry);

// Adds a line such as "bin/app: RPATH entry 'lib' is relative" to `descriptions` for each unsafe
// entry in the installation at the absolute path `directory`. `build_root` may be nullptr, and need
// not exist. Fails if `directory` cannot be read. This function is thread-safe.
[[nodiscard]] bool rpath_list_unsafe_entries(const char *directory, const char *build_root,
                                             string_list *descriptions, struct error *error);
