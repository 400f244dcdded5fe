#include "store/manifest.h"

#include "base/digest.h"
#include "base/directory.h"
#include "base/file.h"
#include "base/map.h"
#include "base/parallel.h"
#include "base/path.h"
#include "base/shared_group.h"
#include "store/store.h"

#include <unistd.h>

// Either amount of work justifies the cost of starting a thread.
constexpr long long FILES_PER_THREAD = 64;
constexpr long long BYTES_PER_THREAD = 1024 * 1024;

struct manifest_entry {
    const char *path;
    const char *name; // the key in the record's `files`
    mode_t type;
    const char *digest;    // set by manifest_create()
    struct error *error;   // set instead of `digest` if the file cannot be read
    enum file_state state; // set by manifest_compare()
};

// The context of a walk through an installation.
struct manifest_scan {
    const char *root;
    LIST(struct manifest_entry) entries;

    // For creating a manifest.
    mode_t umask;
    bool read_only;
    struct disk_usage *usage;

    // For comparing and removing files.
    const struct manifest *manifest;
    string_list directories; // each before its subdirectories
};

struct disk_usage disk_usage_from_record(const json_t *record)
{
    return (struct disk_usage){
        .file_count = json_integer_value(json_object_get(record, "file_count")),
        .byte_count = json_integer_value(json_object_get(record, "bytes")),
    };
}

size_t disk_usage_get_thread_count(struct disk_usage usage)
{
    long long thread_count =
        usage.file_count / FILES_PER_THREAD + usage.byte_count / BYTES_PER_THREAD;
    return thread_count > 0 ? (size_t)thread_count : 0;
}

// Returns `string` as a record stores it, with U+FFFD in place of invalid UTF-8.
static const char *replace_invalid_utf8(const char *string)
{
    size_t length = strlen(string);
    if (utf8_get_valid_length(string, length) == length)
        return string;
    json_auto_t *json = json_from_string(string);
    return str_dup(json_string_value(json));
}

bool manifest_has_file(const json_t *files, const char *relative_path)
{
    return json_object_get(files, replace_invalid_utf8(relative_path));
}

// Adds the file at `path` to the entries of `scan`, unless it is of a kind that no manifest lists.
static void add_entry(struct manifest_scan *scan, const char *path, mode_t type)
{
    const char *relative_path = path + strlen(scan->root);
    if (*relative_path == '/')
        relative_path++;
    if (S_ISDIR(type) || is_nfs_silly_rename(path) ||
        path_is_within(relative_path, RECORD_DIRECTORY))
        return;
    const char *name = replace_invalid_utf8(relative_path);
    PUSH(scan->entries, ((struct manifest_entry){.path = path, .name = name, .type = type}));
}

[[nodiscard]] static bool compute_digest(const char *path, mode_t type, const char **digest,
                                         struct error *error)
{
    if (S_ISREG(type))
        return digest_file("sha256", path, digest, error);
    if (S_ISLNK(type))
        *digest = replace_invalid_utf8(str_format("link:%s", symlink_read(path)));
    else
        *digest = MANIFEST_SPECIAL_FILE;
    return true;
}

const char *manifest_digest_file(const char *path)
{
    struct stat status;
    const char *digest;
    if (lstat(path, &status) != 0 ||
        !compute_digest(path, status.st_mode, &digest, &(struct error){}))
        return nullptr;
    return digest;
}

// A parallel job that sets the digest of the struct manifest_entry at `index` of `entries`.
static void hash_entry(size_t index, void *entries)
{
    struct manifest_entry *entry = (struct manifest_entry *)entries + index;
    struct error error;
    if (compute_digest(entry->path, entry->type, &entry->digest, &error))
        return;
    entry->error = NEW(struct error);
    *entry->error = error;
}

