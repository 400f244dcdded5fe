// The methods of the build API, such as b:run() and b:copy().
#pragma once

#include "worker/worker.h"

// One call of a method from Lua. The arguments are on the stack from index 1, without `b`.
struct api_call {
    lua_State *lua;
    struct worker *worker;
    bool is_for_recipe; // templates in string arguments are expanded
    struct error *error;
    int result_count; // the number of values that the method has pushed
};

struct api_method {
    const char *name;
    // Returns false and sets the error of `call` on failure, for the caller to raise. May also
    // raise a Lua error itself.
    bool (*function)(struct api_call *call);
};

// All methods, followed by a row whose name is nullptr.
extern const struct api_method api_methods[];
