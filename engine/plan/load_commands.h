// Generates the Lmod commands that load packages of a plan. A command is a string of shell-quoted
// arguments, such as "load zlib/1.3". In every function, `module_root` is the directory that the
// plan writes its modules to.
#pragma once

#include "plan/plan.h"

// Returns `packages` and everything that their modules load, each after its dependencies.
package_list load_get_closure(package_list packages);

// Returns the closure of `packages` without external modules and without the dependencies of
// third-party modulefiles, since only Lmod can tell which files those resolve to.
package_list load_get_known_closure(package_list packages);

// Returns the MODULEPATH directory in which the load name of `package` resolves.
const char *load_get_module_directory(const struct package *package, const char *module_root);

// Returns the commands that load `packages` in an environment that has the plan's module path.
string_list load_get_commands(package_list packages, const char *module_root);

// Returns NAME=PATH for each modulefile that the commands for `packages` are expected to load. If
// two builds have the same load name, the last one in `packages` is returned, or both if neither is
// in `packages`.
kv_list load_get_modulefiles(package_list packages, const char *module_root);

// Returns the commands that make `package` loadable, without the one that loads it.
string_list load_get_setup_commands(const struct package *package, const char *module_root);

// Returns shell lines that load `packages` without relying on MODULEPATH. If the site's `stack` of
// modules is not empty, the lines first purge the environment and load that stack.
string_list load_get_shell_lines(package_list packages, const char *module_root, string_list stack);

// Returns the packages that the modulefile of `package` loads. In a hierarchy this excludes its
// parents and their dependencies, which are already loaded.
package_list load_get_direct_dependencies(const struct package *package);
