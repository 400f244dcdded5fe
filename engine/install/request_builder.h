// Derives a worker's request from a package of the plan and the build settings.
#pragma once

#include "install/install.h"
#include "worker/worker_request.h"

// Returns a request with the members that follow from `package` and `settings` alone. The caller
// sets the workspace paths, the environments, the source paths and the descriptors.
struct worker_request worker_request_create(const struct package *package,
                                            const struct build_settings *settings);
