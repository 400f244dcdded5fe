// Creates the plan for the options, and reads or writes the lockfile that --lock specifies.
#pragma once

#include "config/options.h"
#include "plan/plan.h"

// Reads the lockfile of --lock, if there is one, and adds the locked build options, repositories
// and, if there are no arguments, recipes to `options`. Fails if the lockfile is invalid, or if it
// has several plans and --easystack is not set.
[[nodiscard]] bool planning_read_lockfile(struct options *options, struct error *error);

// Resolves `request` into `plan`, like plan_create(). With --lock in `options`, the plan must match
// the lockfile; a lockfile that does not contain this plan yet is written. Fails if there is no
// such plan or the lockfile cannot be written.
[[nodiscard]] bool planning_make_plan(const struct options *options, struct plan_request *request,
                                      struct plan *plan, struct error *error);
