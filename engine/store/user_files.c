#include "store/user_files.h"

#include "base/directory.h"
#include "base/file.h"
#include "base/map.h"
#include "base/path.h"
#include "base/sync.h"
#include "store/record.h"

#include <unistd.h>

constexpr size_t MAX_NAMES_SHOWN = 10;

struct carry_over {
    const struct install_paths *paths;
    struct manifest manifest;         // of the old installation
    struct map installed_directories; // the ancestors of the files in `manifest`
    struct map changed_directories;   // the destinations that are still to be synced
    struct preserved_files *preserved;
};

// Returns the first unused path that consists of the saved prefix, a number and `suffix`.
static const char *find_unused_saved_path(const struct install_paths *paths, const char *suffix)
{
    for (int number = 1;; number++) {
        const char *path = str_format("%s%d%s", paths->saved_prefix, number, suffix);
        if (!path_exists(path))
            return path;
    }
}

bool user_files_save_all(const struct install_paths *paths, const char *directory,
                         struct preserved_files *preserved, struct error *error)
{
    const char *destination = find_unused_saved_path(paths, "");
    if (!file_rename(directory, destination, error))
        return false;
    preserved->saved_installation = destination;
    return true;
}

bool user_files_save_modulefile(const struct install_paths *paths, const char *modulefile,
                                struct preserved_files *preserved, struct error *error)
{
    preserved->saved_modulefile = find_unused_saved_path(paths, ".lua");
    return file_copy_new(modulefile, preserved->saved_modulefile, error) &&
           path_sync(preserved->saved_modulefile, error);
}

static bool have_equal_content(const char *path, const char *other_path)
{
    const char *digest = manifest_digest_file(path);
    return !str_equal(digest, MANIFEST_SPECIAL_FILE) &&
           str_equal(digest, manifest_digest_file(other_path));
}

// Creates the directory `path` with the group and the mode of `old_path`, so that a private
// directory stays private. The caller checks whether the directory exists afterwards.
static void recreate_directory(const char *old_path, const char *path)
{
    struct stat old_status;
    if (lstat(old_path, &old_status) != 0 || mkdir(path, S_IRWXU) != 0)
        return;
    if (lchown(path, (uid_t)-1, old_status.st_gid) == 0)
        chmod(path, (old_status.st_mode & 07777) | S_IRWXU);
}

// Creates the missing parents of `relative_path` below `root`, as they are below `old_root`.
// Returns false if one cannot be created, or if its path is taken by a file of another type.
[[nodiscard]] static bool create_parents(const char *old_root, const char *root,
                                         const char *relative_path)
{
    for (const char *slash = strchr(relative_path, '/'); slash; slash = strchr(slash + 1, '/')) {
        const char *relative_parent = str_ndup(relative_path, (size_t)(slash - relative_path));
        const char *parent = path_join(root, relative_parent);
        if (!path_exists(parent))
            recreate_directory(path_join(old_root, relative_parent), parent);
        if (!directory_grant_owner_access(parent))
            return false;
    }
    return true;
}

// Moves `relative_path` from the backup directory to the same path below `destination_root`.
[[nodiscard]] static bool move_entry(struct carry_over *state, const char *relative_path,
                                     const char *destination_root, struct error *error)
{
    const char *source = path_join(state->paths->backup_directory, relative_path);
    const char *destination = path_join(destination_root, relative_path);
    // Renaming a directory rewrites its `..` entry, which needs write permission.
    (void)directory_grant_owner_access(source);
    map_put(&state->changed_directories, path_dirname(destination), destination_root);
    return file_rename(source, destination, error);
}

// Moves `relative_path` to the saved directory, unless the new installation has an equal file.
[[nodiscard]] static bool save_entry(struct carry_over *state, const char *relative_path,
                                     struct error *error)
{
    const struct install_paths *paths = state->paths;
    struct preserved_files *preserved = state->preserved;
    if (have_equal_content(path_join(paths->backup_directory, relative_path),
                           path_join(paths->directory, relative_path)))
        return true;
    if (!preserved->saved_directory)
        preserved->saved_directory = find_unused_saved_path(paths, "");
    if (!directory_create(preserved->saved_directory, error))
        return false;
    if (!create_parents(paths->backup_directory, preserved->saved_directory, relative_path))
        return fail_system(error, "cannot save %s in %s", relative_path,
                           preserved->saved_directory);
    if (!move_entry(state, relative_path, preserved->saved_directory, error))
        return false;
    PUSH(preserved->saved_names, relative_path);
    return true;
}

