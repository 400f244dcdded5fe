#include "store/cache/push.h"

#include "base/digest.h"
#include "base/directory.h"
#include "base/file.h"
#include "base/path.h"
#include "store/cache/pack.h"
#include "store/cache/signature.h"
#include "store/record.h"

#include <unistd.h>

// Returns whether `cache_directory` has an entry for the module and key of `expected` that is
// signed with `private_key` and has an intact archive. The caller replaces any other entry.
static bool has_valid_entry(const char *cache_directory, const struct cache_entry *expected,
                            const char *private_key)
{
    const char *path = cache_entry_get_path(cache_directory, expected->module, expected->key);
    struct error ignored_error;
    struct buffer content = {};
    if (!file_read(path, MAX_CACHE_ENTRY_BYTES, &content, &ignored_error))
        return false;
    const char *json_line;
    if (!signature_verify(&content, STRING_LIST(private_key), true, &json_line, &ignored_error))
        return false;
    struct cache_entry entry;
    if (!cache_entry_parse(json_line, &entry, &ignored_error) ||
        !str_equal(entry.key, expected->key))
        return false;
    const char *archive_path = cache_entry_get_archive_path(cache_directory, &entry);
    const char *sha256;
    return digest_file("sha256", archive_path, &sha256, &ignored_error) &&
           str_equal(sha256, entry.sha256);
}

// Returns the entry for `record`, without the digest and the size of the archive.
static struct cache_entry make_entry(const json_t *record)
{
    struct cache_entry entry = {.module = json_get_string(record, "module"),
                                .key = json_get_string(record, "key"),
                                .prefix_map = json_get_string_list(record, "places"),
                                .loaded_modules = json_get_string(record, "loaded")};
    string_list libraries = json_get_string_list(record, "host_libraries");
    EACH (path, libraries) {
        const char *real_path = path_realpath(*path);
        kv_list_add(&entry.host_libraries, *path, path_basename(real_path ? real_path : *path));
    }
    return entry;
}

// A signature certifies the result of the build, so every file must still match `record`.
[[nodiscard]] static bool check_unchanged(const char *install_directory, const json_t *record,
                                          struct error *error)
{
    json_auto_t *current_record = record_read_full(install_directory, error);
    if (!current_record)
        return false;
    if (!json_equal(json_object_get(current_record, "files"), json_object_get(record, "files")))
        return fail(error, STATUS_GENERAL, "%s was rebuilt during the push", install_directory);
    struct manifest manifest = manifest_from_record(current_record);
    manifest.installation_time = 0; // so that every file is hashed
    struct manifest_differences differences = {};
    if (!manifest_compare(&manifest, install_directory, &differences, error))
        return false;
    string_list_add_all(&differences.changed, differences.missing);
    if (!differences.changed.count)
        return true;
    error_set(error, STATUS_GENERAL, "%s has changed since it was installed",
              differences.changed.items[0]);
    return fail_with_hint(error, "--verify lists the changes, and --rebuild undoes them");
}

// Packs the installation into `archive_path`, and sets the digest and the size in `entry`.
[[nodiscard]] static bool write_archive(const char *install_directory, const json_t *record,
                                        const char *archive_path, struct cache_entry *entry,
                                        struct error *error)
{
    const json_t *files = json_object_get(record, "files");
    if (!cache_pack_installation(install_directory, files, archive_path, error))
        return false;
    // The check follows the packing, so that it also detects a change during the packing.
    if (!check_unchanged(install_directory, record, error))
        return false;
    if (!digest_file("sha256", archive_path, &entry->sha256, error))
        return false;
    struct stat status;
    if (stat(archive_path, &status) != 0)
        return fail_system(error, "cannot read %s", archive_path);
    entry->byte_count = status.st_size;
    return true;
}

// Writes the archive of `entry` under a temporary name, and renames it when it is complete.
[[nodiscard]] static bool add_archive(const char *install_directory, const json_t *record,
                                      const char *cache_directory, struct cache_entry *entry,
                                      struct error *error)
{
    const char *module_directory =
        path_dirname(cache_entry_get_path(cache_directory, entry->module, entry->key));
    if (!directory_create(module_directory, error))
        return false;
    const char *partial_path = str_format("%s/.part-%s", module_directory, make_unique_suffix());
    bool succeeded =
        write_archive(install_directory, record, partial_path, entry, error) &&
        file_rename(partial_path, cache_entry_get_archive_path(cache_directory, entry), error);
    unlink(partial_path);
    return succeeded;
}

static const char *explain_missing_key(const json_t *record)
{
    if (json_is_true(json_object_get(record, "network")))
        return "its build used the network";
    if (json_is_true(json_object_get(record, "resumed")))
        return "its build was resumed; use --rebuild to build it from scratch";
    const char *recorded_reason = json_get_string(record, "no_key_reason");
    if (*recorded_reason)
        return recorded_reason;
    return "not all of its build inputs are recorded; a --rebuild of the module and its "
           "dependencies may fix that";
}

bool cache_add_installation(const char *install_directory, const char *cache_directory,
                            const char *private_key, struct cache_push_result *result,
                            struct error *error)
{
    json_auto_t *record = record_read_full(install_directory, error);
    if (!record)
        return false;
    *result = (struct cache_push_result){};
    struct cache_entry entry = make_entry(record);
    if (!*entry.key || !json_object_get(record, "dependency_identities")) {
        result->skip_reason = explain_missing_key(record);
        return true;
    }
    if (has_valid_entry(cache_directory, &entry, private_key))
        return true;
    if (*json_get_string(record, "compiled_paths")) {
        result->skip_reason =
            "its files were relocated from another prefix; push the module from that prefix";
        return true;
    }
    if (!add_archive(install_directory, record, cache_directory, &entry, error))
        return false;
    const char *signed_text;
    if (!signature_append(cache_entry_serialize(&entry), private_key, &signed_text, error))
        return false;
    result->byte_count = entry.byte_count;
    const char *entry_path = cache_entry_get_path(cache_directory, entry.module, entry.key);
    return file_write_text(entry_path, signed_text, error);
}
