// The default actions of the extract, patch and prepare steps.
#pragma once

#include "worker/worker.h"

// Extracts or copies each source of `worker` into its build directory, and sets its source
// directories. Fails if a source cannot be extracted.
[[nodiscard]] bool step_run_extract(struct worker *worker, struct error *error);

// Applies the patches of `worker` to its first source directory. Fails with STATUS_PATCH.
[[nodiscard]] bool step_run_patch(struct worker *worker, struct error *error);

// Applies the postinstallpatches of `worker` to the install directory. Fails with STATUS_PATCH.
[[nodiscard]] bool step_apply_postinstall_patches(struct worker *worker, struct error *error);

// Changes the working directory of `worker` to the recipe's start_dir, applies the parameters that
// modify the environment, and sends the recipe's notices. Fails if the directory does not exist.
[[nodiscard]] bool step_run_prepare(struct worker *worker, struct error *error);
