// Estimates how long a run will take, from the times of the user's earlier builds in any prefix.
#pragma once

#include "install/install.h"

// Returns the estimated seconds for each package of `plan`, by index. The estimate is the last time
// of the same module, or else of any version of the package. It is 0 if there is none or if the
// package is not built.
const double *estimate_build_times(const struct plan *plan);

// Returns the estimated seconds until `plan` is complete, given the `remaining_seconds` of each
// package by index, if up to `job_count` packages are built at once.
double estimate_remaining_time(const struct plan *plan, const double *remaining_seconds,
                               int job_count);

// Saves the times of those packages of `plan` whose `results` are complete builds. A failure to
// save them is ignored.
void estimate_record_build_times(const struct plan *plan, const struct build_result *results);
