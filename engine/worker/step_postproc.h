// The default action of the postproc step, which completes an installation however it was built.
#pragma once

#include "worker/worker.h"

// Links lib and lib64 to each other, runs step_run_postinstall(), fixes permissions and shebang
// lines, copies the license files, and runs step_finalize_for_prefix(). Fails if any of these
// fails.
[[nodiscard]] bool step_run_postproc(struct worker *worker, struct error *error);

// Runs the postinstallcmds of `worker`, sends its postinstallmsgs and applies its
// postinstallpatches. `worker` may be that of a subpackage. Fails if a command or a patch fails.
[[nodiscard]] bool step_run_postinstall(struct worker *worker, struct error *error);

// Performs the part of postproc that depends on the install directory of `worker`, and that a
// relocation must therefore repeat: writes the example scripts, and makes overlong shebang lines
// work. Fails if an example script is missing or invalid, or a file cannot be written.
[[nodiscard]] bool step_finalize_for_prefix(struct worker *worker, struct error *error);
