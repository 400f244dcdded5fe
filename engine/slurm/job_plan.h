// The plan as a running Slurm job sees it: reading the submitted plan, and excluding the packages
// that the job must not build.
#pragma once

#include "base/key_value.h"
#include "plan/plan.h"
#include "slurm/journal.h"

// Reads the plan file in `submission_directory` into `serialized`. Fails if the file is unreadable,
// if its SHA-256 digest is not `expected_digest`, or if a newer version of eb-lite wrote it.
[[nodiscard]] bool job_plan_read(const char *submission_directory, const char *expected_digest,
                                 kv_list *serialized, struct error *error);

// A package that cannot be built because another job has not installed one of its dependencies.
struct blocked_package {
    const char *module, *missing_dependency;
};
typedef LIST(struct blocked_package) blocked_package_list;

// Sets the action to ACTION_KEEP for each package of `plan` that is blocked, or that the job has
// installed before Slurm restarted it. Records the state of each of the job's packages in
// `journal`, and returns the blocked packages.
blocked_package_list job_plan_skip_done_and_blocked(struct plan *plan, struct journal journal);
