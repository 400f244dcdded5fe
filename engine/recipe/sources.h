// Parses the sources, patches and checksums of a recipe.
#pragma once

#include "recipe/recipe.h"

// Appends the sources, crates, patches and post-install patches of `recipe` to `recipe->sources`,
// in that order, with their URLs and checksums. Fails with the location of the first invalid entry.
[[nodiscard]] bool recipe_parse_sources(struct recipe *recipe, struct error *error);
// Returns true if `source`, an item of `recipe->sources`, is a crate that the software depends on.
// The first source is the software itself.
bool source_is_vendored(const struct recipe *recipe, const struct source *source);
