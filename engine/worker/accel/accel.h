// The worker's side of the build accelerators (--shortcuts): the libtool wrapper, and ccache if it
// is enabled.
#pragma once

#include "worker/worker.h"

// The workers of a package and its subpackages share one state.
struct accel_state {
    bool is_enabled;
    bool uses_ccache;
    bool has_hook;              // the BASH_ENV file has been written
    const char *rebuild_reason; // why the package must be rebuilt without accelerators, or nullptr
};

// Returns the initial state for `worker`, whose recipe and build directory must be set.
struct accel_state *accel_create_state(const struct worker *worker);

// Adds the accelerators for the current step of `worker` to the `environment` of a command that is
// about to run. Fails if their files cannot be created in TMPDIR.
[[nodiscard]] bool accel_update_environment(struct worker *worker, kv_list *environment,
                                            struct error *error);

// Checks after the postproc step that no installed file refers to the temporary ccache symlinks of
// `worker`. Otherwise fails, and sets `rebuild_reason`.
[[nodiscard]] bool accel_check_installation(struct worker *worker, struct error *error);
