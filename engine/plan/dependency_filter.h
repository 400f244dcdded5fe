// Implements --filter-deps: dependencies that the host provides are neither planned nor loaded.
#pragma once

#include "base/key_value.h"

// Parses `items` into `filter`, which maps each name to a version range; an empty range matches all
// versions. An item is NAME, NAME=VERSION or NAME=LOW:HIGH. A bound is optional, and is exclusive
// if its bracket faces away from it, as in [1:2[. Returns false and sets `error` for an invalid
// item.
[[nodiscard]] bool dependency_filter_parse(string_list items, kv_list *filter, struct error *error);

// Returns true if `filter` removes the dependency on `name` at `version`.
bool dependency_filter_matches(kv_list filter, const char *name, const char *version);
