// Detects packages that cannot be loaded together.
#pragma once

#include "plan/range_solver.h"

// Returns a clause for each build or new module in `plan` that would load two versions of one
// package or two members of one family. The build environment of an easyconfig in EasyBuild's
// syntax is exempt. A clause without assignments cannot be avoided, and ends the list.
conflict_clause_list plan_find_conflicts(const struct plan *plan);
