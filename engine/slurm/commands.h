// Runs Slurm's commands: sbatch, scancel, squeue and sinfo. No other file does.
#pragma once

#include "base/error.h"
#include "base/map.h"

// The arguments of one sbatch call.
struct slurm_job {
    const char *name, *script;
    const char *output_prefix;       // the job's output goes to PREFIX-JOBID.out
    const char *account, *partition; // nullptr for Slurm's default
    int core_count;                  // 0 for Slurm's default
    long long time_limit_minutes;
    string_list after_success, after_end; // the job IDs for afterok and afterany
};

// A job as squeue lists it.
struct queued_job {
    const char *id, *state, *reason;
    bool is_active; // it is running, or may still run
};

// Submits `job` and sets `job_id`. Fails if sbatch fails or prints no ID.
[[nodiscard]] bool slurm_submit_job(const struct slurm_job *job, const char **job_id,
                                    struct error *error);
// Cancels the jobs `job_ids`, which may be empty. Fails if scancel fails.
[[nodiscard]] bool slurm_cancel_jobs(string_list job_ids, struct error *error);
// Sets `jobs` to a map from job name to struct queued_job, for the jobs of the users `user_ids`.
// Slurm lists a job until some minutes after its end. Fails if squeue fails.
[[nodiscard]] bool slurm_query_queue(string_list user_ids, struct map *jobs, struct error *error);

// Sets `minutes` to the longest time limit that `partition` allows, or to LLONG_MAX if that is
// unlimited or unknown. `partition` is a comma-separated list, or nullptr for the default. Fails if
// sinfo fails.
[[nodiscard]] bool slurm_query_time_limit(const char *partition, long long *minutes,
                                          struct error *error);
// Parses `text` as [[DAYS-]HOURS:]MINUTES:SECONDS and sets `minutes`, rounded up. Returns false for
// any other format.
[[nodiscard]] bool slurm_parse_time(const char *text, long long *minutes);
