// Fetches a source that is a commit of a git repository, as a tar archive in the source cache.
#pragma once

#include "source/fetch_context.h"

// Sets the result of `fetch` to a cached or newly made archive of the source's commit or tag. Pins
// the tag to its commit, and a new archive to its digest. Fails if the commit cannot be obtained,
// or if the archive does not match the recipe's checksum.
[[nodiscard]] bool fetch_git_source(const struct fetch_context *fetch, struct error *error);
