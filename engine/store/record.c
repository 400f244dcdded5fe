#include "store/record.h"

#include "base/descriptor.h"
#include "base/digest.h"
#include "base/directory.h"
#include "base/file.h"
#include "base/json.h"
#include "base/path.h"
#include "base/sync.h"
#include "base/version.h"
#include "recipe/auxiliary_files.h"
#include "recipe/hash.h"
#include "recipe/passwords.h"
#include "recipe/site_config.h"

#include <fcntl.h>
#include <time.h>
#include <unistd.h>

constexpr int RECORD_FORMAT = 1;
// The summary of a record is all that precedes `files`, which is the last key.
constexpr size_t INITIAL_SUMMARY_BYTES = 8 * 1024;
constexpr size_t MAX_SUMMARY_BYTES = 512 * 1024;
// How `files` starts and ends in the output of format_record(). Neither sequence can occur inside a
// JSON string, which has no line breaks.
constexpr char FILES_START[] = "\n \"files\": {\n";
constexpr char FILES_END[] = "\"\n }\n}\n";

#define LOG_NAME "build.log"

// Copies the patches that were found outside the recipe's directory into `directory`.
[[nodiscard]] static bool copy_external_patches(const struct installation_record *record,
                                                const char *directory, struct error *error)
{
    for (size_t i = 0; i < record->source_paths.count; i++) {
        const struct source *source = &record->recipe->sources.items[i];
        if (!source->is_patch || path_escapes(source->filename) ||
            recipe_find_sibling(record->recipe, source->filename))
            continue;
        const char *destination = path_join(directory, source->filename);
        if (!file_copy(record->source_paths.items[i], destination, error))
            return false;
    }
    return true;
}

// Writes the recipe and its auxiliary files into `directory`. Each base recipe goes into the
// extends/ subdirectory of the recipe that extends it, where the `extends` parameter looks first.
[[nodiscard]] static bool write_recipe(const struct installation_record *record,
                                       const char *directory, struct error *error)
{
    const struct recipe *recipe = record->recipe;
    const char *base_directory = path_join(directory, "extends");
    const char *path = str_format("%s/%s-%s.eb", directory, recipe->name, recipe->full_version);
    EACH (file, recipe->files) {
        if (file != recipe->files.items) {
            path = path_join(base_directory, path_basename(file->path));
            base_directory = path_join(base_directory, "extends");
        }
        // The user may have installed from the archived file, and it may have the only copy of a
        // password, so it must not be replaced by a redacted copy.
        bool is_original = str_equal(path_realpath(path), path_realpath(file->path));
        if (!is_original && !file_write_text(path, recipe_redact_text(recipe, file->text), error))
            return false;
    }
    return recipe_copy_auxiliary_files(recipe, directory, error) &&
           copy_external_patches(record, directory, error);
}

bool record_archive_recipe(const struct installation_record *record, const struct store *store,
                           struct error *error)
{
    const char *directory = path_join(store->repository_directory, record->recipe->name);
    return write_recipe(record, directory, error);
}

string_list record_get_site_inputs(const struct site_config *site)
{
    string_list inputs = STRING_LIST(site->optarch);
    string_list_add_all(&inputs, STRING_LIST(site->cuda_capabilities));
    string_list_add_all(&inputs, kv_list_get_all(site->hooks, "text"));
    string_list_add_all(&inputs, site->hook_variables);
    EACH (definition, site->definitions) {
        const char *digest = "gone"; // stays if the file was removed after it was loaded
        (void)digest_file("sha256", kv_get_value(*definition), &digest, &(struct error){});
        PUSH(inputs, digest);
    }
    return inputs;
}

static const char *compute_input_hash(const struct installation_record *record,
                                      const char *recipe_hash)
{
    string_list inputs = STRING_LIST(recipe_hash);
    string_list_add_all(&inputs, recipe_options_get_changed(record->recipe->options));
    string_list_add_all(&inputs, record_get_site_inputs(record->recipe->site));
    string_list_add_all(&inputs, record->source_digests);
    string_list_add_all(&inputs, record->dependencies);
    string_list_add_all(&inputs, record->build_dependencies);
    return digest_sha256_string(string_list_join(inputs, "\n"));
}

// `dependencies` and `files` are the values of those keys in a record.
static const char *compute_identity(json_t *dependencies, json_t *files)
{
    json_t *inputs = json_pack("[O? O?]", dependencies, files);
    return digest_sha256_string(json_serialize(inputs, JSON_COMPACT | JSON_SORT_KEYS));
}

static const char *format_current_time(void)
{
    char timestamp[32];
    time_t now = time(nullptr);
    strftime(timestamp, sizeof timestamp, "%FT%TZ", gmtime(&now));
    return str_dup(timestamp);
}

// Returns the names of the environment variables that `recipe` has read. Their values may be
// secrets, so they enter only the hashes.
static string_list list_environment_names(const struct recipe *recipe)
{
    string_list names = {};
    EACH (input, recipe->environment_inputs)
        PUSH(names, kv_get_key(*input));
    return names;
}

