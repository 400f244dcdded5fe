// Adds an installation to the directory of a binary cache. This runs in eb-lite-cache.
#pragma once

#include "store/cache/cache.h"

// Writes an archive of the installation in `install_directory`, and an entry that is signed with
// the key file `private_key`, to `cache_directory`. Writes nothing if the cache already has a valid
// entry or the installation cannot be cached, and says so in `result`. Fails if the installed files
// have changed, or if the cache cannot be written.
[[nodiscard]] bool cache_add_installation(const char *install_directory,
                                          const char *cache_directory, const char *private_key,
                                          struct cache_push_result *result, struct error *error);
