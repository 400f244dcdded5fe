// The state of fetching one source, and the operations on the source cache that URL sources and git
// sources share.
#pragma once

#include "base/lock.h"
#include "recipe/recipe.h"
#include "source/fetch_settings.h"
#include "source/verify.h"

struct fetch_context {
    const struct fetch_settings *settings;
    const struct recipe *recipe;
    const struct source *source;
    int channel;            // receives progress messages and notices
    const char *cache_path; // where a download is stored
    const char *pins_path;
    struct expected_file expected;
    bool ignores_checksums; // a checksum mismatch is only a notice
    struct fetched_source *result;
};

// Returns the name of the subdirectory for the source of `fetch` in a source path.
const char *fetch_get_software_name(const struct fetch_context *fetch);
// Returns each path below `directories` at which the source of `fetch` is searched for, in order.
string_list fetch_list_local_paths(const struct fetch_context *fetch, string_list directories);
// Returns the path to which the source of `fetch` is written until it is verified.
const char *fetch_get_partial_path(const struct fetch_context *fetch);
// Returns whether `fetch` expects a cryptographic checksum, which identifies the content.
bool fetch_has_strong_checksum(const struct fetch_context *fetch);

// Verifies the file at `path` and makes it the result of `fetch`. Fails as verify_file() does,
// unless the failure is a checksum mismatch that `fetch` ignores.
[[nodiscard]] bool fetch_accept_file(const struct fetch_context *fetch, const char *path,
                                     struct error *error);
// As fetch_accept_file(), but returns false without setting `error` if there is no file at `path`.
[[nodiscard]] bool fetch_accept_file_if_present(const struct fetch_context *fetch, const char *path,
                                                struct error *error);
// Accepts the first valid copy of the source of `fetch` in the source paths. Returns false if there
// is none, and sets `error` only if there is an invalid copy.
[[nodiscard]] bool fetch_accept_cached_file(const struct fetch_context *fetch, struct error *error);

// Acquires `lock` on the cache path of `fetch`, and waits if necessary. Fails as lock_acquire()
// does.
[[nodiscard]] bool fetch_lock_cache_path(const struct fetch_context *fetch, struct lock *lock,
                                         struct error *error);
// Renames the verified partial file of `fetch` to its cache path, and makes that the result. An
// older file there gets the suffix ".bad". Fails if a rename fails.
[[nodiscard]] bool fetch_move_into_cache(const struct fetch_context *fetch, struct error *error);

// Returns a hint that says where to put the source of `fetch` by hand. It starts with the recipe's
// `download_instructions`, or with `default_prefix` if there are none.
const char *fetch_format_manual_download_hint(const struct fetch_context *fetch,
                                              const char *default_prefix);
// Sets `error` for a source of `fetch` that has no local copy and cannot be downloaded.
void fetch_set_not_found_error(const struct fetch_context *fetch, struct error *error);