// Gives `path` the shared group and all permissions that `mask` allows. Whoever may read or change
// one file of an installation may then do so to all, whatever modes the package chose.
[[nodiscard]] static bool apply_sharing_policy(const char *path, const struct stat *status,
                                               mode_t mask, struct error *error)
{
    bool is_subdirectory = S_ISDIR(status->st_mode);
    bool is_executable = is_subdirectory || (status->st_mode & 0111);
    mode_t new_mode = (is_executable ? 0777 : 0666) & ~mask;
    // A directory's setgid bit is no reason to change its mode.
    mode_t old_mode = status->st_mode & (is_subdirectory ? 05777 : 07777);
    if (!S_ISLNK(status->st_mode) && new_mode != old_mode && chmod(path, new_mode) != 0) {
        error_set_system(error, "cannot set the mode of %s", path);
        error->status = STATUS_PERMISSIONS;
        return false;
    }
    file_apply_shared_group(path);
    return true;
}

[[nodiscard]] static bool visit_new_file(const char *path, const struct stat *status, void *context,
                                         struct error *error)
{
    struct manifest_scan *scan = context;
    scan->usage->file_count++;
    scan->usage->byte_count += S_ISREG(status->st_mode) ? status->st_size : 0;
    add_entry(scan, path, status->st_mode);
    mode_t write_bits = scan->read_only && S_ISREG(status->st_mode) ? 0222 : 0;
    return apply_sharing_policy(path, status, scan->umask | write_bits, error);
}

bool manifest_create(const char *directory, bool read_only, json_t *files, struct disk_usage *usage,
                     struct error *error)
{
    struct manifest_scan scan = {
        .root = directory, .umask = umask(0), .read_only = read_only, .usage = usage};
    umask(scan.umask);
    if (!tree_walk(directory, visit_new_file, &scan, error))
        return false;
    parallel_for_each(scan.entries.count, disk_usage_get_thread_count(*usage), hash_entry,
                      scan.entries.items);
    EACH (entry, scan.entries) {
        if (entry->error) {
            *error = *entry->error;
            return false;
        }
        json_object_set_new_nocheck(files, entry->name, json_string_nocheck(entry->digest));
    }
    return true;
}

struct manifest manifest_from_record(const json_t *record)
{
    struct tm installation_time = {};
    bool has_time = strptime(json_get_string(record, "installed"), "%FT%TZ", &installation_time);
    return (struct manifest){
        .files = json_object_get(record, "files"),
        .metadata_names = json_object_get(record, "metadata_names"),
        .usage = disk_usage_from_record(record),
        .installation_time = has_time ? timegm(&installation_time) : 0,
    };
}

// Returns whether eb-lite wrote the file `metadata_path`, which is relative to RECORD_DIRECTORY.
static bool is_recorded_metadata(const struct manifest *manifest, const char *metadata_path)
{
    const char *top_name =
        replace_invalid_utf8(str_ndup(metadata_path, strcspn(metadata_path, "/")));
    for (size_t i = 0; i < json_array_size(manifest->metadata_names); i++)
        if (str_equal(top_name, json_string_value(json_array_get(manifest->metadata_names, i))))
            return true;
    return manifest->files && !manifest->metadata_names;
}

// Returns whether the ctime of the regular file `path` shows that it is unchanged since the
// installation. The ctime of an empty file is not trusted.
static bool is_unchanged_by_ctime(const struct manifest *manifest, const char *path)
{
    struct stat status;
    if (!manifest->installation_time || lstat(path, &status) != 0)
        return false;
    return status.st_size && status.st_ctime < manifest->installation_time;
}

enum file_state manifest_get_file_state(const struct manifest *manifest, const char *directory,
                                        const char *relative_path, mode_t type)
{
    if (is_nfs_silly_rename(relative_path))
        return FILE_UNCHANGED;
    if (str_starts_with(relative_path, RECORD_DIRECTORY "/")) {
        const char *metadata_path = relative_path + strlen(RECORD_DIRECTORY "/");
        return is_recorded_metadata(manifest, metadata_path) ? FILE_UNCHANGED : FILE_ADDED;
    }
    const json_t *recorded_digest =
        json_object_get(manifest->files, replace_invalid_utf8(relative_path));
    if (!recorded_digest)
        return FILE_ADDED;
    const char *path = path_join(directory, relative_path);
    if (S_ISREG(type) && is_unchanged_by_ctime(manifest, path))
        return FILE_UNCHANGED;
    const char *digest;
    if (!compute_digest(path, type, &digest, &(struct error){}))
        return FILE_EDITED;
    if (str_equal(digest, json_string_value(recorded_digest)))
        return FILE_UNCHANGED;
    return str_equal(digest, digest_sha256_string("")) ? FILE_EMPTIED : FILE_EDITED;
}

