// Lists the URLs from which a source can be downloaded.
#pragma once

#include "recipe/recipe.h"
#include "source/fetch_settings.h"

struct download_candidate {
    const char *url;
    // If these are set, `url` is the page of `project` in a simple index, and links to `filename`.
    const char *project, *filename;
    bool is_fallback; // a mirror that the recipe does not specify
};
typedef LIST(struct download_candidate) download_candidates;

// Returns the candidates for `source` in order of preference. The mirrors in `settings` are
// included only with `has_checksum`, and under --offline only file:// URLs are. `software_name` is
// the source's subdirectory in a source path.
download_candidates mirrors_list_candidates(const struct fetch_settings *settings,
                                            const struct source *source, const char *software_name,
                                            bool has_checksum);
