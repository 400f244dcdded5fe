// The default action of the sanitycheck step.
#pragma once

#include "worker/worker.h"

// Checks the sanity_check_paths of the recipe of `worker`, and runs its sanity_check_commands and
// tests. If the recipe has neither paths nor commands, the installation must not be empty. Fails
// with STATUS_SANITY.
[[nodiscard]] bool step_run_sanity_check(struct worker *worker, struct error *error);