bool is_bytecode_cache(const char *path)
{
    return str_ends_with(path, ".pyc") &&
           str_equal(path_basename(path_dirname(path)), "__pycache__");
}

[[nodiscard]] static bool visit_existing_file(const char *path, const struct stat *status,
                                              void *context, struct error *)
{
    add_entry(context, path, status->st_mode);
    return true;
}

// A parallel job that sets the state of the entry at `index` of the struct manifest_scan `context`.
static void compare_entry(size_t index, void *context)
{
    const struct manifest_scan *scan = context;
    struct manifest_entry *entry = &scan->entries.items[index];
    const char *relative_path = entry->path + strlen(scan->root) + 1;
    struct arena_mark mark = arena_get_mark();
    entry->state = manifest_get_file_state(scan->manifest, scan->root, relative_path, entry->type);
    arena_release(mark);
}

bool manifest_compare(const struct manifest *manifest, const char *directory,
                      struct manifest_differences *differences, struct error *error)
{
    // The installation directory may be a symbolic link to where the files were moved.
    struct manifest_scan scan = {.root = path_realpath(directory), .manifest = manifest};
    if (!scan.root)
        return fail_system(error, "cannot read %s", directory);
    if (!tree_walk_types(scan.root, visit_existing_file, &scan, error))
        return false;
    parallel_for_each(scan.entries.count, disk_usage_get_thread_count(manifest->usage),
                      compare_entry, &scan);
    struct map existing_names = {};
    EACH (entry, scan.entries) {
        map_put(&existing_names, entry->name, entry);
        if (entry->state == FILE_ADDED)
            PUSH(differences->added, entry->name);
        else if (entry->state != FILE_UNCHANGED)
            PUSH(differences->changed, entry->name);
        if (entry->state == FILE_EMPTIED)
            PUSH(differences->emptied, entry->name);
    }
    for (void *iterator = json_object_iter(manifest->files); iterator;
         iterator = json_object_iter_next(manifest->files, iterator)) {
        const char *name = json_object_iter_key(iterator);
        if (!map_get(&existing_names, name))
            PUSH(differences->missing, str_dup(name));
    }
    return true;
}

[[nodiscard]] static bool remove_if_installed(const char *path, const struct stat *status,
                                              void *context, struct error *error)
{
    struct manifest_scan *scan = context;
    if (S_ISDIR(status->st_mode)) {
        PUSH(scan->directories, path);
        (void)directory_grant_owner_access(path);
        return true;
    }
    if (str_equal(path, scan->root) || str_equal(path, store_get_record_path(scan->root)) ||
        is_nfs_silly_rename(path))
        return true;
    const char *relative_path = path + strlen(scan->root) + 1;
    enum file_state state =
        manifest_get_file_state(scan->manifest, scan->root, relative_path, status->st_mode);
    if (state == FILE_ADDED || (state == FILE_EDITED && !is_bytecode_cache(relative_path)))
        return true;
    return tree_remove(path, error);
}

bool manifest_remove_files(const struct manifest *manifest, const char *directory,
                           struct error *error)
{
    if (!path_exists(directory))
        return true;
    struct manifest_scan scan = {.root = directory, .manifest = manifest};
    if (!tree_walk_types(directory, remove_if_installed, &scan, error))
        return false;
    // The record is removed last, so that an interrupted removal can be repeated.
    if (!tree_remove(store_get_record_path(directory), error))
        return false;
    for (size_t i = scan.directories.count; i-- > 0;)
        rmdir(scan.directories.items[i]);
    return true;
}
