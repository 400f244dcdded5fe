// Auxiliary files are the patches, example scripts and license files in a recipe's directory.
#pragma once

#include "recipe/recipe.h"

// Returns the path of the file `name` in the directory of `recipe` or of a recipe that it extends,
// or nullptr if there is none. If `recipe` has a snapshot directory, only that is searched.
const char *recipe_find_sibling(const struct recipe *recipe, const char *name);
// Returns the relative paths of the auxiliary files of `recipe` that exist. Patches are included
// only after recipe_validate_sources().
string_list recipe_list_auxiliary_files(const struct recipe *recipe);
// Copies the files of recipe_list_auxiliary_files(`recipe`) into `directory`. Fails if a file
// cannot be copied.
[[nodiscard]] bool recipe_copy_auxiliary_files(const struct recipe *recipe, const char *directory,
                                               struct error *error);
