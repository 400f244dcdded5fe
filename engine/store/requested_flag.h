// The "requested" flag of an installation's record, which protects the installation from --gc.
#pragma once

#include "store/store.h"

// Sets the flag of the installation at `paths`, while holding the installation's lock. Does nothing
// if the flag is already set, or if there is no modulefile or readable record. Fails if the lock
// cannot be acquired or the record cannot be written.
[[nodiscard]] bool requested_flag_set(struct install_paths paths, struct error *error);
