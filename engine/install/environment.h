// Creates the environment in which a build's commands run.
#pragma once

#include "install/install.h"

#define SYSTEM_PATH "/usr/local/bin:/usr/bin:/bin:/usr/local/sbin:/usr/sbin:/sbin"

// Returns a build's PATH before any module is loaded.
const char *environment_get_search_path(void);
// Returns, sorted, the variables of this process that a build inherits under `settings` and that
// may change its output.
kv_list environment_get_build_inputs(const struct build_settings *settings);

// Returns an environment with no loaded modules, for a build in `workspace` that runs
// `lmod_program`. It inherits only the variables on an allowlist and those that `settings` keep.
kv_list environment_create_clean(const struct build_settings *settings, const char *lmod_program,
                                 const struct workspace *workspace);
// Adds the toolchain variables of `package` to `environment`, in which its dependencies are loaded.
// If RPATH is enabled, also adds the linker wrapper for `install_directory`.
void environment_add_toolchain(kv_list *environment, const struct package *package,
                               const char *install_directory);
// Adds this process's proxy and certificate variables to `environment`.
void environment_add_network(kv_list *environment);
