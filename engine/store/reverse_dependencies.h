// Finds the dependents of each installation, and the installations that nothing needs.
#pragma once

#include "store/inventory.h"

// Sets the dependents of `installations`, which are all those in `store`. The dependents include
// the modules of any tool on `module_path`, and the active runs. `queued_modules` are the modules
// that queued Slurm jobs will use.
void inventory_find_dependents(installation_list installations, const struct store *store,
                               string_list module_path, string_list queued_modules);
// Returns those of `installations` that are neither requested nor needed by a dependent that stays,
// each before its own dependencies. inventory_find_dependents() must have been called on them.
installation_list inventory_find_garbage(installation_list installations);
