// The workspace of a build: its private directories, outside the prefix and its file quota.
#pragma once

#include "base/error.h"

struct workspace {
    const char *directory; // contains all the other paths except `temporary`

    // The build can write to these paths.
    const char *build, *home;
    const char *modules;       // the module root for the staged modulefile
    const char *saved_install; // the installed files of a failed or stopped build
    const char *temporary;     // TMPDIR; it is short, because Unix sockets are created there
    const char *fifo;          // for the jobserver's tokens

    const char *snapshot; // the copies of the recipe's auxiliary files
    const char *log, *checkpoint;
};

// The directories PARENT/eb-lite-UID, private to this user, in which workspaces are created.
struct workspace_roots {
    const char *builds;
    const char *temporary;        // equals `builds` unless --tmpdir is given
    string_list fallback_parents; // for a build that is too large for an in-memory file system
};

// Returns the default parents of a root, in order of preference: EBU_WORKDIR, `temporary_path`,
// TMPDIR and /tmp. Those that are unset are omitted.
string_list workspace_list_default_parents(const char *temporary_path);
// Creates `roots` under `build_path` and `temporary_path`. A nullptr `build_path` selects the first
// usable default parent, and a nullptr `temporary_path` the build path. Fails if no root can be
// created, or if it is on a noexec mount or belongs to another user.
[[nodiscard]] bool workspace_choose_roots(const char *build_path, const char *temporary_path,
                                          struct workspace_roots *roots, struct error *error);
// Returns `roots` with the builds under `parent`, which is one of its fallback parents.
struct workspace_roots workspace_rebase_roots(struct workspace_roots roots, const char *parent);
// Returns `roots`, or one of its fallbacks if `roots` is in memory and may be too small for a build
// of `source_bytes` with `job_count` jobs. Files in a tmpfs count against the job's memory limit.
struct workspace_roots workspace_select_roots_for_size(struct workspace_roots roots,
                                                       long long source_bytes, int job_count);
// Returns the number of bytes that can be written in `directory`, also within the memory limit if
// it is in memory, or 0 if that is unknown.
long long workspace_get_free_bytes(const char *directory);
// Returns true if `directory` is on a tmpfs or ramfs.
bool workspace_is_in_memory(const char *directory);

// Returns the paths of the workspace under `roots` that is named after `label` and a digest of
// `install_directory`. An installation always gets the same workspace, so its lock covers both.
struct workspace workspace_get_paths(struct workspace_roots roots, const char *label,
                                     const char *install_directory);
// Returns the most recently modified build log in any workspace that `build_path` and
// `temporary_path` can select, or nullptr.
const char *workspace_find_latest_log(const char *build_path, const char *temporary_path);
// Creates `workspace`, and first deletes any earlier contents. Fails if there is clearly too little
// space to unpack `source_bytes` of sources, or if a directory cannot be created.
[[nodiscard]] bool workspace_create(const struct workspace *workspace, long long source_bytes,
                                    struct error *error);
// Renames `workspace`, so that another build can use its path at once. Returns the new path, which
// the caller deletes; that needs no lock.
const char *workspace_move_to_trash(const struct workspace *workspace);
