// The hash that identifies a recipe in installation records, lockfiles and cache keys.
#pragma once

#include "recipe/recipe.h"

// Sets `hash` to a SHA-256 digest of the files of `recipe`, its auxiliary files, and the
// environment variables that it has read. Calls recipe_validate_sources() to find the patches.
// Fails if an auxiliary file cannot be read.
[[nodiscard]] bool recipe_compute_hash(struct recipe *recipe, const char **hash,
                                       struct error *error);
// As recipe_compute_hash(), but omits the patches, so that `hash` does not depend on whether they
// are in the directory of `recipe`.
[[nodiscard]] bool recipe_compute_hash_without_patches(struct recipe *recipe, const char **hash,
                                                       struct error *error);
