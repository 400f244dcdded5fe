// The declarations of an easyblock: its parent, parameters and build options. Its step functions
// are not represented here, because only the worker calls them.
#pragma once

#include "base/map.h"
#include "recipe/definition_loader.h"
#include "recipe/parameters.h"

extern const struct definition_kind easyblock_kind;

struct easyblock {
    const char *name, *description;
    const struct easyblock *parent; // may be nullptr
    parameter_list parameters;      // excludes the inherited ones
    const struct value *options;    // maps names to declarations; excludes the inherited ones
    struct map parameters_by_name;  // includes the inherited ones, but not the core parameters
};

// Sets `easyblock` to the easyblock `name` of `site`, loading it on first use. Fails, and sets
// `easyblock` to nullptr, if it is missing or invalid.
[[nodiscard]] bool easyblock_find(struct site_config *site, const char *name,
                                  const struct easyblock **easyblock, struct error *error);
// Returns the parameter `name` from `easyblock`, its ancestors or the core parameters, or nullptr
// if there is none. `easyblock` may be nullptr.
const struct parameter *easyblock_find_parameter(const struct easyblock *easyblock,
                                                 const char *name);
// Returns the names of the core parameters and of those that `easyblock` and its ancestors declare.
// `easyblock` may be nullptr.
string_list easyblock_list_parameter_names(const struct easyblock *easyblock);
