// Checks the state of the existing installations that a plan relies on, before the plan runs.
#pragma once

#include "install/outdated.h"
#include "plan/lockfile.h"

// Returns true if any package of `plan` has an action other than ACTION_KEEP.
bool plan_state_has_work(const struct plan *plan);

// Returns true if `plan` has a package with the name and version of the installation at `paths`.
bool plan_state_uses_installation(const struct plan *plan, const struct install_paths *paths);

struct plan_state_request {
    const struct plan *plan;
    const struct locked_plan *locked_plan; // nullptr without --lock
    bool ignores_recipes;                  // do not compare recipes and sources with the records
};

// Checks the installations that `request.plan` keeps and uses. Stores those that are out of date in
// `outdated`, and adds those with modified files to `settings->modified_modules`. Fails with
// STATUS_DEPENDENCY if one is damaged or, with a locked plan, out of date.
[[nodiscard]] bool plan_state_check(struct plan_state_request request,
                                    struct build_settings *settings, outdated_list *outdated,
                                    struct error *error);
