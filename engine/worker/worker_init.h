// Prepares a worker to run its steps.
#pragma once

#include "worker/worker.h"

// Evaluates the recipe of the request in the interpreter of `worker`, and sets the members that the
// creator of `worker` has left zero. The caller closes the interpreter after the last step. Fails
// if the recipe is invalid.
[[nodiscard]] bool worker_init(struct worker *worker, struct error *error);
