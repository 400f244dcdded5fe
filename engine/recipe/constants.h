// The upper-case constants that recipes can use, such as SYSTEM and SOURCE_TAR_GZ.
#pragma once

#include "recipe/value.h"

// The version that marks a dependency as an external module.
constexpr char EXTERNAL_MODULE_MARKER[] = "EXTERNAL_MODULE";
// The name and the version of the system toolchain.
constexpr char SYSTEM_TOOLCHAIN[] = "system";

// Returns the value of the constant `name`, or nullptr if there is no such constant.
const struct value *constant_find_value(const char *name);
// Returns the names of all constants.
string_list constant_list_names(void);

// Returns the host's CPU architecture, such as "x86_64".
const char *host_get_architecture(void);
// Returns the entry of `map` with the key arch=<the host's architecture>, or else that with the key
// arch=*, or else None.
const struct value *host_select_architecture_entry(const struct value *map);
