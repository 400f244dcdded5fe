#include "recipe/lua_stdlib.h"

#include "recipe/constants.h"

#include <lauxlib.h>
#include <lualib.h>

// Removes the duplicate keys from the list of { key, value } pairs at `list_index`. As in a Python
// dict, a key keeps its first position and takes its last value.
static void merge_duplicate_keys(lua_State *lua, int list_index)
{
    lua_newtable(lua); // maps each key to its position
    int positions_index = lua_gettop(lua);
    int item_index = positions_index + 1, key_index = positions_index + 2;
    lua_Integer kept_count = 0, count = (lua_Integer)lua_rawlen(lua, list_index);
    for (lua_Integer i = 1; i <= count; i++) {
        bool is_pair = lua_rawgeti(lua, list_index, i) == LUA_TTABLE &&
                       lua_rawgeti(lua, item_index, 1) != LUA_TNIL;
        lua_Integer position = 0;
        if (is_pair) {
            if (!lua_isinteger(lua, key_index) && lua_type(lua, key_index) != LUA_TSTRING)
                luaL_error(lua, "a table or dict has a key that is not a string");
            lua_pushvalue(lua, key_index);
            lua_rawget(lua, positions_index);
            position = lua_tointeger(lua, -1); // zero for a new key
        }
        if (!position)
            position = ++kept_count;
        lua_pushnil(lua);
        lua_rawseti(lua, list_index, i);
        lua_pushvalue(lua, item_index);
        lua_rawseti(lua, list_index, position);
        if (is_pair) {
            lua_settop(lua, key_index);
            lua_pushinteger(lua, position);
            lua_rawset(lua, positions_index);
        }
        lua_settop(lua, positions_index);
    }
    lua_pop(lua, 1);
}

// Implements tuple(), any_of() and ordered(). The upvalue is the name of the metatable to set.
static int set_table_kind(lua_State *lua)
{
    const char *metatable_name = lua_tostring(lua, lua_upvalueindex(1));
    luaL_checktype(lua, 1, LUA_TTABLE);
    lua_settop(lua, 1);
    if (str_equal(metatable_name, ORDERED_METATABLE))
        merge_duplicate_keys(lua, 1);
    luaL_setmetatable(lua, metatable_name);
    return 1;
}

// The iterator that pairs() returns. It skips the keys that the loop has removed from the table.
static int get_next_sorted_pair(lua_State *lua)
{
    const int table_index = lua_upvalueindex(1), keys_index = lua_upvalueindex(2);
    const int position_index = lua_upvalueindex(3);
    for (;;) {
        lua_Integer position = lua_tointeger(lua, position_index) + 1;
        lua_pushinteger(lua, position);
        lua_replace(lua, position_index);
        if (lua_rawgeti(lua, keys_index, position) == LUA_TNIL)
            return 1;
        lua_pushvalue(lua, -1);
        if (lua_rawget(lua, table_index) != LUA_TNIL)
            return 2;
        lua_pop(lua, 2);
    }
}

// Implements pairs(). Lua's own order varies between runs, but a recipe must be deterministic.
static int create_sorted_iterator(lua_State *lua)
{
    luaL_checktype(lua, 1, LUA_TTABLE);
    lua_settop(lua, 1);
    struct sorted_keys keys;
    table_collect_sorted_keys(lua, 1, &keys);
    lua_pushvalue(lua, 1);
    lua_newtable(lua);
    for (size_t i = 0; i < keys.count; i++) {
        table_push_key(lua, &keys.items[i]);
        lua_rawseti(lua, -2, (lua_Integer)i + 1);
    }
    lua_pushinteger(lua, 0);
    lua_pushcclosure(lua, get_next_sorted_pair, 3);
    return 1;
}

// Removes the null-terminated `names` from the table at the top of the stack.
static void remove_fields(lua_State *lua, const char *const *names)
{
    for (; *names; names++) {
        lua_pushnil(lua);
        lua_setfield(lua, -2, *names);
    }
}

void stdlib_open_full(lua_State *lua)
{
    int top = lua_gettop(lua);
    luaL_checkstack(lua, 8, nullptr);
    if (lua_getglobal(lua, "pairs") == LUA_TNIL) {
        luaL_requiref(lua, LUA_GNAME, luaopen_base, 1);
        remove_fields(lua, (const char *const[]){"_G", "collectgarbage", "dofile", "getmetatable",
                                                 "load", "loadfile", "pcall", "print", "rawequal",
                                                 "rawget", "rawlen", "rawset", "setmetatable",
                                                 "warn", "xpcall", nullptr});
        lua_register(lua, "pairs", create_sorted_iterator);
        luaL_requiref(lua, LUA_STRLIBNAME, luaopen_string, 1);
        luaL_requiref(lua, LUA_TABLIBNAME, luaopen_table, 1);
        luaL_requiref(lua, LUA_MATHLIBNAME, luaopen_math, 1);
        remove_fields(lua, (const char *const[]){"random", "randomseed", nullptr});
    }
    lua_settop(lua, top);
}

// The initial __index metamethod of strings. It runs at most once, because opening the string
// library replaces the metatable.
static int open_string_library_on_index(lua_State *lua)
{
    luaL_requiref(lua, LUA_STRLIBNAME, luaopen_string, 1);
    lua_pushvalue(lua, 2);
    lua_rawget(lua, -2);
    return 1;
}

void stdlib_open_minimal(lua_State *lua)
{
    lua_pushliteral(lua, "");
    lua_newtable(lua);
    lua_pushcfunction(lua, open_string_library_on_index);
    lua_setfield(lua, -2, "__index");
    lua_setmetatable(lua, -2);

    static const struct {
        const char *name, *metatable_name;
    } constructors[] = {
        {"tuple", TUPLE_METATABLE}, {"any_of", TUPLE_METATABLE}, {"ordered", ORDERED_METATABLE}};
    for (size_t i = 0; i < COUNT_OF(constructors); i++) {
        luaL_newmetatable(lua, constructors[i].metatable_name);
        lua_pushstring(lua, constructors[i].metatable_name);
        lua_pushcclosure(lua, set_table_kind, 1);
        lua_setglobal(lua, constructors[i].name);
    }
    lua_pushlightuserdata(lua, nullptr);
    lua_setglobal(lua, "None");
    lua_settop(lua, 0);
}

int stdlib_push_global(lua_State *lua, const char *name)
{
    if (str_equal(name, "ipairs") || str_equal(name, LUA_TABLIBNAME))
        stdlib_open_full(lua);
    return lua_getglobal(lua, name);
}

bool stdlib_push_constant(lua_State *lua, const char *name)
{
    // Lua's memory limit does not cover the arena, which an infinite loop would otherwise fill.
    struct arena_mark mark = arena_get_mark();
    const struct value *constant = constant_find_value(name);
    if (constant)
        value_to_lua(lua, constant);
    arena_release(mark);
    return constant != nullptr;
}

string_list stdlib_list_names(lua_State *lua)
{
    string_list names = STRING_LIST("true", "false", "nil");
    lua_pushglobaltable(lua);
    for (lua_pushnil(lua); lua_next(lua, -2); lua_pop(lua, 1))
        PUSH(names, str_dup(lua_tostring(lua, -2)));
    lua_pop(lua, 1);
    string_list_sort(&names);
    return names;
}
