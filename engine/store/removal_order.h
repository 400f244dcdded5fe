// The order in which installations are removed. An installation is always removed before its
// dependencies, so that every remaining installation still works if the removal is interrupted.
#pragma once

#include "store/inventory.h"

// Stores the installations of `requested` in `ordered`, once each and dependents first. Their
// `dependents` must have been filled in by inventory_find_dependents(). Fails with
// STATUS_DEPENDENCY if one has a dependent that is not in `requested`.
[[nodiscard]] bool removal_order_sort(installation_list requested, installation_list *ordered,
                                      struct error *error);

typedef LIST(installation_list) removal_batch_list;

// Splits `ordered`, a result of removal_order_sort() or inventory_find_garbage(), into batches that
// must be removed one after the other. The installations of one batch do not depend on each other,
// so they can be removed in parallel.
removal_batch_list removal_order_split_into_batches(installation_list ordered);
