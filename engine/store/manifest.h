// The manifest of an installation: the list of files in its record, with the SHA-256 of each
// regular file and the target of each symbolic link. Files are named by their paths relative to the
// installation directory.
#pragma once

#include "base/error.h"
#include "base/json.h"

#include <sys/types.h>
#include <time.h>

struct disk_usage {
    long long file_count; // includes directories, as a file quota does
    long long byte_count;
};

// Returns the disk usage that `record` stores, which is zero if `record` is nullptr.
struct disk_usage disk_usage_from_record(const json_t *record);
// Returns how many additional threads are worth starting to process files that amount to `usage`.
size_t disk_usage_get_thread_count(struct disk_usage usage);

// The digest of a file that is neither a regular file nor a symbolic link.
constexpr char MANIFEST_SPECIAL_FILE[] = "special";

// Adds the files in `directory` to the JSON object `files`, and their size to `usage`. Also gives
// them the modes and the group of the sharing policy, without following symbolic links; with
// `read_only`, regular files lose their write permissions. Fails if a file cannot be read, or if
// its mode cannot be set.
[[nodiscard]] bool manifest_create(const char *directory, bool read_only, json_t *files,
                                   struct disk_usage *usage, struct error *error);

// Returns whether the `files` object of a record lists `relative_path`.
bool manifest_has_file(const json_t *files, const char *relative_path);
// Returns the digest that a record would store for the file at `path`, or nullptr if the file
// cannot be read.
const char *manifest_digest_file(const char *path);

// The JSON values are borrowed from the record.
struct manifest {
    json_t *files;
    // The entries of RECORD_DIRECTORY that eb-lite wrote; nullptr stands for all of them.
    const json_t *metadata_names;
    struct disk_usage usage;
    // A non-empty regular file whose ctime is earlier than this counts as unchanged without being
    // hashed. With 0, every file is hashed.
    time_t installation_time;
};

// Returns the manifest in `record`, or an empty one if `record` is nullptr.
struct manifest manifest_from_record(const json_t *record);

enum file_state { FILE_UNCHANGED, FILE_EDITED, FILE_EMPTIED, FILE_ADDED };

// Compares the file `relative_path` in `directory` with `manifest`. `type` is its file type, which
// must not be a directory. A file that cannot be read counts as edited. Thread-safe.
enum file_state manifest_get_file_state(const struct manifest *manifest, const char *directory,
                                        const char *relative_path, mode_t type);
// Returns whether `path` is a file that Python writes as a side effect of an import.
bool is_bytecode_cache(const char *path);

struct manifest_differences {
    string_list changed, missing, added;
    string_list emptied; // a subset of `changed`
};

// Compares the files in `directory` with `manifest`, and appends those that differ to
// `differences`. Fails if a directory cannot be read.
[[nodiscard]] bool manifest_compare(const struct manifest *manifest, const char *directory,
                                    struct manifest_differences *differences, struct error *error);
// Removes the unchanged and emptied files of `manifest` from `directory`, then the record, and then
// the empty directories. Added and edited files stay. Fails if a file cannot be removed.
[[nodiscard]] bool manifest_remove_files(const struct manifest *manifest, const char *directory,
                                         struct error *error);
