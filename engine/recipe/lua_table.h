// Lua tables as recipes see them: keys have a deterministic order, and a metatable marks a table as
// a tuple or as an ordered map.
#pragma once

#include <lua.h>
#include <stddef.h>

// The registry names of the metatables that `tuple` and `ordered` set. An ordered map is a list of
// { key, value } pairs.
constexpr char TUPLE_METATABLE[] = "tuple";
constexpr char ORDERED_METATABLE[] = "ordered";

constexpr size_t INLINE_KEY_CAPACITY = 16;

struct table_key {
    const char *text; // owned by the table; nullptr if the key is an integer
    lua_Integer integer;
};

// The keys of a table: the integers in ascending order, then the strings in byte order.
struct sorted_keys {
    struct table_key *items; // points to `inline_items` or to a Lua userdata
    size_t count;
    struct table_key inline_items[INLINE_KEY_CAPACITY];
};

// Returns true if the value at `index` has the metatable that is registered as `metatable_name`.
bool table_has_metatable(lua_State *lua, int index, const char *metatable_name);

// Fills `keys` from the table at the absolute `table_index`. Pushes one value, which must stay on
// the stack while `keys` is in use. Raises a Lua error if a key is neither a string nor an integer.
void table_collect_sorted_keys(lua_State *lua, int table_index, struct sorted_keys *keys);
// Pushes `key` as a Lua string or integer.
void table_push_key(lua_State *lua, const struct table_key *key);
// Pushes a list of the { key, value } pairs of the table at `table_index`, sorted by key. May raise
// a Lua error.
void table_push_sorted_pairs(lua_State *lua, int table_index);
