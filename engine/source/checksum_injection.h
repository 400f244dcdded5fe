// Writes the checksums of downloaded sources into a recipe file, for --inject-checksums.
#pragma once

#include "recipe/recipe.h"
#include "source/fetch.h"

struct checksum_injection {
    const char *statement;   // the `checksums` assignment that was written
    const char *backup_path; // a copy of the original file
};

// Returns true if the file of `recipe` itself, rather than a recipe that it extends, assigns a
// non-empty `checksums`.
bool checksum_injection_would_overwrite(const struct recipe *recipe);

// Rewrites the file of `recipe` so that `checksums` contains the SHA-256 digests in `fetched`,
// which has one entry for each of `recipe->sources`, and fills `result`. The file keeps its syntax
// (Lua or Python), line endings and permissions. Fails if the file cannot be read, backed up or
// written, or if the edit would change any other parameter.
[[nodiscard]] bool checksum_injection_rewrite_recipe(const struct recipe *recipe,
                                                     const struct fetched_source *fetched,
                                                     struct checksum_injection *result,
                                                     struct error *error);
