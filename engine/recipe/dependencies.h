// Parses the dependency lists of a recipe.
#pragma once

#include "recipe/recipe.h"

// Fills `recipe->dependencies` from the parameters builddependencies, dependencies and
// hiddendependencies, in that order. Fails with the location of the first invalid entry.
[[nodiscard]] bool recipe_parse_dependencies(struct recipe *recipe, struct error *error);
