// An entry of a binary cache, which describes the archive of one build. The entry's file has a line
// of JSON, followed by a line with the signature of that JSON.
#pragma once

#include "base/error.h"
#include "base/key_value.h"

constexpr size_t MAX_CACHE_ENTRY_BYTES = 16 * 1024 * 1024;

struct cache_entry {
    const char *module;
    const char *key;            // the cache key of the build
    const char *sha256;         // of the archive
    long long byte_count;       // of the archive
    kv_list prefix_map;         // as in the installation's record
    kv_list host_libraries;     // PATH=FILENAME, with the name of the file that PATH resolved to
    const char *loaded_modules; // LOADEDMODULES of the build
};

// Returns `entry` as one line of JSON.
const char *cache_entry_serialize(const struct cache_entry *entry);
// Sets `entry` from `json_line`. Fails with STATUS_CHECKSUM if that is not a valid entry of the
// format that this version writes.
[[nodiscard]] bool cache_entry_parse(const char *json_line, struct cache_entry *entry,
                                     struct error *error);

// Returns the path or URL of the entry for `module` and the cache key `key` in the cache
// `location`.
const char *cache_entry_get_path(const char *location, const char *module, const char *key);
// Returns the path or URL of the archive of `entry` in the cache `location`. An archive is named
// after its digest, so that concurrent writers need no lock.
const char *cache_entry_get_archive_path(const char *location, const struct cache_entry *entry);
