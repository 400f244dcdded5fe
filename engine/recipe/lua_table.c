#include "recipe/lua_table.h"

#include <lauxlib.h>
#include <stdlib.h>
#include <string.h>

bool table_has_metatable(lua_State *lua, int index, const char *metatable_name)
{
    if (!lua_getmetatable(lua, index))
        return false;
    luaL_getmetatable(lua, metatable_name);
    bool is_equal = lua_rawequal(lua, -1, -2);
    lua_pop(lua, 2);
    return is_equal;
}

static int compare_keys(const void *first, const void *second)
{
    const struct table_key *a = first, *b = second;
    if (a->text && b->text)
        return strcmp(a->text, b->text);
    if (a->text || b->text)
        return a->text ? 1 : -1;
    return (a->integer > b->integer) - (a->integer < b->integer);
}

static size_t count_entries(lua_State *lua, int table_index)
{
    size_t count = 0;
    for (lua_pushnil(lua); lua_next(lua, table_index); lua_pop(lua, 1))
        count++;
    return count;
}

void table_collect_sorted_keys(lua_State *lua, int table_index, struct sorted_keys *keys)
{
    struct table_key *items = keys->inline_items;
    size_t count = 0;
    bool is_sorted = true;
    lua_pushnil(lua); // replaced by the userdata, if one is needed
    int storage_index = lua_gettop(lua);
    for (lua_pushnil(lua); lua_next(lua, table_index); lua_pop(lua, 1)) {
        if (count == INLINE_KEY_CAPACITY) {
            items = lua_newuserdatauv(lua, count_entries(lua, table_index) * sizeof *items, 0);
            memcpy(items, keys->inline_items, sizeof keys->inline_items);
            lua_replace(lua, storage_index);
        }
        struct table_key *key = &items[count++];
        *key = (struct table_key){};
        if (lua_isinteger(lua, -2))
            key->integer = lua_tointeger(lua, -2);
        else if (lua_type(lua, -2) == LUA_TSTRING)
            key->text = lua_tostring(lua, -2);
        else
            luaL_error(lua, "a table's keys must be strings or integers");
        is_sorted = is_sorted && (key == items || compare_keys(key - 1, key) < 0);
    }
    if (!is_sorted)
        qsort(items, count, sizeof *items, compare_keys);
    keys->items = items;
    keys->count = count;
}

void table_push_key(lua_State *lua, const struct table_key *key)
{
    if (key->text)
        lua_pushstring(lua, key->text);
    else
        lua_pushinteger(lua, key->integer);
}

void table_push_sorted_pairs(lua_State *lua, int table_index)
{
    table_index = lua_absindex(lua, table_index);
    struct sorted_keys keys;
    table_collect_sorted_keys(lua, table_index, &keys);
    lua_newtable(lua);
    for (size_t i = 0; i < keys.count; i++) {
        lua_createtable(lua, 2, 0);
        table_push_key(lua, &keys.items[i]);
        lua_rawseti(lua, -2, 1);
        table_push_key(lua, &keys.items[i]);
        lua_rawget(lua, table_index);
        lua_rawseti(lua, -2, 2);
        lua_rawseti(lua, -2, (lua_Integer)i + 1);
    }
    lua_remove(lua, -2);
}
