// --cache-push, which runs after an installation and before a submission of Slurm jobs.
#pragma once

#include "report/progress.h"

// Calls cache_push_plan() for the plan of `report` and its `results`, and prints the result of each
// push to the stream of `report`. Fails if any installation could not be pushed.
[[nodiscard]] bool cache_push_and_report(const struct run_report *report,
                                         const struct build_result *results, struct error *error);
