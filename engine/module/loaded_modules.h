// Compares the modulefiles that Lmod loaded with the planned ones. Lmod selects a modulefile by
// name, from the first directory of MODULEPATH that has it, so another build can shadow the planned
// one.
#pragma once

#include "base/key_value.h"

struct module_mismatch {
    const char *name, *planned_path, *loaded_path;
};
typedef LIST(struct module_mismatch) module_mismatch_list;

// Returns the modules that are loaded in `environment` from a file that `planned` does not accept.
// `planned` has an entry NAME=PATH for each acceptable modulefile; the last entry of a name is the
// preferred one. Modules that have no entry are not checked.
module_mismatch_list loaded_modules_find_mismatches(kv_list planned, kv_list environment);
// Fails with STATUS_MODULE if loaded_modules_find_mismatches() finds a mismatch between `planned`
// and `environment`.
[[nodiscard]] bool loaded_modules_check_paths(kv_list planned, kv_list environment,
                                              struct error *error);
