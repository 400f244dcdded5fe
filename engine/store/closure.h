// Computes the transitive run-time dependencies of installations from their records.
#pragma once

#include "store/inventory.h"

// Returns a map from the visible module name of each of `installations` to that installation.
struct map inventory_index_by_module(installation_list installations);
// Returns the direct and indirect dependencies of `installation`, as a map whose keys are visible
// module names. `by_module` is a result of inventory_index_by_module(); a dependency that is not in
// it is included too.
struct map inventory_get_closure(const struct installation *installation,
                                 const struct map *by_module);
