// A submission is what one `--job` command stores in the prefix, in a directory of software/.jobs:
//
//   plan, recipes/, definitions/   the serialized plan, which only its own jobs read
//   members.json                   the job of each package, for all users of the prefix
//   N.journal                      the journal of job N; see journal.h
#pragma once

#include "store/store.h"

#include <sys/types.h>

// A package that the submission installs.
struct job_member {
    const char *module, *modulefile, *recipe_hash;
    // The submission that owns the job: an earlier one if that had already queued the package.
    const char *submission_name;
    int job_number; // within that submission, from 1
    const char *job_name;
    bool requested;
    bool forced;              // an existing modulefile does not show that the job has finished it
    string_list dependencies; // the modules of other members
};
typedef LIST(struct job_member) job_member_list;

struct submission {
    const char *name, *directory;
    uid_t owner;
    job_member_list members; // in dependency order
    string_list modules;     // of all packages of the plan, including the installed ones
};
typedef LIST(struct submission) submission_list;

// Returns the directory of `store` that contains the submissions.
const char *submissions_get_directory(const struct store *store);
// Returns the submissions of `store`, oldest first.
submission_list submissions_read_all(const struct store *store);
// Returns the submission in `directory`. It has no members if it is incomplete or unreadable.
struct submission submission_read(const char *directory);

// Creates a directory in `store`, named after the current time, and initializes `submission` for
// it. Fails if the directory cannot be created.
[[nodiscard]] bool submission_create(const struct store *store, struct submission *submission,
                                     struct error *error);
// Writes the members.json of `submission`. Fails if the file cannot be written.
[[nodiscard]] bool submission_write(const struct submission *submission, struct error *error);
