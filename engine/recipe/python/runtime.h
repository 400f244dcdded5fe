// Helpers for the functions of `py`, which operate on Python values that are represented as Lua
// values. Any of them may raise a Lua error. They allocate only through Lua, so its memory limit
// applies. The parameters `index`, `list`, `dict` and `key` are Lua stack indexes.
#pragma once

#include <lauxlib.h>

enum py_kind { PY_NONE, PY_BOOL, PY_INT, PY_FLOAT, PY_STR, PY_LIST, PY_TUPLE, PY_DICT, PY_OTHER };

// Returns the Python type of the value at `index`. An empty plain table is a list.
enum py_kind py_get_kind(lua_State *lua, int index);

// Returns Python's name for the type of the value at `index`.
const char *py_get_type_name(lua_State *lua, int index);

// Raises a TypeError unless the value at `index` has the type `kind`.
void py_check_kind(lua_State *lua, int index, enum py_kind kind);

// Returns the string at `index`. Raises a TypeError for any other type.
const char *py_check_string(lua_State *lua, int index);

// Returns the integer at `index`, or 0 or 1 for a boolean. Raises a TypeError for any other type.
lua_Integer py_check_integer(lua_State *lua, int index);

// Raises an AttributeError that names `method` unless the first argument has the type `kind`.
void py_check_receiver(lua_State *lua, enum py_kind kind, const char *method);

// Pushes None.
void py_push_none(lua_State *lua);

// Pushes an empty list or tuple, according to `kind`, and returns its stack index.
int py_push_empty_sequence(lua_State *lua, enum py_kind kind);

// Pops a value and appends it to `list`.
void py_append(lua_State *lua, int list);

// Pushes the sequence that `for` iterates over for the value at `index`: a list or tuple itself, a
// dict's keys, or a string's characters. Returns its length. Raises a TypeError for any other type.
lua_Integer py_push_items(lua_State *lua, int index);

// Pushes the list of the { key, value } pairs of `dict`, and returns its length.
lua_Integer py_push_pairs(lua_State *lua, int dict);

// Raises an error unless `key` is a string, an integer or None, which are the supported dict keys.
void py_check_key(lua_State *lua, int key);

// Pushes the { key, value } pair for `key` in the ordered table `dict` and returns true. If there
// is no such pair, pushes nil and returns false.
bool py_push_pair(lua_State *lua, int dict, int key);

// Pushes the value of `key` in `dict` and returns true. If the key is absent, pushes nothing and
// returns false.
bool py_lookup(lua_State *lua, int dict, int key);

// Replaces the key at the top of the stack with its value in `dict`, or raises a KeyError.
void py_replace_key_with_value(lua_State *lua, int dict);

// Returns the result of Python's == for the values at the stack indexes `left` and `right`.
bool py_equal(lua_State *lua, int left, int right);

// Pushes and returns str() of the value at `index`, or repr() if `as_repr` is set.
const char *py_push_string(lua_State *lua, int index, bool as_repr);

// Returns the number of UTF-8 characters in `text`.
size_t py_count_characters(const char *text);

// Returns the rest of `text` after `count` UTF-8 characters, or its end if it has fewer.
const char *py_skip_characters(const char *text, lua_Integer count);

// Raises an error that `construct`, a noun phrase, is outside the subset. Like luaL_error, it does
// not return.
int py_raise_unsupported(lua_State *lua, const char *construct);

// The functions of `py`, by the file that defines them. Their names appear in converted recipes.
extern const luaL_Reg py_operator_functions[], py_collection_functions[], py_string_functions[],
    py_format_functions[];
