// Finds or downloads one source or patch of a recipe, and verifies it.
#pragma once

#include "recipe/recipe.h"
#include "source/fetch_settings.h"

// Returns the path at which a download of `filename` for the software `name` is stored, which is in
// the first source path of `settings`.
const char *source_get_cache_path(const struct fetch_settings *settings, const char *name,
                                  const char *filename);
// Sets `fetched` to a verified local copy of `source` of `recipe`, and downloads one if necessary.
// Progress and notices are sent on `channel`. Fails if no copy can be found or downloaded under
// `settings`, or if none passes the verification.
[[nodiscard]] bool source_fetch(const struct fetch_settings *settings, const struct recipe *recipe,
                                const struct source *source, int channel,
                                struct fetched_source *fetched, struct error *error);
// Returns the URLs that source_fetch() would try for `source` of `recipe` if `settings` allowed
// downloads, including index pages and mirrors.
string_list source_list_urls(const struct fetch_settings *settings, const struct recipe *recipe,
                             const struct source *source);
// Returns the local file that source_fetch() would use for `source` of `recipe` under `settings`,
// or nullptr. Neither downloads nor verifies anything.
const char *source_find_local(const struct fetch_settings *settings, const struct recipe *recipe,
                              const struct source *source);
// Returns the size in bytes of an unverified copy of `source` in the directory of `recipe` or in
// the source paths of `settings`, or -1 if there is none.
long long source_get_local_size(const struct fetch_settings *settings, const struct recipe *recipe,
                                const struct source *source);
