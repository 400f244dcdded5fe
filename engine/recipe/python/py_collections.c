// The functions of `py` for indexing, iteration and comprehensions, and the methods of lists and
// dicts. builtin_NAME implements py.NAME.
#include "recipe/lua_stdlib.h"
#include "recipe/python/runtime.h"

#include <stdckdint.h>

constexpr char FILTER_METATABLE[] = "py.where";
constexpr char UNPACKED_METATABLE[] = "py.unpacked";

// Returns the length of the first argument, which must be a string, list or tuple.
static lua_Integer get_sequence_length(lua_State *lua)
{
    enum py_kind kind = py_get_kind(lua, 1);
    if (kind != PY_STR && kind != PY_LIST && kind != PY_TUPLE)
        luaL_error(lua, "TypeError: '%s' object has no len() and is not subscriptable",
                   py_get_type_name(lua, 1));
    return (lua_Integer)(kind == PY_STR ? py_count_characters(lua_tostring(lua, 1))
                                        : lua_rawlen(lua, 1));
}

static int builtin_len(lua_State *lua)
{
    lua_pushinteger(lua, py_get_kind(lua, 1) == PY_DICT ? py_push_pairs(lua, 1)
                                                        : get_sequence_length(lua));
    return 1;
}

// Returns the second argument as a nonnegative 0-based index into the first, or raises IndexError.
static lua_Integer check_item_index(lua_State *lua)
{
    lua_Integer count = get_sequence_length(lua), index = py_check_integer(lua, 2);
    if (index < -count || index >= count)
        luaL_error(lua, "IndexError: %s index %I is out of range", py_get_type_name(lua, 1), index);
    return index < 0 ? index + count : index;
}

static int push_characters(lua_State *lua, lua_Integer first, lua_Integer count)
{
    const char *start = py_skip_characters(lua_tostring(lua, 1), first);
    lua_pushlstring(lua, start, (size_t)(py_skip_characters(start, count) - start));
    return 1;
}

static int builtin_index(lua_State *lua)
{
    lua_settop(lua, 2);
    if (py_get_kind(lua, 1) == PY_STR)
        return push_characters(lua, check_item_index(lua), 1);
    if (py_get_kind(lua, 1) == PY_DICT)
        py_replace_key_with_value(lua, 1);
    else
        lua_rawgeti(lua, 1, check_item_index(lua) + 1);
    return 1;
}

// Returns the slice bound at the stack index `index`, clamped to the range from 0 to `length`.
static lua_Integer get_slice_bound(lua_State *lua, int index, lua_Integer length,
                                   lua_Integer default_bound)
{
    if (py_get_kind(lua, index) == PY_NONE)
        return default_bound;
    lua_Integer bound = py_check_integer(lua, index);
    if (bound < 0)
        return bound < -length ? 0 : bound + length;
    return bound < length ? bound : length;
}

static int builtin_slice(lua_State *lua)
{
    lua_Integer count = get_sequence_length(lua);
    lua_Integer first = get_slice_bound(lua, 2, count, 0);
    lua_Integer end = get_slice_bound(lua, 3, count, count);
    if (py_get_kind(lua, 1) == PY_STR)
        return push_characters(lua, first, end - first);
    py_push_empty_sequence(lua, py_get_kind(lua, 1));
    for (lua_Integer i = first + 1; i <= end; i++) {
        lua_rawgeti(lua, 1, i);
        lua_rawseti(lua, -2, i - first);
    }
    return 1;
}

static void push_pair(lua_State *lua, int key, int value)
{
    lua_createtable(lua, 2, 0);
    lua_pushvalue(lua, key);
    lua_rawseti(lua, -2, 1);
    lua_pushvalue(lua, value);
    lua_rawseti(lua, -2, 2);
}

static int builtin_store(lua_State *lua)
{
    enum py_kind kind = py_get_kind(lua, 1);
    lua_settop(lua, 3);
    if (kind == PY_LIST) {
        lua_rawseti(lua, 1, check_item_index(lua) + 1);
    } else if (kind != PY_DICT) {
        luaL_error(lua, "TypeError: '%s' object does not support item assignment",
                   py_get_type_name(lua, 1));
    } else if (!table_has_metatable(lua, 1, ORDERED_METATABLE)) {
        py_check_string(lua, 2);
        lua_rawset(lua, 1);
    } else if (py_push_pair(lua, 1, 2)) {
        lua_pushvalue(lua, 3);
        lua_rawseti(lua, -2, 2);
    } else {
        py_check_key(lua, 2);
        push_pair(lua, 2, 3);
        py_append(lua, 1);
    }
    return 0;
}

