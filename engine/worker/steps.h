// The sequence of a package's steps: passes, --stop, --resume, --shell and restoring from the
// binary cache. step_runner.h runs each single step.
#pragma once

#include "worker/worker_init.h"

// Runs the steps that the request of `worker` calls for. worker_init() must have succeeded. Fails
// with the error of the first step that fails.
[[nodiscard]] bool steps_run(struct worker *worker, struct error *error);