// Moves `relative_path` into the new installation, or saves it if it conflicts with a new file.
[[nodiscard]] static bool carry_entry(struct carry_over *state, const char *relative_path,
                                      struct error *error)
{
    const struct install_paths *paths = state->paths;
    if (!create_parents(paths->backup_directory, paths->directory, relative_path) ||
        path_exists(path_join(paths->directory, relative_path)))
        return save_entry(state, relative_path, error);
    if (!move_entry(state, relative_path, paths->directory, error))
        return false;
    PUSH(state->preserved->carried_names, relative_path);
    return true;
}

[[nodiscard]] static bool stop_at_first_file(const char *path, const struct stat *status, void *,
                                             struct error *)
{
    return S_ISDIR(status->st_mode) || is_nfs_silly_rename(path);
}

// Returns whether the tree at `root` is known to have no files. Unlike with tree_has_files(), an
// unreadable directory counts as having files.
static bool has_only_directories(const char *root)
{
    return tree_walk_types(root, stop_at_first_file, nullptr, &(struct error){});
}

[[nodiscard]] static bool carry_file(struct carry_over *state, const char *relative_path,
                                     mode_t type, struct error *error)
{
    enum file_state file_state = manifest_get_file_state(
        &state->manifest, state->paths->backup_directory, relative_path, type);
    if (file_state == FILE_ADDED)
        return carry_entry(state, relative_path, error);
    if (file_state == FILE_EDITED && !is_bytecode_cache(relative_path))
        return save_entry(state, relative_path, error);
    return true;
}

[[nodiscard]] static bool carry_directory_contents(struct carry_over *state,
                                                   const char *relative_directory,
                                                   struct error *error);

// A directory without recorded files is renamed as a unit, which keeps its owner, mode and ACLs.
[[nodiscard]] static bool carry_subdirectory(struct carry_over *state, const char *relative_path,
                                             struct error *error)
{
    const char *new_path = path_join(state->paths->directory, relative_path);
    if (map_get(&state->installed_directories, relative_path) ||
        (is_directory(new_path) && !is_symlink(new_path)))
        return carry_directory_contents(state, relative_path, error);
    // A record lists no directories, so an empty one counts as installed.
    if (has_only_directories(path_join(state->paths->backup_directory, relative_path)))
        return true;
    return carry_entry(state, relative_path, error);
}

// `relative_directory` is nullptr for the top directory of the installation.
static bool carry_directory_contents(struct carry_over *state, const char *relative_directory,
                                     struct error *error)
{
    const char *root = state->paths->backup_directory;
    const char *directory = relative_directory ? path_join(root, relative_directory) : root;
    (void)directory_grant_owner_access(directory);
    directory_entry_list entries;
    if (!directory_read(directory, &entries, error))
        return false;
    EACH (entry, entries) {
        const char *relative_path =
            relative_directory ? path_join(relative_directory, entry->name) : entry->name;
        if (S_ISDIR(entry->type)) {
            if (!carry_subdirectory(state, relative_path, error))
                return false;
        } else if (!carry_file(state, relative_path, entry->type, error)) {
            return false;
        }
    }
    return true;
}

// Returns the set of RECORD_DIRECTORY and all ancestors of the files in `manifest`.
static struct map collect_installed_directories(const struct manifest *manifest)
{
    struct map directories = {};
    map_put(&directories, RECORD_DIRECTORY, manifest);
    for (void *iterator = json_object_iter(manifest->files); iterator;
         iterator = json_object_iter_next(manifest->files, iterator)) {
        const char *path = json_object_iter_key(iterator);
        for (const char *slash = strrchr(path, '/'); slash; slash = strrchr(path, '/')) {
            path = str_ndup(path, (size_t)(slash - path));
            if (map_get(&directories, path))
                break;
            map_put(&directories, path, manifest);
        }
    }
    return directories;
}

