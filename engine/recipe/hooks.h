// A site's hooks. Each hooks file is Lua code that returns a table of functions.
#pragma once

#include "recipe/interpreter.h"

// Appends the hooks file `path` to `site`, and runs it to check what it returns. Fails with
// STATUS_OPTION if the file is unreadable or invalid.
[[nodiscard]] bool hooks_add_file(struct site_config *site, const char *path, struct error *error);

// Returns the number of hooks files in `site`.
size_t hooks_get_file_count(const struct site_config *site);
// Pushes the function `name` of the hooks file with the zero-based `file_index`, and returns true.
// If there is no such function, returns false and leaves other values on the stack, which the
// caller must remove. May raise a Lua error.
[[nodiscard]] bool hooks_push_function(lua_State *lua, size_t file_index, const char *name);
