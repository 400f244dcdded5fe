// Creating, listing, traversing, copying and removing directories. No function follows a symlink
// below the path that it receives.
#pragma once

#include "base/error.h"

#include <sys/stat.h>

// Creates the directory `path` and its parents. Succeeds if the directory exists.
[[nodiscard]] bool directory_create(const char *path, struct error *error);
// Returns the sorted names in the directory `path`, or an empty list if it cannot be read.
string_list directory_list_names(const char *path);

struct directory_entry {
    const char *name;
    mode_t type; // the S_IFMT bits
};
typedef LIST(struct directory_entry) directory_entry_list;

// Sets `entries` to the sorted entries of the directory `path`. Fails if it cannot be read. Most
// file systems report the types without further system calls.
[[nodiscard]] bool directory_read(const char *path, directory_entry_list *entries,
                                  struct error *error);
// Returns the entries that directory_read() finds in `path`, or an empty list if that fails.
directory_entry_list directory_list_entries(const char *path);

// Returns the sorted paths that match the shell `pattern`. A relative pattern starts at
// `directory`, in which no character is special.
string_list directory_glob(const char *directory, const char *pattern);

// Receives the `path` and lstat() `status` of one file. Returns false, with `error` set, to stop.
typedef bool tree_visitor(const char *path, const struct stat *status, void *context,
                          struct error *error);
// Calls `visit` with `context` for `root` and everything below it, in sorted order. A directory is
// visited before it is read. Fails if `visit` fails or an entry cannot be read.
[[nodiscard]] bool tree_walk(const char *root, tree_visitor *visit, void *context,
                             struct error *error);
// Like tree_walk(), but the status that `visit` receives may contain only the file type. This saves
// a system call for each file.
[[nodiscard]] bool tree_walk_types(const char *root, tree_visitor *visit, void *context,
                                   struct error *error);
// Returns true if `path` has the name that NFS gives to a deleted file that is still open. Such a
// file cannot be removed, and disappears when it is closed.
bool is_nfs_silly_rename(const char *path);
// Returns true if anything other than a directory exists at or below `path`.
bool tree_has_files(const char *path);
// Returns true if the directory `path` has an entry that is neither a directory nor a symlink to
// one.
bool directory_has_file(const char *path);
// Tries to give the owner all permissions on `path`. Returns false if `path` is not a directory.
bool directory_grant_owner_access(const char *path);
// Removes `path` and everything below it, including read-only directories. Succeeds if `path` does
// not exist. On failure it has removed as much as possible.
[[nodiscard]] bool tree_remove(const char *path, struct error *error);
// Calls tree_remove() for each entry of `directory`, and stops at the first failure.
[[nodiscard]] bool directory_remove_contents(const char *directory, struct error *error);
// Copies the file `from` to `to`, or merges the directory `from` into `to`. Symlinks below `from`
// are copied as symlinks.
[[nodiscard]] bool tree_copy(const char *from, const char *to, struct error *error);
