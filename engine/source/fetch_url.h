// Fetches a source that is a file: from the source cache, or else from its URLs and their mirrors.
#pragma once

#include "source/fetch_context.h"
#include "source/mirrors.h"

// Returns the URLs from which the source of `fetch` can be downloaded, in order of preference.
download_candidates fetch_list_candidates(const struct fetch_context *fetch);
// Sets the result of `fetch` to a cached or newly downloaded file. A source without a strong
// checksum is pinned to the digest of its first download. Fails if no valid copy can be obtained.
[[nodiscard]] bool fetch_url_source(struct fetch_context *fetch, struct error *error);
