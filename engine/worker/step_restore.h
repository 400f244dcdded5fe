// The step that replaces a build when the package comes from the binary cache.
#pragma once

#include "worker/worker.h"

// Extracts the cache archive of the request of `worker` into the install directory, relocates the
// files, and repeats the part of postproc that depends on the prefix. Fails if the archive is
// invalid or a file cannot be relocated.
[[nodiscard]] bool step_run_restore(struct worker *worker, struct error *error);
