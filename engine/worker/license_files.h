// Copies a package's license files into its installation.
#pragma once

#include "worker/worker.h"

// Copies the files that the recipe's license_files parameter matches to share/licenses/NAME in the
// install directory of `worker`. Without that parameter, copies the files with a conventional
// license filename from the top of each source directory. Fails if a pattern matches nothing, or a
// file cannot be copied.
[[nodiscard]] bool license_files_install(struct worker *worker, struct error *error);
