#include "recipe/lua_value.h"

#include "recipe/lua_table.h"

#include <lauxlib.h>

constexpr int MAX_NESTING_DEPTH = 32;
constexpr size_t MAX_VALUE_COUNT = 500'000;
constexpr size_t MAX_STRING_BYTES = 32 * 1024 * 1024;

struct conversion {
    lua_State *lua;
    const char *label;
    struct value_budget *budget;
    struct error *error;
};

[[nodiscard]] static bool pop_value(const struct conversion *conversion, int depth,
                                    const struct value **result);

// `reason` is a predicate that follows the label of the value.
[[nodiscard]] static bool fail_conversion(const struct conversion *conversion, const char *reason)
{
    return fail(conversion->error, STATUS_BAD_RECIPE, "%s %s", conversion->label, reason);
}

// Turns `value`, a list of { key, value } pairs, into an ordered map.
[[nodiscard]] static bool convert_pairs_to_map(const struct conversion *conversion,
                                               struct value *value)
{
    value_list pairs = value->items;
    *value = (struct value){.kind = VALUE_MAP, .is_ordered = true};
    EACH (pair, pairs) {
        const struct value *key = value_get_item(*pair, 0);
        if (!value_is_sequence(*pair) || (*pair)->items.count != 2 || key->kind != VALUE_STRING)
            return fail_conversion(
                conversion, "has an ordered table with an item that is not { 'key', value }");
        PUSH(value->keys, key->text);
        PUSH(value->items, value_get_item(*pair, 1));
    }
    return true;
}

// Converts the table at the top of the stack.
[[nodiscard]] static bool convert_table(const struct conversion *conversion, int depth,
                                        struct value *value)
{
    lua_State *lua = conversion->lua;
    if (depth > MAX_NESTING_DEPTH)
        return fail_conversion(
            conversion,
            str_format("is nested deeper than the limit of %d levels, or contains itself",
                       MAX_NESTING_DEPTH));
    luaL_checkstack(lua, 12, nullptr);
    int table_index = lua_gettop(lua);
    struct sorted_keys keys;
    table_collect_sorted_keys(lua, table_index, &keys);
    size_t count = keys.count;
    bool is_map = count && keys.items[count - 1].text;
    if (is_map && !keys.items[0].text)
        return fail_conversion(conversion,
                               "has a table that mixes positional items with key = value items");
    if (count && !is_map &&
        (keys.items[0].integer != 1 || keys.items[count - 1].integer != (lua_Integer)count))
        return fail_conversion(conversion, "has a list with a gap; write None instead of nil");

    if (is_map)
        value->kind = VALUE_MAP;
    else if (table_has_metatable(lua, table_index, TUPLE_METATABLE))
        value->kind = VALUE_TUPLE;
    else
        value->kind = VALUE_LIST;
    RESERVE(value->items, count);
    RESERVE(value->keys, is_map ? count : 0);
    for (size_t i = 0; i < count; i++) {
        table_push_key(lua, &keys.items[i]);
        lua_rawget(lua, table_index);
        const struct value *item;
        if (!pop_value(conversion, depth + 1, &item))
            return false;
        PUSH(value->items, item);
        if (is_map) {
            conversion->budget->string_bytes += strlen(keys.items[i].text);
            PUSH(value->keys, str_dup(keys.items[i].text));
        }
    }
    lua_pop(lua, 1); // the storage of `keys`
    if (table_has_metatable(lua, table_index, ORDERED_METATABLE))
        return convert_pairs_to_map(conversion, value);
    return true;
}

// Converts the string or number at the top of the stack.
[[nodiscard]] static bool convert_scalar(const struct conversion *conversion, int type,
                                         struct value *value)
{
    lua_State *lua = conversion->lua;
    if (type == LUA_TSTRING) {
        value->kind = VALUE_STRING;
    } else if (lua_isinteger(lua, -1)) {
        value->kind = VALUE_INTEGER;
        value->integer = lua_tointeger(lua, -1);
    } else {
        value->kind = VALUE_FLOAT;
    }
    size_t length;
    const char *text = lua_tolstring(lua, -1, &length);
    value->text = str_ndup(text, length);
    conversion->budget->string_bytes += length;
    if (strlen(value->text) != length)
        return fail_conversion(conversion, "has a string with a NUL byte");
    return true;
}

// Converts and pops the value at the top of the stack. Nil and userdata become None.
static bool pop_value(const struct conversion *conversion, int depth, const struct value **result)
{
    lua_State *lua = conversion->lua;
    struct value_budget *budget = conversion->budget;
    budget->value_count++;
    if (budget->value_count > MAX_VALUE_COUNT || budget->string_bytes > MAX_STRING_BYTES)
        return fail_conversion(conversion,
                               str_format("is larger than the limit of %zu values or %zu MiB",
                                          MAX_VALUE_COUNT, MAX_STRING_BYTES >> 20));
    struct value *value = NEW(struct value);
    int type = lua_type(lua, -1);
    if (type == LUA_TBOOLEAN) {
        *value = lua_toboolean(lua, -1) ? value_true : value_false;
    } else if (type == LUA_TFUNCTION) {
        value->kind = VALUE_FUNCTION;
    } else if (type == LUA_TSTRING || type == LUA_TNUMBER) {
        if (!convert_scalar(conversion, type, value))
            return false;
    } else if (type == LUA_TTABLE) {
        if (!convert_table(conversion, depth, value))
            return false;
    }
    lua_pop(lua, 1);
    *result = value;
    return true;
}

bool value_from_lua(lua_State *lua, int index, const char *label, struct value_budget *budget,
                    const struct value **value, struct error *error)
{
    struct conversion conversion = {.lua = lua, .label = label, .budget = budget, .error = error};
    int top = lua_gettop(lua);
    lua_pushvalue(lua, index);
    bool is_converted = pop_value(&conversion, 0, value);
    lua_settop(lua, top);
    return is_converted;
}

static void push_table(lua_State *lua, const struct value *value)
{
    lua_newtable(lua);
    if (value->kind == VALUE_TUPLE)
        luaL_setmetatable(lua, TUPLE_METATABLE);
    for (size_t i = 0; i < value->items.count; i++) {
        if (value->items.items[i]->kind == VALUE_NONE)
            lua_pushlightuserdata(lua, nullptr);
        else
            value_to_lua(lua, value->items.items[i]);
        if (value->kind == VALUE_MAP)
            lua_setfield(lua, -2, value->keys.items[i]);
        else
            lua_rawseti(lua, -2, (lua_Integer)i + 1);
    }
}

void value_to_lua(lua_State *lua, const struct value *value)
{
    luaL_checkstack(lua, 4, nullptr);
    if (value->kind == VALUE_BOOLEAN)
        lua_pushboolean(lua, value->integer != 0);
    else if (value->kind == VALUE_INTEGER)
        lua_pushinteger(lua, value->integer);
    else if (value->kind == VALUE_FLOAT)
        lua_stringtonumber(lua, value->text);
    else if (value->kind == VALUE_MAP || value_is_sequence(value))
        push_table(lua, value);
    else
        lua_pushstring(lua, value->text); // nil for None and for a function
}