static json_t *make_sources_json(const struct installation_record *record)
{
    json_t *sources = json_array();
    for (size_t i = 0; i < record->source_digests.count; i++) {
        json_t *filename = json_from_string(record->recipe->sources.items[i].filename);
        json_array_append_new(sources, json_pack("{so ss}", "filename", filename, "sha256",
                                                 record->source_digests.items[i]));
    }
    return sources;
}

static void put_string(json_t *object, const char *key, const char *value)
{
    json_put(object, key, json_from_string(value));
}

static void put_string_list(json_t *object, const char *key, string_list values)
{
    json_put(object, key, json_from_string_list(values));
}

// Returns the keys of record.json up to `bytes`, in their stored order.
static json_t *make_record_json(const struct installation_record *record, const char *recipe_hash,
                                struct disk_usage usage)
{
    const struct recipe *recipe = record->recipe;
    json_t *json =
        json_pack("{si ss ss ss s{ss ss}}", "format", RECORD_FORMAT, "module", record->module,
                  "name", recipe->name, "version", recipe->version, "toolchain", "name",
                  recipe->toolchain.name, "version", recipe->toolchain.version);
    put_string(json, "engine", EB_LITE_VERSION);
    put_string(json, "installed", format_current_time());
    json_put(json, "requested", json_boolean(record->requested));
    put_string(json, "recipe", recipe->path);
    put_string(json, "variant", record->variant);
    put_string_list(json, "options", recipe_options_get_changed(recipe->options));
    put_string(json, "optarch", recipe->site->optarch);
    put_string_list(json, "environment", list_environment_names(recipe));
    put_string(json, "recipe_hash", recipe_hash);
    put_string(json, "input_hash", compute_input_hash(record, recipe_hash));
    put_string_list(json, "dependencies", record->dependencies);
    put_string_list(json, "build_dependencies", record->build_dependencies);
    put_string_list(json, "dependency_identities", record->dependency_identities);
    put_string_list(json, "build_dependency_identities", record->build_dependency_identities);
    put_string(json, "modulefile_sha256", digest_sha256_string(record->modulefile_text));
    json_put(json, "sources", make_sources_json(record));
    put_string(json, "sandbox", record->sandbox);
    json_put(json, "network", json_boolean(value_is_true(recipe_get_value(recipe, "network"))));
    put_string_list(json, "host_libraries", record->host_libraries);
    put_string_list(json, "dependency_libraries", record->dependency_libraries);
    put_string(json, "key", record->cache_key);
    put_string_list(json, "places", record->prefix_map);
    put_string(json, "loaded", record->loaded_modules);
    put_string(json, "restored_from", record->restored_from);
    json_put(json, "resumed", json_boolean(record->resumed));
    put_string(json, "no_key_reason", record->no_key_reason);
    put_string(json, "compiled_paths", record->compiled_paths);
    json_put(json, "file_count", json_integer(usage.file_count));
    json_put(json, "bytes", json_integer(usage.byte_count));
    return json;
}

// Returns the content of record.json, and releases the reference to `json`.
static const char *format_record(json_t *json)
{
    return str_format("%s\n", json_serialize(json, JSON_INDENT(1)));
}

// Removes the metadata directory of the installation in `directory`, except the extension list.
// The build may have left a symbolic link there, which must not redirect eb-lite's writes.
[[nodiscard]] static bool reset_metadata_directory(const char *directory, struct error *error)
{
    const char *metadata_directory = path_join(directory, RECORD_DIRECTORY);
    const char *list_path = path_join(directory, RECORD_EXTENSION_LIST);
    bool has_list = !is_symlink(metadata_directory) && !is_symlink(list_path) && is_file(list_path);
    struct buffer extension_list = {};
    if (has_list && !file_read(list_path, NO_SIZE_LIMIT, &extension_list, error))
        return false;
    if (!tree_remove(metadata_directory, error))
        return false;
    if (!extension_list.length)
        return true;
    return file_write_text(list_path, extension_list.bytes, error);
}

// Writes all metadata of the installation in `directory` but record.json.
[[nodiscard]] static bool write_metadata(const struct installation_record *record,
                                         const char *directory, struct error *error)
{
    const char *metadata_directory = path_join(directory, RECORD_DIRECTORY);
    if (!reset_metadata_directory(directory, error))
        return false;
    if (!write_recipe(record, metadata_directory, error))
        return false;
    if (!file_copy(record->log_path, path_join(metadata_directory, LOG_NAME), error))
        return false;
    if (!record->devel_name)
        return true;
    return file_write_text(path_join(directory, record->devel_name), record->devel_text, error);
}

bool record_write(const struct installation_record *record, const char *directory,
                  struct disk_usage *usage, struct error *error)
{
    *usage = (struct disk_usage){.file_count = 1}; // record.json, which the scan does not see
    const char *recipe_hash, *hash_without_patches;
    if (!recipe_compute_hash(record->recipe, &recipe_hash, error) ||
        !recipe_compute_hash_without_patches(record->recipe, &hash_without_patches, error))
        return false;
    if (!write_metadata(record, directory, error))
        return false;
    json_auto_t *files = json_object();
    if (!manifest_create(directory, record->read_only, files, usage, error))
        return false;

