// The checks that precede a run, so that a predictable failure occurs before the first build and
// not after an hour of other builds.
#pragma once

#include "install/install.h"

// Fails if the install path or the module path of `store` does not pass store_check_path().
[[nodiscard]] bool preflight_check_store_paths(const struct store *store, struct error *error);
// Checks the recipes of `plan` and the paths of `settings`, and probes the host into `host`. If no
// worker will run, the host is not probed and `host->sandbox.name` is nullptr. Fails on the first
// problem.
[[nodiscard]] bool preflight_check_plan(const struct plan *plan,
                                        const struct build_settings *settings,
                                        struct build_host *host, struct error *error);
