// Search path variables whose readers fall back on a default only while the variable is unset or
// empty. A module that adds to such a variable must add that default too.
#pragma once

#include "base/string.h"

struct path_default {
    const char *variable, *delimiter;
    const char *value; // may be empty, for readers that expand an empty entry to their default
};

// Returns the default of `variable`, or nullptr if it has none.
const struct path_default *path_default_find(const char *variable);
// Appends to `lua` a call that adds `path_default` on load, and removes it with the last module
// that needs it. The call must precede the module's own changes to the variable. `is_first` must be
// true for the first call in a modulefile, which also defines the Lua function.
void path_default_write(struct buffer *lua, const struct path_default *path_default, bool is_first);
