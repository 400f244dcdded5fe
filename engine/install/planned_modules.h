// Loads the modules of a build, and makes Lmod select the planned modulefile for each.
#pragma once

#include "base/key_value.h"
#include "install/workspace.h"

// Applies the Lmod `commands` to `environment`, as load_cache_run_lmod() does with
// `load_cache_file`. If a modulefile of the same name shadows one of `planned_modulefiles`, loads
// again with a directory of symlinks in `workspace` first on MODULEPATH. Fails if Lmod fails or
// still selects another modulefile.
[[nodiscard]] bool planned_modules_load(int load_cache_file, string_list commands,
                                        kv_list planned_modulefiles,
                                        const struct workspace *workspace, kv_list *environment,
                                        struct error *error);
