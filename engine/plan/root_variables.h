// For --check: finds $EBROOT<NAME> and $EBVERSION<NAME> references that no module of the build
// sets. The shell expands them to an empty string, so the build may continue with a wrong path.
#pragma once

#include "plan/plan.h"

// Returns a warning for each such variable in `recipe`. `request` supplies the search paths and
// options for resolving the recipe's dependencies.
error_list root_variables_check(const struct recipe *recipe, const struct plan_request *request);
