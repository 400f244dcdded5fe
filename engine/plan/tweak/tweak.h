// Implements the --try-* options, which derive tweaked recipes from the requested ones.
#pragma once

#include "base/key_value.h"
#include "plan/plan.h"

// A name or version that is nullptr keeps the value of the original recipe.
struct tweak_request {
    const char *name, *version; // of the software
    struct toolchain_id toolchain;
    kv_list amendments;       // PARAMETER=VALUE items, in the syntax of --try-amend
    bool map_toolchains;      // also moves the dependencies to the matching subtoolchains
    bool update_dependencies; // uses newer versions of dependencies; requires `map_toolchains`
};

// Tweaked recipes that exist only in memory.
struct tweak_result {
    LIST(const struct recipe *) requested_recipes; // one for each requested recipe
    struct map dependency_recipes; // by module name; those that the new toolchain has no recipe for
    string_list warnings;
};

// Stores in `path` the recipe on the search path of `request` that is the best base for `tweak`,
// whose `name` must be set. Returns false and sets `error` if the software has no recipe, or if it
// has recipes for several toolchains and `tweak` names no toolchain.
[[nodiscard]] bool tweak_find_nearest_recipe(const struct tweak_request *tweak,
                                             const struct plan_request *request, const char **path,
                                             struct error *error);

// Applies `tweak` to the recipes of `request`, and stores the new recipes in `result`. Returns
// false and sets `error` if a recipe is invalid before or after the change, or if the toolchains
// cannot be mapped. `result->warnings` is valid in either case.
[[nodiscard]] bool tweak_apply(const struct tweak_request *tweak,
                               const struct plan_request *request, struct tweak_result *result,
                               struct error *error);

// Writes the recipes of `result` under `temporary_directory`, and substitutes them for the recipes
// of `request`. Their directories go last on the search path, so that an existing recipe for a
// dependency takes precedence. Returns false and sets `error` if a file cannot be written.
[[nodiscard]] bool tweak_write_recipes(const struct tweak_result *result,
                                       const char *temporary_directory,
                                       struct plan_request *request, struct error *error);

// Returns true if `path` is in a directory of tweak_write_recipes, which means it is temporary.
bool tweak_is_generated_path(const char *path);
