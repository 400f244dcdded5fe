// Translates EasyBuild's easyconfigs, which use a small subset of Python, into Lua.
#pragma once

#include "base/error.h"

#include <lua.h>

typedef LIST(int) line_map;

struct translation {
    const char *lua;
    line_map source_lines; // the Python line number of each line of `lua`
    // Meaningful after a failure: the source is valid Python up to the error, but uses a construct
    // outside the subset.
    bool is_unsupported;
    bool is_parsed; // the whole source was parsed as Python
};

// Translates the Python `source` into `translation`. On a syntax error or an unsupported construct,
// returns false and sets `error` with a line number but no file name.
[[nodiscard]] bool python_translate(const char *source, struct translation *translation,
                                    struct error *error);

// The names of the engine's Lua globals that translated code uses.
#define PYTHON_REQUIRED_GLOBALS "py tuple any_of ordered ipairs table None"

// Pushes the `py` table, whose functions implement Python's operations for translated code. May
// raise a Lua error.
void python_push_library(lua_State *lua);

// Returns the canonical name of the easyconfig parameter `name`, or `name` if it is not an alias.
const char *python_canonicalize_parameter(const char *name);

// Returns the canonical name of the template `name`, or `name` if it is not an alias.
const char *python_canonicalize_template(const char *name);

// Returns the canonical name of the constant `name`, or `name` if it is not an alias.
const char *python_canonicalize_constant(const char *name);

// Replaces the Lua terms and examples in the message and hint of `error` with Python's.
void python_reword_error(struct error *error);