static bool sequence_contains(lua_State *lua, int sequence, int value)
{
    for (lua_Integer i = py_push_items(lua, sequence); i > 0; i--) {
        lua_rawgeti(lua, -1, i);
        if (py_equal(lua, value, -1))
            return true;
        lua_pop(lua, 1);
    }
    return false;
}

static int builtin_is_in(lua_State *lua)
{
    bool found;
    lua_settop(lua, 2);
    if (py_get_kind(lua, 2) == PY_STR)
        found = strstr(lua_tostring(lua, 2), py_check_string(lua, 1)) != nullptr;
    else if (py_get_kind(lua, 2) == PY_DICT)
        found = py_lookup(lua, 2, 1);
    else
        found = sequence_contains(lua, 2, 1);
    lua_pushboolean(lua, found);
    return 1;
}

static int builtin_sequence(lua_State *lua)
{
    py_push_items(lua, 1);
    return 1;
}

// Replaces the value at the top of the stack with its items. Raises a ValueError unless there are
// `expected_count` of them.
static void unpack_top(lua_State *lua, lua_Integer expected_count)
{
    int sequence = lua_gettop(lua);
    lua_Integer count = py_push_items(lua, sequence);
    if (count != expected_count)
        luaL_error(lua, "ValueError: expected %I values to unpack, not %I", expected_count, count);
    luaL_checkstack(lua, (int)count + LUA_MINSTACK, nullptr);
    lua_replace(lua, sequence);
    for (lua_Integer i = 1; i <= count; i++)
        lua_rawgeti(lua, sequence, i);
    lua_remove(lua, sequence);
}

static int builtin_unpack(lua_State *lua)
{
    lua_settop(lua, 2);
    unpack_top(lua, py_check_integer(lua, 1));
    return lua_gettop(lua) - 1;
}

// Returns the first two arguments to Lua as a pair, tagged with the metatable `metatable_name`.
static int mark_clause(lua_State *lua, const char *metatable_name)
{
    lua_settop(lua, 2);
    push_pair(lua, 1, 2);
    luaL_newmetatable(lua, metatable_name);
    lua_setmetatable(lua, -2);
    return 1;
}

static int builtin_where(lua_State *lua)
{
    return mark_clause(lua, FILTER_METATABLE);
}

static int builtin_unpacked(lua_State *lua)
{
    return mark_clause(lua, UNPACKED_METATABLE);
}

// The Lua stack contains the arguments of py.map, the result list, and then the bound variables.
struct comprehension_state {
    int result_index;
    int variable_indexes[LUA_MINSTACK * 5], variable_count;
};

// If the value at the top of the stack is a function, replaces it with the result of calling it
// with the bound variables.
static void evaluate_top(lua_State *lua, const struct comprehension_state *state)
{
    if (!lua_isfunction(lua, -1))
        return;
    luaL_checkstack(lua, state->variable_count + LUA_MINSTACK, nullptr);
    for (int i = 0; i < state->variable_count; i++)
        lua_pushvalue(lua, state->variable_indexes[i]);
    lua_call(lua, state->variable_count, 1);
}

static void run_clause(lua_State *lua, struct comprehension_state *state, int clause);

// Runs the clauses after `clause` for each item of the iterable at the top of the stack. Each item
// binds one variable, or `width` variables if `is_unpacking` is set.
static void run_loop(lua_State *lua, struct comprehension_state *state, int clause,
                     bool is_unpacking, int width)
{
    int outer_count = state->variable_count;
    py_push_items(lua, -1);
    int items = lua_gettop(lua);
    for (int i = 0; i < width; i++)
        state->variable_indexes[state->variable_count++] = items + 1 + i;
    for (lua_Integer i = 1; lua_rawgeti(lua, items, i) != LUA_TNIL; i++) {
        if (is_unpacking)
            unpack_top(lua, width);
        run_clause(lua, state, clause + 1);
        lua_settop(lua, items);
    }
    state->variable_count = outer_count;
}

