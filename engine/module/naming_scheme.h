// Module naming schemes, which determine where in the modules directory a modulefile goes. In a
// hierarchy, a level is a directory such as Core or Compiler/GCC/13, and loading a compiler or an
// MPI module adds the level of the packages that were built with it to MODULEPATH.
#pragma once

#include "base/string.h"

enum naming_scheme { SCHEME_FLAT, SCHEME_HIERARCHICAL, SCHEME_LUMI };
// The names of the schemes, in the order of the enum.
#define SCHEME_NAMES "EasyBuildMNS HierarchicalMNS LUMI_FlatMNS"

// The top level of a hierarchy.
#define CORE_LEVEL "Core"

// Returns the scheme called `name`, or SCHEME_FLAT if `name` is not among SCHEME_NAMES.
enum naming_scheme scheme_parse_name(const char *name);

// Returns the level that the package `name` of `module_class` adds to MODULEPATH, or nullptr if it
// adds none. `version` excludes the toolchain. `level` is the package's own level or, for a
// toolchain, the level that its components add.
const char *scheme_get_modulepath_extension(const char *name, const char *version,
                                            const char *module_class, const char *level);
// Returns the directory of `level` next to each Core directory on `module_path`. If `level` is the
// top level or nullptr, returns all of `module_path`.
string_list scheme_get_level_directories(string_list module_path, const char *level);
// Returns `module_path` without the lower levels that loaded modules have added to it.
string_list scheme_get_top_directories(string_list module_path);
