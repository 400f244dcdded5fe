#include "store/cache/entry.h"

#include "base/json.h"
#include "recipe/naming.h"

constexpr int ENTRY_FORMAT = 1;
constexpr size_t SHA256_DIGITS = 64;

const char *cache_entry_serialize(const struct cache_entry *entry)
{
    json_t *json =
        json_pack("{si ss ss ss sI so so ss}", "format", ENTRY_FORMAT, "module", entry->module,
                  "key", entry->key, "sha256", entry->sha256, "bytes", entry->byte_count, "places",
                  json_from_string_list(entry->prefix_map), "host_libraries",
                  json_from_string_list(entry->host_libraries), "loaded", entry->loaded_modules);
    return json_serialize(json, JSON_COMPACT);
}

static bool is_sha256(const char *digest)
{
    return strlen(digest) == SHA256_DIGITS && strspn(digest, "0123456789abcdef") == SHA256_DIGITS;
}

bool cache_entry_parse(const char *json_line, struct cache_entry *entry, struct error *error)
{
    json_auto_t *json = json_loads(json_line, 0, nullptr);
    json_int_t format_version = json_integer_value(json_object_get(json, "format"));
    *entry = (struct cache_entry){
        .module = json_get_string(json, "module"),
        .key = json_get_string(json, "key"),
        .sha256 = json_get_string(json, "sha256"),
        .byte_count = json_integer_value(json_object_get(json, "bytes")),
        .prefix_map = json_get_string_list(json, "places"),
        .host_libraries = json_get_string_list(json, "host_libraries"),
        .loaded_modules = json_get_string(json, "loaded"),
    };
    if (format_version > ENTRY_FORMAT)
        return fail(error, STATUS_CHECKSUM, "a later version of eb-lite wrote the entry");
    if (format_version != ENTRY_FORMAT || entry->byte_count <= 0 || !is_sha256(entry->sha256))
        return fail(error, STATUS_CHECKSUM, "the file is not a valid cache entry");
    return true;
}

// Each plus sign in `module` is replaced, because some web servers decode it as a space.
static const char *format_module_directory(const char *location, const char *module)
{
    return str_format("%s/%s", str_remove_suffix(location, "/"),
                      str_replace(module_get_visible_name(module), "+", "_"));
}

const char *cache_entry_get_path(const char *location, const char *module, const char *key)
{
    return str_format("%s/%s.entry", format_module_directory(location, module), key);
}

const char *cache_entry_get_archive_path(const char *location, const struct cache_entry *entry)
{
    return str_format("%s/%s.tar.zst", format_module_directory(location, entry->module),
                      entry->sha256);
}
