// Submits a plan to Slurm. Job dependencies order the builds, so no process of eb-lite has to run
// between the jobs.
#pragma once

#include "install/install.h"
#include "slurm/commands.h"
#include "slurm/job_partition.h"

// A job's script is `eb-lite RUN_JOB_FLAG DIRECTORY JOB_NUMBER PLAN_DIGEST`.
#define RUN_JOB_FLAG "--run-job"
constexpr char PLAN_FILE[] = "plan";

struct job_request {
    struct slurm_job job_defaults; // the account, partition, core count and time limit
    const char *output_directory;
    size_t max_jobs;  // 0 for no limit
    kv_list settings; // stored in the header of the plan, for the jobs to read
};

struct submit_result {
    package_job_list jobs;
    string_list job_ids;            // of the leading `jobs` that Slurm has accepted
    size_t already_submitted_count; // of packages that are left to the jobs of earlier submissions
};

// Returns the jobs, at most `max_jobs` unless that is 0, into which `plan` would be partitioned
// under `settings` if no job were active.
package_job_list submit_preview_jobs(const struct plan *plan, const struct build_settings *settings,
                                     size_t max_jobs);

// Stores `plan` as a submission in the prefix of `settings`, submits its jobs as `request` says,
// and sets `result`. `fetch_results` has each package's fetched sources. Fails if the plan
// conflicts with an active job, or if a write or a Slurm command fails; accepted jobs then stay
// queued.
[[nodiscard]] bool submit_plan(const struct plan *plan, const struct build_settings *settings,
                               const struct build_result *fetch_results,
                               const struct job_request *request, struct submit_result *result,
                               struct error *error);
