// Locates packages in a module hierarchy, where loading a compiler or an MPI library extends
// MODULEPATH with the level that contains the modules built with it.
#pragma once

#include "plan/plan.h"

// Returns the flat module name `module` without the part of its version that names `toolchain`.
const char *hierarchy_get_load_name(const char *module, struct toolchain_id toolchain);

// Returns the package that adds the level of the modules built with `toolchain` to MODULEPATH, or
// nullptr if there is none. `site` supplies the toolchain definitions.
const struct package *hierarchy_find_parent(struct site_config *site,
                                            const struct package *toolchain);

// Returns the level that the new module of `package` will add to MODULEPATH, or nullptr for none.
// `site` supplies the toolchain definitions.
const char *hierarchy_get_modulepath_extension(struct site_config *site,
                                               const struct package *package);

// Adds `modules` to `package->extending_modules`, without duplicates.
void hierarchy_add_extending_modules(struct package *package, package_list modules);
