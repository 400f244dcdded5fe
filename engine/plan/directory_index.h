// Reads the directories of a search path with few system calls, since each call is a network round
// trip on a shared file system.
#pragma once

#include "base/map.h"

// Receives the entry `name`. `may_be_directory` is false only for a known regular file. Returns
// false to stop the scan.
typedef bool directory_entry_visitor(const char *name, bool may_be_directory, void *context);

// Calls `visit` with `context` for each entry of the open directory `descriptor`, including `.` and
// `..`, in unspecified order. Returns false if reading fails or `visit` stops the scan.
[[nodiscard]] bool directory_scan(int descriptor, directory_entry_visitor *visit, void *context);

// Indexes into `directory_index.directories`, in ascending order.
typedef LIST(size_t) directory_index_list;

// The top-level entries of several directories, which let the planner skip paths that cannot exist.
// The caller sets only `directories`; the first lookup reads them.
struct directory_index {
    string_list directories;
    bool is_built;
    struct map indexes_by_name;     // directory_index_list by lowercase entry name
    directory_index_list unindexed; // too large or unreadable, so they match every lookup
};

// Returns the indexes of the directories of `index` that may contain the relative `path`.
directory_index_list directory_index_lookup(struct directory_index *index, const char *path);
