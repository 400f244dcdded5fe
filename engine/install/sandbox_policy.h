// Determines the paths that a sandboxed program may read and write.
#pragma once

#include "install/install.h"
#include "worker/worker_request.h"

// Returns the policy for a worker that runs `request` in `workspace` under `settings`. The caller
// adds write access to the install directory.
struct sandbox_policy sandbox_policy_create(const struct build_settings *settings,
                                            const struct worker_request *request,
                                            const struct workspace *workspace);
// Returns a policy without writable paths for running Lmod with `environment` under `settings`. It
// can read `work_directory` and `module_root`, and what a build with that environment could.
struct sandbox_policy sandbox_policy_create_read_only(const struct build_settings *settings,
                                                      kv_list environment,
                                                      const char *work_directory,
                                                      const char *module_root);
