// Finds the installation that a package of a plan refers to.
#pragma once

#include "plan/plan.h"
#include "store/store.h"

// Returns the paths that `package` has, or would have, when it is installed in `store`.
struct install_paths package_get_install_paths(const struct package *package,
                                               const struct store *store);
// Returns the paths of the installation that `package` refers to: in `store`, or in another prefix
// if eb-lite installed it there. For any other module, `directory` is nullptr. The files need not
// exist.
struct install_paths package_find_install_paths(const struct package *package,
                                                const struct store *store);
