// The default action of the module step.
#pragma once

#include "worker/worker.h"

// Writes the staged modulefile of `worker`, unless the request only checks an installation, and
// loads the module. The later steps then run as a user's commands would: outside the build
// directory, and with only that module loaded. Fails if the module cannot be written or loaded.
[[nodiscard]] bool step_run_module(struct worker *worker, struct error *error);
