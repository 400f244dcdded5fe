// Partitions a plan into Slurm jobs. Every job spends time in the queue, so small packages share
// one.
#pragma once

#include "plan/plan.h"

typedef LIST(size_t) job_index_list;

struct package_job {
    package_list packages; // in dependency order
    // The earlier jobs that this job waits for. If one in `after_success` fails, none of `packages`
    // can be built.
    job_index_list after_success, after_end;
};
typedef LIST(struct package_job) package_job_list;

// Returns the jobs for `plan`, each after those that it waits for. `costs` has each package's cost
// in bytes of source, by package index; a package that costs 0 is in no job. There are at most
// `max_jobs` jobs, unless `max_jobs` is 0.
package_job_list jobs_partition_plan(const struct plan *plan, const long long *costs,
                                     size_t max_jobs);

// Returns, for each package of `plan` by index, the 1-based number of the job in `jobs` that
// contains it, or 0.
const size_t *jobs_number_packages(const struct plan *plan, package_job_list jobs);

// Returns the packages that this run installs and that `package` depends on, directly or through
// packages that are already installed.
package_list jobs_find_pending_dependencies(const struct package *package);
