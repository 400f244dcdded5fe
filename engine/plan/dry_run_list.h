// Computes the packages that a dry run lists. Like EasyBuild's, the list follows the easyconfig of
// an installed module to everything that the module was built with. An installation does not need
// those packages, so they are resolved separately from the plan.
#pragma once

#include "plan/range_solver.h"

// Returns the dry-run list for `plan`, with dependencies first. `catalog` and `solver` must be
// those that produced the plan. Errors below installed modules are ignored.
package_list plan_create_dry_run_list(const struct plan *plan, struct catalog *catalog,
                                      struct range_solver *solver);
