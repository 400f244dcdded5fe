// Loads a recipe: evaluates it, determines its module name and dependencies, and validates it. A
// recipe with `easybuild_compat` is validated only as far as planning requires; see
// validate_build.h.
#pragma once

#include "recipe/recipe.h"

// Loads the file `path` for `site` into `recipe`. `extends` finds its bases in `search_path`. Fails
// if the file is unreadable, in which case `recipe` is nullptr, or if it is invalid, in which case
// `recipe` is partly filled.
[[nodiscard]] bool recipe_load(struct site_config *site, const char *path, string_list search_path,
                               struct recipe **recipe, struct error *error);
// As recipe_load(), but evaluates the texts of `files` with `option_values` in the caller's
// `interpreter`, through which the step functions can be called later. The first of `files` is the
// recipe and the others are its bases. Further bases are read from `search_path`.
[[nodiscard]] bool recipe_load_files(struct interpreter *interpreter, recipe_file_list files,
                                     string_list search_path, kv_list option_values,
                                     struct recipe **recipe, struct error *error);
// Sets `result` to `base` evaluated again with `option_values`, or to `base` itself if there are no
// values or it has no options. Fails if the result is invalid or has another module name.
[[nodiscard]] bool recipe_apply_option_values(struct recipe *base, kv_list option_values,
                                              struct recipe **result, struct error *error);
