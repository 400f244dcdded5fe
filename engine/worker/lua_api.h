// The build API: the argument `b` of the step functions in recipes, easyblocks and hooks.
#pragma once

#include "worker/worker.h"

// Pushes onto the stack of `lua` a `b` that acts on `worker`. With `is_for_recipe`, its methods
// expand templates in commands and paths. Otherwise they do not, and `b.params` provides the
// parameters already expanded. May raise a Lua error.
void build_api_push(lua_State *lua, struct worker *worker, bool is_for_recipe);
