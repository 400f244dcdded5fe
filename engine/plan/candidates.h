// Lists the versions that a dependency can resolve to, for version ranges and --try-update-deps.
#pragma once

#include "plan/catalog.h"

struct candidate {
    const char *version;
    const char *module; // the module name without a variant suffix
    bool is_installed;
};

struct candidate_set {
    LIST(struct candidate) entries; // newest first
    string_list versions;           // the `version` of each entry
};

// Returns every version of `dependency`, a dependency of the recipe `dependent`, that has a recipe
// or a module in `catalog` with a usable toolchain and the same suffix. The result is cached.
const struct candidate_set *candidates_find(struct catalog *catalog, const struct recipe *dependent,
                                            const struct dependency *dependency);

// Returns the newest version of candidates_find() that is in the version range of `dependency`, or
// nullptr if there is none. The parameters are those of that function.
const char *candidates_find_newest_in_range(struct catalog *catalog, const struct recipe *dependent,
                                            const struct dependency *dependency);
