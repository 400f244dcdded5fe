// The linkage step: removes unsafe RPATH entries, and checks that the libraries, symlink targets
// and interpreters that the installation needs will still exist after the build.
#pragma once

#include "worker/worker.h"

// Audits the install directory of `worker`, whose environment must have the new module loaded.
// Reports the libraries in use to the installer, and sends the warnings as one notice. With
// --sanity-check-only, unsafe RPATH entries are warnings and are not removed. Fails with
// STATUS_SANITY if the audit finds an error; also fails if a file cannot be read or edited.
[[nodiscard]] bool audit_linkage(struct worker *worker, struct error *error);

// Removes unsafe RPATH entries from the files that the sanity check or its hooks have added or
// changed since audit_linkage(), if that ran. Call this function after the last step of `worker`.
// Fails if a file cannot be read or edited.
[[nodiscard]] bool audit_clean_changed_files(struct worker *worker, struct error *error);
