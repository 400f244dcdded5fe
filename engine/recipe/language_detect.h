// Determines the language of a recipe file: it is Lua if it compiles as Lua, and otherwise
// EasyBuild's subset of Python.
#pragma once

#include "recipe/recipe.h"

#include <lua.h>

// Compiles `file`, translating it first if it is Python, pushes the chunk, and sets
// `file->is_python`. Raises a Lua error if the file is valid in neither language.
void language_detect_and_load(lua_State *lua, struct recipe_file *file);
