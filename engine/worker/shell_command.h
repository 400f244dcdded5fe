// Runs the shell commands of a build.
#pragma once

#include "worker/worker.h"

// Logs `command` and, unless `worker` is a dry run, runs it with bash in the worker's environment
// and working directory. With `is_parallel`, make may take job tokens from the scheduler's
// jobserver. The output goes to the log, and also to `output` unless that is nullptr. Fails if the
// command cannot start or does not exit with status 0; the second case sets worker->failed_command.
[[nodiscard]] bool worker_run_command(struct worker *worker, const char *command, bool is_parallel,
                                      struct buffer *output, struct error *error);
