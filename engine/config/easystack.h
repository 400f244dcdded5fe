// Reads EasyBuild's easystack files: YAML lists of recipes, each with its own options.
#pragma once

#include "config/options.h"

typedef LIST(struct options) options_list;

// Reads the easystack at `path` into one or more `batches`. Each batch is a copy of `base_options`
// with an entry's options applied and its recipe as the argument. Consecutive entries with the same
// options form one batch, so that they are built in parallel. Fails if the file is unreadable or
// invalid, or if `base_options` has arguments.
[[nodiscard]] bool easystack_read(const char *path, const struct options *base_options,
                                  options_list *batches, struct error *error);
