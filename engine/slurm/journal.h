// The journal of a Slurm job: the file N.journal in the submission's directory, to which job N
// appends a line of JSON for each change of state. Only that job writes the file, so no lock is
// needed. A failed write is ignored, because the build can succeed without its journal.
#pragma once

#include "base/json.h"

struct journal {
    const char *submission_directory;
    int job_number; // within the submission; not Slurm's job ID
};

// The key under which journal_read_latest() returns the entry about the job itself.
constexpr char JOURNAL_JOB_KEY[] = "";

// Appends an entry to `journal` saying that the package `module` has entered `state`, which is one
// of member_state_names. `reason` and `log_path` may be nullptr.
void journal_record_package(struct journal journal, const char *module, const char *state,
                            const char *reason, const char *log_path);

// Appends an entry about the job itself to `journal`, with Slurm's `job_id`, the job's
// `output_path` and a `warning` for the user. The last two may be nullptr.
void journal_record_job(struct journal journal, const char *job_id, const char *output_path,
                        const char *warning);

// Returns an object that maps each module, and JOURNAL_JOB_KEY, to its last entry in `journal`. The
// object is empty if the job has not started. Lines that are not valid JSON are skipped. The caller
// owns the reference.
json_t *journal_read_latest(struct journal journal);
