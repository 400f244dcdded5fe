// The globals that recipes, easyblocks, toolchains and hooks share: a deterministic subset of Lua's
// standard library without I/O, plus `tuple`, `any_of`, `ordered` and `None`.
#pragma once

#include "recipe/lua_table.h"
#include "recipe/lua_value.h"

#include <lua.h>

// Defines only the globals that every recipe translated from Python needs. Opening the full library
// would take longer than evaluating most of those recipes.
void stdlib_open_minimal(lua_State *lua);
// Defines the remaining globals, unless they are already defined. It must be called before any code
// runs that was not translated from Python. May raise a Lua error.
void stdlib_open_full(lua_State *lua);
// Pushes the global `name` and returns its type, like lua_getglobal(). Opens the full library first
// if `name` is a part of it that translated code uses. May raise a Lua error.
int stdlib_push_global(lua_State *lua, const char *name);
// Pushes the value of the recipe constant `name` and returns true. If there is no such constant,
// pushes nothing and returns false. May raise a Lua error.
[[nodiscard]] bool stdlib_push_constant(lua_State *lua, const char *name);
// Returns the sorted names of the defined globals, and true, false and nil. May raise a Lua error.
string_list stdlib_list_names(lua_State *lua);