// Runs the clause at the stack index `clause` and those after it. After the last clause, appends
// one element to the result.
static void run_clause(lua_State *lua, struct comprehension_state *state, int clause)
{
    int top = lua_gettop(lua);
    luaL_checkstack(lua, LUA_MINSTACK, nullptr);
    bool is_element = clause == state->result_index;
    bool is_filter = !is_element && table_has_metatable(lua, clause, FILTER_METATABLE);
    bool is_unpacking = !is_element && table_has_metatable(lua, clause, UNPACKED_METATABLE);
    lua_Integer width = 1;
    if (is_unpacking && lua_rawgeti(lua, clause, 1) != LUA_TNIL)
        width = py_check_integer(lua, -1);
    if (width < 1 || width > (lua_Integer)COUNT_OF(state->variable_indexes) - state->variable_count)
        py_raise_unsupported(lua, "a comprehension with too many variables");

    if (is_filter || is_unpacking)
        lua_rawgeti(lua, clause, is_filter ? 1 : 2);
    else
        lua_pushvalue(lua, is_element ? 1 : clause);
    evaluate_top(lua, state);
    if (is_element)
        py_append(lua, state->result_index);
    else if (!is_filter)
        run_loop(lua, state, clause, is_unpacking, (int)width);
    else if (lua_toboolean(lua, -1))
        run_clause(lua, state, clause + 1);
    lua_settop(lua, top);
}

// py.map(element_function, clauses...) evaluates a comprehension. A clause is an iterable, a
// function of the earlier variables that returns one, py.unpacked(count, iterable_or_function), or
// py.where(predicate).
static int builtin_map(lua_State *lua)
{
    luaL_checktype(lua, 1, LUA_TFUNCTION);
    lua_newtable(lua);
    struct comprehension_state state = {.result_index = lua_gettop(lua)};
    if (state.result_index > (int)COUNT_OF(state.variable_indexes))
        py_raise_unsupported(lua, "a comprehension with too many clauses");
    run_clause(lua, &state, 2);
    return 1;
}

static int builtin_range(lua_State *lua)
{
    int count = lua_gettop(lua);
    lua_Integer value = count > 1 ? py_check_integer(lua, 1) : 0;
    lua_Integer end = py_check_integer(lua, count > 1 ? 2 : 1);
    lua_Integer step = count > 2 ? py_check_integer(lua, 3) : 1;
    if (!step)
        return luaL_error(lua, "ValueError: the step of range() must not be zero");
    lua_newtable(lua);
    for (lua_Integer i = 1; step > 0 ? value < end : value > end; i++) {
        lua_pushinteger(lua, value);
        lua_rawseti(lua, -2, i);
        if (ckd_add(&value, value, step))
            break;
    }
    return 1;
}

static int builtin_append(lua_State *lua)
{
    py_check_receiver(lua, PY_LIST, "append");
    lua_settop(lua, 2);
    py_append(lua, 1);
    py_push_none(lua);
    return 1;
}

static int builtin_get(lua_State *lua)
{
    py_check_receiver(lua, PY_DICT, "get");
    if (lua_gettop(lua) == 2)
        py_push_none(lua);
    lua_settop(lua, 3);
    py_lookup(lua, 1, 2);
    return 1;
}

static int builtin_keys(lua_State *lua)
{
    py_check_receiver(lua, PY_DICT, "keys");
    return builtin_sequence(lua);
}

static int push_dict_entries(lua_State *lua, bool with_keys)
{
    py_check_receiver(lua, PY_DICT, with_keys ? "items" : "values");
    lua_settop(lua, 1);
    lua_Integer count = py_push_pairs(lua, 1);
    lua_newtable(lua);
    for (lua_Integer i = 1; i <= count; i++) {
        lua_rawgeti(lua, 2, i);
        unpack_top(lua, 2);
        if (with_keys) {
            push_pair(lua, 4, 5);
            luaL_setmetatable(lua, TUPLE_METATABLE);
        }
        py_append(lua, 3);
        lua_settop(lua, 3);
    }
    return 1;
}

static int builtin_items(lua_State *lua)
{
    return push_dict_entries(lua, true);
}

static int builtin_values(lua_State *lua)
{
    return push_dict_entries(lua, false);
}

const luaL_Reg py_collection_functions[] = {
    {"len", builtin_len},           {"index", builtin_index}, {"slice", builtin_slice},
    {"store", builtin_store},       {"is_in", builtin_is_in}, {"sequence", builtin_sequence},
    {"unpack", builtin_unpack},     {"map", builtin_map},     {"where", builtin_where},
    {"unpacked", builtin_unpacked}, {"range", builtin_range}, {"append", builtin_append},
    {"get", builtin_get},           {"keys", builtin_keys},   {"items", builtin_items},
    {"values", builtin_values},     {nullptr, nullptr},
};
