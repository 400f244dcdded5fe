// Derives a recipe that differs from another in a few parameters, as a short Lua file that extends
// the original.
#pragma once

#include "plan/tweak/toolchain_map.h"

// A member that is nullptr leaves the corresponding parameters unchanged.
struct recipe_tweak {
    const char *name, *version;
    const struct toolchain_id *toolchain;
    const struct toolchain_map *toolchain_map; // applied to the dependencies
    struct catalog *update_catalog;            // supplies newer versions of the dependencies
    kv_list amendments;                        // in the syntax of --try-amend
};

// Applies `tweak` to `base` and stores the loaded recipe in `tweaked`. Its first file contains the
// generated Lua, and does not exist on disk. Appends any warnings to `warnings`. Returns false and
// sets `error` if the tweaked recipe is invalid.
[[nodiscard]] bool tweak_create_recipe(struct recipe *base, const struct recipe_tweak *tweak,
                                       struct recipe **tweaked, string_list *warnings,
                                       struct error *error);