bool user_files_carry_over(const struct install_paths *paths, bool had_modulefile,
                           struct preserved_files *preserved, struct error *error)
{
    const char *backup_directory = paths->backup_directory;
    if (is_symlink(backup_directory))
        return user_files_save_all(paths, backup_directory, preserved, error);
    if (!path_exists(backup_directory) || has_only_directories(backup_directory))
        return true;
    json_auto_t *record = record_read_full(backup_directory, error);
    bool is_installation =
        had_modulefile || path_exists(path_join(backup_directory, RECORD_DIRECTORY));
    if (!record && is_installation)
        return user_files_save_all(paths, backup_directory, preserved, error);

    struct carry_over state = {
        .paths = paths, .manifest = manifest_from_record(record), .preserved = preserved};
    state.installed_directories = collect_installed_directories(&state.manifest);
    if (!carry_directory_contents(&state, nullptr, error))
        return user_files_save_all(paths, backup_directory, preserved, error);
    EACH (directory, state.changed_directories.entries)
        if (!path_sync(directory->key, error))
            return false;
    return true;
}

struct copy_removal {
    const char *old_directory, *new_directory;
    struct manifest manifest; // of `old_directory`
};

// Returns whether the parents of `relative_path` below `root` exist and are not symbolic links.
static bool has_real_parents(const char *root, const char *relative_path)
{
    return str_equal(path_realpath(path_dirname(path_join(root, relative_path))),
                     path_dirname(path_join(path_realpath(root), relative_path)));
}

// A tree visitor that removes the copy of `path`, if the user added `path` and the copy equals it.
[[nodiscard]] static bool remove_copy(const char *path, const struct stat *status, void *context,
                                      struct error *error)
{
    const struct copy_removal *removal = context;
    if (S_ISDIR(status->st_mode))
        return true;
    const char *relative_path = path + strlen(removal->old_directory) + 1;
    if (manifest_has_file(removal->manifest.files, relative_path) ||
        path_is_within(relative_path, RECORD_DIRECTORY))
        return true;
    const char *copy = path_join(removal->new_directory, relative_path);
    if (!has_real_parents(removal->new_directory, relative_path) || !have_equal_content(path, copy))
        return true;
    if (!tree_remove(copy, error))
        return false;
    // The original directory can be renamed as a unit only if the new installation does not have
    // it.
    const char *parent = path_dirname(copy);
    while (!str_equal(parent, removal->new_directory) && rmdir(parent) == 0)
        parent = path_dirname(parent);
    return true;
}

bool user_files_remove_copies(const char *old_directory, const char *new_directory,
                              struct error *error)
{
    json_auto_t *record = record_read_full(old_directory, &(struct error){});
    if (!record)
        return true;
    struct copy_removal removal = {.old_directory = path_realpath(old_directory),
                                   .new_directory = new_directory,
                                   .manifest = manifest_from_record(record)};
    return tree_walk_types(removal.old_directory, remove_copy, &removal, error);
}

static const char *join_first_names(string_list names)
{
    if (names.count <= MAX_NAMES_SHOWN)
        return string_list_join(names, ", ");
    size_t omitted_count = names.count - MAX_NAMES_SHOWN;
    names.count = MAX_NAMES_SHOWN;
    return str_format("%s and %zu more", string_list_join(names, ", "), omitted_count);
}

string_list user_files_describe(const struct preserved_files *preserved)
{
    string_list messages = {};
    if (preserved->carried_names.count)
        PUSH(messages, str_format("kept the files that eb-lite did not install: %s",
                                  join_first_names(preserved->carried_names)));
    if (preserved->saved_names.count)
        PUSH(messages,
             str_format("moved files that were edited, or that conflict with new ones, to %s: %s",
                        preserved->saved_directory, join_first_names(preserved->saved_names)));
    if (preserved->saved_installation)
        PUSH(messages, str_format("moved the old installation to %s, because eb-lite cannot tell "
                                  "which of its files are yours; delete it when you do not need it",
                                  preserved->saved_installation));
    if (preserved->saved_modulefile)
        PUSH(messages, str_format("saved the modulefile that eb-lite did not write as %s",
                                  preserved->saved_modulefile));
    return messages;
}
