// Runs the code of a recipe and records the globals that it assigns.
#pragma once

#include "recipe/recipe.h"

// Runs the first of `files` in `interpreter`, then the site's `parse` hooks, and fills the path,
// files, options and assignments of `recipe`. `extends` takes its bases from the remaining `files`,
// and then from `search_path`. Fails on a Lua error, or if an assigned value is not valid data.
[[nodiscard]] bool recipe_evaluate(struct interpreter *interpreter, recipe_file_list files,
                                   string_list search_path, struct recipe *recipe,
                                   struct error *error);
// Pushes the Lua value that the recipe has assigned to the global `name`, or nil. May raise a Lua
// error.
void recipe_push_global(lua_State *lua, const char *name);
// Returns true if `name` starts with "local_", which in EasyBuild marks a global that is not a
// parameter. A recipe can read such variables of the recipes that it extends.
bool is_helper_variable(const char *name);

// Returns the environment variable `name`, or nullptr if it is unset, and records a set variable in
// the `environment_inputs` of the recipe that is being evaluated. Raises a Lua error if `name` is
// invalid or if the evaluation has finished.
const char *recipe_read_environment_variable(lua_State *lua, const char *name);
// Raises Python's NameError for the undefined `name`, with a suggestion for a misspelling.
[[noreturn]] void recipe_raise_name_error(lua_State *lua, const char *name);
