// --job: submits a plan as Slurm jobs, or with -D lists the jobs.
#pragma once

#include "config/options.h"
#include "plan/plan.h"

// Prints the jobs that --job would submit for `plan`. Fails if --job-max-jobs in `options` is
// invalid.
[[nodiscard]] bool job_preview_plan(const struct options *options, const struct plan *plan,
                                    struct error *error);
