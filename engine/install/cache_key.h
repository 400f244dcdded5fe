// Computes the binary cache key of a build: a digest of all its inputs that does not depend on the
// prefix. Any change to the names, order or format of those inputs changes every key.
#pragma once

#include "install/install.h"

// Determines the host's identity: its CPU, operating system and compiler versions. This must
// precede the other functions; child processes inherit the result.
void cache_key_probe_host(void);
// Returns the identity that cache_key_probe_host() has determined.
const char *cache_key_get_host_identity(void);

// Returns true if `settings` list the installed `dependency` as differing from its record. A build
// that loads such a dependency has no key.
bool cache_key_is_dependency_modified(const struct package *dependency,
                                      const struct build_settings *settings);

// Returns the key for building `package` from `recipe` and the sources with `source_digests` under
// `settings`, or nullptr if an input cannot be determined. The dependencies must be installed.
const char *cache_key_compute(const struct package *package, struct recipe *recipe,
                              string_list source_digests, const struct build_settings *settings);

// Sets `digests` to the SHA-256 of each source of `recipe`, from its checksum or from an unchecked
// file in the recipe's directory. Returns false if a source must be fetched first under `settings`.
[[nodiscard]] bool cache_key_predict_source_digests(const struct recipe *recipe,
                                                    const struct fetch_settings *settings,
                                                    string_list *digests);
// Returns the key of each package of `plan` under `settings`, by package index, before anything is
// fetched or built. An entry is nullptr if the key cannot be computed yet.
const char *const *cache_key_precompute_all(const struct plan *plan,
                                            const struct build_settings *settings);

// Returns the directories that a build of `package` in `store` and below `build_root` may embed in
// its files, each under a name that is the same in every prefix.
kv_list cache_key_get_prefix_map(const struct package *package, const struct store *store,
                                 const char *build_root);
