// Finds the recipes of a plan that cannot be built. Planning checks only names and dependencies, so
// a plan can contain, for example, a recipe whose easyblock is missing.
#pragma once

#include "plan/plan.h"

struct build_blocker {
    const struct package *package;
    struct error error; // why the package cannot be built
};
typedef LIST(struct build_blocker) build_blocker_list;

// Validates the recipe of each package that `plan` builds, writes a module for or checks, and
// returns the failures in plan order. Packages that only miss a site setting come last. If
// `is_query` is set, the parsed subpackages and sources are discarded instead of being kept in the
// recipes.
build_blocker_list plan_find_build_blockers(const struct plan *plan, bool is_query);

// Fails if any package of `plan` cannot be built, with a message that lists all of them. If
// `is_fetch_only`, only their sources must be valid.
[[nodiscard]] bool plan_check_buildable(const struct plan *plan, bool is_fetch_only,
                                        struct error *error);
