// The shell that --shell opens inside the sandbox of a failed or stopped build.
#pragma once

#include "worker/checkpoint.h"

// Runs bash on the shell descriptors of the request of `worker`, with the directory and the
// environment that `checkpoint` records. Fails if bash cannot start or does not exit with status 0;
// the exit status of bash becomes the status of `error`.
[[nodiscard]] bool debug_shell_run(struct worker *worker, const struct checkpoint *checkpoint,
                                   struct error *error);
