// Finds and pushes installations in signed binary caches. The helper program eb-lite-cache does the
// work, because its libraries are slow to load.
#pragma once

#include "store/cache/entry.h"

struct cache_settings {
    string_list locations;      // absolute paths of directories, and URLs
    string_list trusted_keys;   // paths of public keys
    const char *push_directory; // may be nullptr
    const char *private_key;    // the path of the signing key; may be nullptr
    int timeout_seconds;
};

// Returns whether the cache `location` is a URL, as opposed to a directory.
bool cache_is_url(const char *location);
// Fails if `settings` are missing a key that they need, or have an unusable key or directory.
[[nodiscard]] bool cache_check_settings(const struct cache_settings *settings, struct error *error);

// Sets `entry` from the first location of `settings` that has a valid entry for `module` with the
// cache key `key`, and returns that location, or nullptr. Unless `archive_path` is nullptr, copies
// the entry's archive there and verifies it. Each rejected entry and each unreachable location is
// reported on `channel`.
const char *cache_find_entry(const struct cache_settings *settings, const char *module,
                             const char *key, const char *archive_path, int channel,
                             struct cache_entry *entry);

struct cache_push_result {
    long long byte_count;    // of the new archive; 0 if none was written
    const char *skip_reason; // why the installation cannot be cached, or nullptr
};

// Adds the installation in `install_directory` to the push directory of `settings`, unless it is
// already there or cannot be cached, and sets `result`. Fails as cache_add_installation() does.
[[nodiscard]] bool cache_push_installation(const struct cache_settings *settings,
                                           const char *install_directory,
                                           struct cache_push_result *result, struct error *error);
