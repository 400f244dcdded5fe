// The core parameters, which every recipe can set. Their table drives validation, defaults and the
// reference documentation. An easyblock declares further parameters.
#pragma once

#include "recipe/value.h"

struct parameter {
    const char *name;
    const char *type; // in the syntax of value_check_type()
    const struct value *default_value;
    const char *help;
    bool is_per_pass;               // a list as its value requests one build pass for each item
    bool defers_expansion;          // the code that uses the value expands its templates
    const char *unsupported_reason; // why a recipe must not set it; nullptr if it is supported
};

typedef LIST(const struct parameter *) parameter_list;

// Returns all core parameters, in the order of the reference documentation.
parameter_list core_parameter_list_all(void);
// Returns the core parameter `name`, or nullptr if there is none.
const struct parameter *core_parameter_find(const char *name);

// The values of `moduleclass` that need no --moduleclasses.
constexpr char MODULE_CLASSES[] =
    "base ai astro bio cae chem compiler data dataset debugger devel geo ide lang lib math mpi "
    "numlib perf phys quantum system toolchain tools vis";
