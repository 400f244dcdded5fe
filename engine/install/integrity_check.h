// The checks of --verify: compares installations with their records, and audits their RPATHs.
#pragma once

#include "store/state.h"

// The result of --verify for one installation.
struct verification {
    const struct installation *installation;
    struct file_check files;
    string_list unsafe_rpaths;
    struct installation_status status;
};

// Fills in `files` and `unsafe_rpaths` for the first few of the `count` `verifications`, in
// parallel, and returns their number, which is at least 1 if `count` is. A batch is large enough to
// occupy all cores, and small enough for the caller to print results regularly.
size_t verification_check_next_batch(struct verification *verifications, size_t count);

// Returns true if the files of `verification` differ from the record, could not be read, or have
// unsafe RPATH entries. Its `status` is not considered.
bool verification_has_differences(const struct verification *verification);

// Returns true if `verification` has no differences, and the installation is current or only its
// recipe has changed. A changed recipe does not affect how the installation works.
bool verification_has_passed(const struct verification *verification);
