// Writes the part of a modulefile that sets environment variables.
#pragma once

#include "base/key_value.h"
#include "recipe/site_config.h"
#include "recipe/value.h"

// Appends to `lua` the statements that set `literal_variables` and `extra_variables`, except for
// those that `site` filters. `extra_variables` has the form of modextravars: $NAME and ${NAME}
// expand to another variable's value, and $$NAME yields the text $NAME. Fails with
// STATUS_MODULE_WRITE if a value is too large.
[[nodiscard]] bool modulefile_write_variables(const struct site_config *site, struct buffer *lua,
                                              kv_list literal_variables,
                                              const struct value *extra_variables,
                                              struct error *error);