    const char *record_path = store_get_record_path(directory);
    string_list metadata_names = directory_list_names(path_join(directory, RECORD_DIRECTORY));
    PUSH(metadata_names, path_basename(record_path));
    json_t *json = make_record_json(record, recipe_hash, *usage);
    put_string(json, "recipe_hash_without_patches", hash_without_patches);
    put_string_list(json, "metadata_names", metadata_names);
    put_string(json, "identity", compute_identity(json_object_get(json, "dependencies"), files));
    json_put(json, "files", json_incref(files));
    return file_write_text(record_path, format_record(json), error);
}

bool record_is_expected(const char *directory)
{
    return is_file(store_get_record_path(directory)) ||
           is_file(path_join(directory, RECORD_DIRECTORY "/" LOG_NAME));
}

static json_int_t get_record_format(const json_t *json)
{
    return json_integer_value(json_object_get(json, "format"));
}

static bool is_valid_record(const json_t *json)
{
    return get_record_format(json) == RECORD_FORMAT &&
           json_is_object(json_object_get(json, "files"));
}

json_t *record_read_full(const char *directory, struct error *error)
{
    const char *path = store_get_record_path(directory);
    json_error_t json_error;
    json_auto_t *json = json_load_file(path, 0, &json_error);
    if (is_valid_record(json))
        return json_incref(json);
    const char *reason = "the file is not a valid record";
    if (!json)
        reason = json_error.text;
    else if (get_record_format(json) > RECORD_FORMAT)
        reason = "a later version of eb-lite wrote the record";
    error_set(error, STATUS_GENERAL, "cannot read %s: %s", path, reason);
    error_set_hint(error, "--rebuild writes a new record");
    return nullptr;
}

// Returns whether the file `descriptor` of `file_size` bytes ends with FILES_END.
static bool has_files_end(int descriptor, off_t file_size)
{
    char last_bytes[sizeof FILES_END] = "";
    size_t length = strlen(FILES_END);
    return pread(descriptor, last_bytes, length, file_size - (off_t)length) > 0 &&
           str_equal(last_bytes, FILES_END);
}

// Parses the record in the file `descriptor` up to FILES_START, or all of a small record without
// that sequence. Returns nullptr if the record is truncated, or is large and has another layout.
static json_t *parse_summary(int descriptor)
{
    off_t file_size = lseek(descriptor, 0, SEEK_END);
    for (size_t capacity = INITIAL_SUMMARY_BYTES; capacity <= MAX_SUMMARY_BYTES; capacity *= 8) {
        char *content = arena_allocate(capacity + 1);
        ssize_t length = pread(descriptor, content, capacity, 0);
        if (length < 0)
            return nullptr;
        bool is_entire_file = length == file_size;
        char *files = strstr(content, FILES_START);
        if (!files && is_entire_file)
            return json_loadb(content, (size_t)length, 0, nullptr);
        if (!files)
            continue;
        bool is_complete =
            is_entire_file ? str_ends_with(files, FILES_END) : has_files_end(descriptor, file_size);
        if (!is_complete)
            return nullptr;
        files[strlen(FILES_START) - 1] = '\0';
        return json_loads(str_format("%s}}", content), 0, nullptr);
    }
    return nullptr;
}

// A tool that has rewritten the record may have moved some of these keys after `files`.
static bool has_summary_keys(const json_t *summary)
{
    static const char *const keys[] = {"installed",    "requested",
                                       "recipe",       "variant",
                                       "options",      "recipe_hash",
                                       "dependencies", "build_dependencies",
                                       "sandbox",      "dependency_libraries",
                                       "file_count",   "bytes"};
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        if (!json_object_get(summary, keys[i]))
            return false;
    return true;
}

json_t *record_read_summary(const char *directory, struct error *error)
{
    struct arena_mark mark = arena_get_mark();
    AUTO_CLOSE int descriptor = open(store_get_record_path(directory), O_RDONLY | O_CLOEXEC);
    json_auto_t *summary = descriptor >= 0 ? parse_summary(descriptor) : nullptr;
    arena_release(mark);
    if (is_valid_record(summary) && has_summary_keys(summary))
        return json_incref(summary);
    return record_read_full(directory, error);
}

const char *record_read_identity(const char *directory)
{
    json_auto_t *summary = record_read_summary(directory, &(struct error){});
    if (!summary)
        return nullptr;
    const char *stored_identity = json_get_string(summary, "identity");
    if (*stored_identity)
        return stored_identity;
    // A record of version 0.1.0 does not store the identity.
    json_auto_t *record = record_read_full(directory, &(struct error){});
    if (!record)
        return nullptr;
    return compute_identity(json_object_get(record, "dependencies"),
                            json_object_get(record, "files"));
}

bool record_mark_requested(const char *directory, struct error *error)
{
    json_t *json = record_read_full(directory, error);
    if (!json)
        return false;
    json_put(json, "requested", json_true());
    return file_replace_durably(store_get_record_path(directory), format_record(json), error);
}
