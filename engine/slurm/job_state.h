// Derives the state of submitted packages from Slurm's queue and the jobs' journals. Slurm's
// accounting database is not required.
#pragma once

#include "base/map.h"
#include "slurm/submission.h"

// From MEMBER_STATE_FAILED on, a state blocks the package's dependents.
enum member_state {
    MEMBER_STATE_DONE,
    MEMBER_STATE_BUILDING,
    MEMBER_STATE_QUEUED,
    MEMBER_STATE_FAILED,
    MEMBER_STATE_STOPPED, // its job has ended without a result for it
    MEMBER_STATE_BLOCKED, // a dependency was not installed
    MEMBER_STATE_COUNT
};
// The names of the states in journals and in the output.
extern const char *const member_state_names[MEMBER_STATE_COUNT];

// The state of one submitted package. Each string is empty if it does not apply.
struct member_status {
    const struct job_member *member;
    enum member_state state;
    bool job_is_active;
    bool job_is_in_submission; // false if the package was left to an earlier submission's job
    const char *job_id, *reason, *log_path;
    const char *output_path, *warning; // of its job
};
typedef LIST(struct member_status) member_status_list;

// Sets `queue` to the jobs of the owners of `submissions`, as slurm_query_queue() does. Call this
// before the functions that read journals: the journal of a job that has ended is then complete.
[[nodiscard]] bool job_state_query_queue(submission_list submissions, struct map *queue,
                                         struct error *error);
// Returns the status of each member of `submission`, given the jobs in `queue`.
member_status_list job_state_get_submission_status(const struct submission *submission,
                                                   const struct map *queue);
// Returns the status of each package in this user's `submissions`, from the latest submission that
// contains it, given the jobs in `queue`.
member_status_list job_state_get_user_status(submission_list submissions, const struct map *queue);

// Returns the IDs of the active jobs in `queue` that `submission` itself has submitted.
string_list job_state_list_active_jobs(const struct submission *submission,
                                       const struct map *queue);
// Returns the modules that active jobs will install in or load from `store`. If Slurm cannot be
// queried, every unfinished job counts as active.
string_list job_state_list_modules_in_use(const struct store *store);
