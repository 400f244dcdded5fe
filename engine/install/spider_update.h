// Keeps the Lmod spider caches of the store's module directories up to date.
#pragma once

#include "install/install.h"

struct spider_counts {
    size_t package_count;   // in all caches
    size_t rescanned_count; // of the packages that Lmod had to read again
};

// Updates the caches of the store of `settings` by running Lmod in a sandbox on the packages that
// have changed, and sets `counts`. `removed_modulefiles` may belong to another naming scheme. Fails
// if Lmod or a write fails, which only makes `module spider` slower.
[[nodiscard]] bool spider_update_caches(const struct build_settings *settings,
                                        string_list removed_modulefiles,
                                        struct spider_counts *counts, struct error *error);
