// Removes installations, each in its own transaction.
#pragma once

#include "store/inventory.h"

// Receives the `text` of a warning. Several threads may call it at once.
typedef void removal_warning_callback(const char *text);

// Fails with STATUS_MODULE if another tool wrote a modulefile of one of `installations`.
[[nodiscard]] bool removal_check_modulefiles(installation_list installations, struct error *error);

// Removes `ordered`, a result of removal_order_sort() or inventory_find_garbage(). Calls `warn`
// before it waits for another run's lock, and for the user's files that it preserves. After a
// failure, it completes the current batch and fails with the first error of that batch.
[[nodiscard]] bool removal_remove_all(installation_list ordered, removal_warning_callback *warn,
                                      struct error *error);
