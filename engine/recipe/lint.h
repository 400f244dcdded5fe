// The warnings of --check: problems that do not prevent a build, but that should be fixed before a
// recipe is shared.
#pragma once

#include "recipe/recipe.h"

// Returns the warnings for `recipe`, each formatted with its file and line. The sources of `recipe`
// must have been validated.
string_list lint_recipe(const struct recipe *recipe);
