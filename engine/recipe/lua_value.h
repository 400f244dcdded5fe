// Converts between Lua data and `struct value`.
#pragma once

#include "recipe/value.h"

#include <lua.h>

// The amount of data converted so far. The size limits apply to the total of all conversions that
// share one budget.
struct value_budget {
    size_t value_count, string_bytes;
};

// Converts the Lua value at `index` to `value`, and adds its size to `budget`. Fails with
// STATUS_BAD_RECIPE if a limit is exceeded or if a table is neither a list nor a map; `label`
// identifies the value in the message. May also raise a Lua error.
[[nodiscard]] bool value_from_lua(lua_State *lua, int index, const char *label,
                                  struct value_budget *budget, const struct value **value,
                                  struct error *error);
// Pushes `value`. None is pushed as nil, but within a table it becomes the Lua value `None`. May
// raise a Lua error.
void value_to_lua(lua_State *lua, const struct value *value);
