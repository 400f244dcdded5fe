#include "recipe/python/runtime.h"

#include "recipe/lua_stdlib.h"
#include "recipe/python/python.h"
#include "recipe/python/syntax.h"

#include <math.h>
#include <stdlib.h>

constexpr int MAX_VALUE_DEPTH = 64;

// The registry key of a weak table that maps each ordered table to its key index.
constexpr char KEY_INDEX_REGISTRY[] = "indexes of ordered tables";

// The Lua indexes within a { key, value } pair.
enum pair_member { PAIR_KEY = 1, PAIR_VALUE = 2 };

static const char *const kind_names[] = {"NoneType", "bool",  "int",  "float",   "str",
                                         "list",     "tuple", "dict", "function"};

enum py_kind py_get_kind(lua_State *lua, int index)
{
    switch (lua_type(lua, index)) {
    case LUA_TBOOLEAN:
        return PY_BOOL;
    case LUA_TNUMBER:
        return lua_isinteger(lua, index) ? PY_INT : PY_FLOAT;
    case LUA_TSTRING:
        return PY_STR;
    case LUA_TFUNCTION:
    case LUA_TUSERDATA:
        return PY_OTHER;
    case LUA_TTABLE:
        break;
    default:
        return PY_NONE;
    }
    if (table_has_metatable(lua, index, TUPLE_METATABLE))
        return PY_TUPLE;
    if (table_has_metatable(lua, index, ORDERED_METATABLE))
        return PY_DICT;
    if (lua_rawlen(lua, index))
        return PY_LIST;
    index = lua_absindex(lua, index);
    lua_pushnil(lua);
    if (!lua_next(lua, index))
        return PY_LIST;
    lua_pop(lua, 2);
    return PY_DICT;
}

const char *py_get_type_name(lua_State *lua, int index)
{
    return kind_names[py_get_kind(lua, index)];
}

void py_check_kind(lua_State *lua, int index, enum py_kind kind)
{
    if (py_get_kind(lua, index) != kind)
        luaL_error(lua, "TypeError: expected %s, not %s", kind_names[kind],
                   py_get_type_name(lua, index));
}

const char *py_check_string(lua_State *lua, int index)
{
    py_check_kind(lua, index, PY_STR);
    return lua_tostring(lua, index);
}

lua_Integer py_check_integer(lua_State *lua, int index)
{
    if (lua_isboolean(lua, index))
        return lua_toboolean(lua, index);
    py_check_kind(lua, index, PY_INT);
    return lua_tointeger(lua, index);
}

void py_check_receiver(lua_State *lua, enum py_kind kind, const char *method)
{
    if (py_get_kind(lua, 1) != kind)
        luaL_error(lua, "AttributeError: '%s' object has no attribute '%s'",
                   py_get_type_name(lua, 1), method);
}

int py_raise_unsupported(lua_State *lua, const char *construct)
{
    return luaL_error(lua, PYTHON_UNSUPPORTED_FORMAT, construct);
}

void py_push_none(lua_State *lua)
{
    lua_pushlightuserdata(lua, nullptr);
}

int py_push_empty_sequence(lua_State *lua, enum py_kind kind)
{
    lua_newtable(lua);
    if (kind == PY_TUPLE)
        luaL_setmetatable(lua, TUPLE_METATABLE);
    return lua_gettop(lua);
}

void py_append(lua_State *lua, int list)
{
    lua_rawseti(lua, list, (lua_Integer)lua_rawlen(lua, list) + 1);
}

static bool is_continuation_byte(char byte)
{
    return (byte & 0xc0) == 0x80;
}

const char *py_skip_characters(const char *text, lua_Integer count)
{
    for (; count > 0 && *text; count--) {
        text++;
        while (is_continuation_byte(*text))
            text++;
    }
    return text;
}

size_t py_count_characters(const char *text)
{
    size_t count = 0;
    for (; *text; text++)
        count += !is_continuation_byte(*text);
    return count;
}

lua_Integer py_push_pairs(lua_State *lua, int dict)
{
    if (table_has_metatable(lua, dict, ORDERED_METATABLE))
        lua_pushvalue(lua, dict);
    else
        table_push_sorted_pairs(lua, dict);
    return (lua_Integer)lua_rawlen(lua, -1);
}

// Pushes the key or the value of the pair at the 1-based `position` in the list `pairs`.
static void push_pair_member(lua_State *lua, int pairs, lua_Integer position,
                             enum pair_member member)
{
    if (lua_rawgeti(lua, pairs, position) != LUA_TTABLE)
        luaL_error(lua, "an ordered table has an item that is not { key, value }");
    lua_rawgeti(lua, -1, member);
    lua_remove(lua, -2);
}

static void append_characters(lua_State *lua, int list, const char *text)
{
    while (*text) {
        const char *next = py_skip_characters(text, 1);
        lua_pushlstring(lua, text, (size_t)(next - text));
        py_append(lua, list);
        text = next;
    }
}

static void append_keys(lua_State *lua, int list, int dict)
{
    lua_Integer count = py_push_pairs(lua, dict);
    for (lua_Integer i = 1; i <= count; i++) {
        push_pair_member(lua, -1, i, PAIR_KEY);
        py_append(lua, list);
    }
    lua_settop(lua, list);
}

lua_Integer py_push_items(lua_State *lua, int index)
{
    enum py_kind kind = py_get_kind(lua, index);
    index = lua_absindex(lua, index);
    if (kind == PY_LIST || kind == PY_TUPLE) {
        lua_pushvalue(lua, index);
        return (lua_Integer)lua_rawlen(lua, index);
    }
    if (kind != PY_STR && kind != PY_DICT)
        luaL_error(lua, "TypeError: '%s' object is not iterable", kind_names[kind]);
    int list = py_push_empty_sequence(lua, PY_LIST);
    if (kind == PY_STR)
        append_characters(lua, list, lua_tostring(lua, index));
    else
        append_keys(lua, list, index);
    return (lua_Integer)lua_rawlen(lua, list);
}

// Pushes a table that maps each key of the ordered table `dict` to its pair. This index lives as
// long as `dict`, and each call adds the pairs that were appended since the previous call.
static void push_key_index(lua_State *lua, int dict)
{
    if (!luaL_getsubtable(lua, LUA_REGISTRYINDEX, KEY_INDEX_REGISTRY)) {
        lua_pushstring(lua, "k");
        lua_setfield(lua, -2, "__mode");
        lua_pushvalue(lua, -1);
        lua_setmetatable(lua, -2);
    }
    const int indexes = lua_gettop(lua), index = indexes + 1;
    lua_pushvalue(lua, dict);
    if (lua_rawget(lua, indexes) == LUA_TNIL) {
        lua_newtable(lua);
        lua_replace(lua, index);
        lua_pushvalue(lua, dict);
        lua_pushvalue(lua, index);
        lua_rawset(lua, indexes);
    }
    // The number of indexed pairs is stored under an arbitrary address, which cannot be a dict key.
    lua_rawgetp(lua, index, kind_names);
    lua_Integer count = (lua_Integer)lua_rawlen(lua, dict);
    for (lua_Integer i = lua_tointeger(lua, -1) + 1; i <= count; i++) {
        push_pair_member(lua, dict, i, PAIR_KEY);
        lua_rawgeti(lua, dict, i);
        lua_rawset(lua, index);
    }
    lua_pushinteger(lua, count);
    lua_rawsetp(lua, index, kind_names);
    lua_settop(lua, index);
    lua_remove(lua, indexes);
}

bool py_push_pair(lua_State *lua, int dict, int key)
{
    push_key_index(lua, dict);
    lua_pushvalue(lua, key);
    bool found = lua_rawget(lua, -2) != LUA_TNIL;
    lua_remove(lua, -2);
    return found;
}

void py_check_key(lua_State *lua, int key)
{
    if (lua_type(lua, key) != LUA_TSTRING && !lua_isinteger(lua, key) &&
        !lua_islightuserdata(lua, key))
        py_raise_unsupported(
            lua, lua_pushfstring(lua, "a %s as the key of a dict", py_get_type_name(lua, key)));
}

bool py_lookup(lua_State *lua, int dict, int key)
{
    dict = lua_absindex(lua, dict);
    key = lua_absindex(lua, key);
    py_check_key(lua, key);
    if (!table_has_metatable(lua, dict, ORDERED_METATABLE)) {
        lua_pushvalue(lua, key);
        lua_rawget(lua, dict);
    } else if (py_push_pair(lua, dict, key)) {
        lua_rawgeti(lua, -1, PAIR_VALUE);
        lua_remove(lua, -2);
    }
    bool found = !lua_isnil(lua, -1);
    lua_pop(lua, !found);
    return found;
}

void py_replace_key_with_value(lua_State *lua, int dict)
{
    if (!py_lookup(lua, dict, -1))
        luaL_error(lua, "KeyError: %s", py_push_string(lua, -1, true));
    lua_remove(lua, -2);
}

// Limits the recursion of comparison and repr(), since a value can contain itself.
static void check_depth(lua_State *lua, int depth)
{
    if (depth > MAX_VALUE_DEPTH)
        luaL_error(lua, "RecursionError: a value is nested deeper than the limit of %d levels",
                   MAX_VALUE_DEPTH);
    luaL_checkstack(lua, LUA_MINSTACK, nullptr);
}

static bool are_values_equal(lua_State *lua, int left, int right, int depth)
{
    enum py_kind kind = py_get_kind(lua, left), right_kind = py_get_kind(lua, right);
    if ((kind == PY_BOOL && lua_type(lua, right) == LUA_TNUMBER) ||
        (right_kind == PY_BOOL && lua_type(lua, left) == LUA_TNUMBER))
        return lua_tonumber(lua, kind == PY_BOOL ? right : left) ==
               lua_toboolean(lua, kind == PY_BOOL ? left : right);
    if (kind != right_kind || !lua_istable(lua, left) || lua_rawequal(lua, left, right))
        return lua_rawequal(lua, left, right);
    check_depth(lua, depth);
    int top = lua_gettop(lua);
    lua_Integer count = py_push_items(lua, left);
    bool is_equal = count == py_push_items(lua, right);
    for (lua_Integer i = 1; is_equal && i <= count; i++) {
        lua_settop(lua, top + 2);
        lua_rawgeti(lua, top + 1, i);
        if (kind == PY_DICT)
            is_equal = py_lookup(lua, left, top + 3) && py_lookup(lua, right, top + 3);
        else
            lua_rawgeti(lua, top + 2, i);
        is_equal =
            is_equal && are_values_equal(lua, lua_gettop(lua) - 1, lua_gettop(lua), depth + 1);
    }
    lua_settop(lua, top);
    return is_equal;
}

bool py_equal(lua_State *lua, int left, int right)
{
    return are_values_equal(lua, lua_absindex(lua, left), lua_absindex(lua, right), 0);
}

// Pushes the shortest decimal representation that parses back to `number`.
static void push_float(lua_State *lua, double number)
{
    if (number != 0 && !(fabs(number) >= 1e-4 && fabs(number) < 1e16))
        py_raise_unsupported(lua, "printing a number that needs an exponent");
    char text[64] = "";
    for (int digits = 1; digits <= 21 && (digits == 1 || strtod(text, nullptr) != number); digits++)
        snprintf(text, sizeof text, "%.*f", digits, number);
    lua_pushstring(lua, text);
}

// Returns the letter of the escape sequence for `character`, or the character itself.
static char get_escape_letter(char character)
{
    switch (character) {
    case '\n':
        return 'n';
    case '\r':
        return 'r';
    case '\t':
        return 't';
    default:
        return character;
    }
}

static void push_quoted(lua_State *lua, const char *text)
{
    char quote = strchr(text, '\'') && !strchr(text, '"') ? '"' : '\'';
    luaL_Buffer result;
    luaL_buffinit(lua, &result);
    luaL_addchar(&result, quote);
    for (const char *cursor = text; *cursor; cursor++) {
        char encoded[8] = {*cursor};
        if (*cursor & 0x80)
            py_raise_unsupported(lua, "repr() of a string that is not ASCII");
        if (*cursor == quote || strchr("\\\n\r\t", *cursor))
            snprintf(encoded, sizeof encoded, "\\%c", get_escape_letter(*cursor));
        else if (*cursor < ' ' || *cursor == '\x7f')
            snprintf(encoded, sizeof encoded, "\\x%02x", (unsigned char)*cursor);
        luaL_addstring(&result, encoded);
    }
    luaL_addchar(&result, quote);
    luaL_pushresult(&result);
}

static void push_repr(lua_State *lua, int index, int depth);

// Pops a value and appends its repr() to `result`.
static void add_repr(lua_State *lua, luaL_Buffer *result, int depth)
{
    push_repr(lua, lua_gettop(lua), depth);
    lua_remove(lua, -2);
    luaL_addvalue(result);
}

static void push_collection(lua_State *lua, int index, enum py_kind kind, int depth)
{
    static const char *const brackets[] = {[PY_LIST] = "[]", [PY_TUPLE] = "()", [PY_DICT] = "{}"};
    lua_Integer count = kind == PY_DICT ? py_push_pairs(lua, index) : py_push_items(lua, index);
    int items = lua_gettop(lua);
    luaL_Buffer result;
    luaL_buffinit(lua, &result);
    luaL_addchar(&result, brackets[kind][0]);
    for (lua_Integer i = 1; i <= count; i++) {
        if (i > 1)
            luaL_addstring(&result, ", ");
        if (kind == PY_DICT) {
            push_pair_member(lua, items, i, PAIR_KEY);
            add_repr(lua, &result, depth + 1);
            luaL_addstring(&result, ": ");
            push_pair_member(lua, items, i, PAIR_VALUE);
        } else {
            lua_rawgeti(lua, items, i);
        }
        add_repr(lua, &result, depth + 1);
    }
    if (kind == PY_TUPLE && count == 1)
        luaL_addchar(&result, ',');
    luaL_addchar(&result, brackets[kind][1]);
    luaL_pushresult(&result);
    lua_remove(lua, items);
}

static void push_repr(lua_State *lua, int index, int depth)
{
    enum py_kind kind = py_get_kind(lua, index);
    check_depth(lua, depth);
    if (kind == PY_STR)
        push_quoted(lua, lua_tostring(lua, index));
    else if (kind == PY_FLOAT)
        push_float(lua, lua_tonumber(lua, index));
    else if (kind == PY_INT)
        lua_pushfstring(lua, "%I", lua_tointeger(lua, index));
    else if (lua_istable(lua, index))
        push_collection(lua, index, kind, depth);
    else if (kind == PY_BOOL)
        lua_pushstring(lua, lua_toboolean(lua, index) ? "True" : "False");
    else
        lua_pushstring(lua, "None");
}

const char *py_push_string(lua_State *lua, int index, bool as_repr)
{
    if (!as_repr && lua_type(lua, index) == LUA_TSTRING)
        lua_pushvalue(lua, index);
    else
        push_repr(lua, lua_absindex(lua, index), 0);
    return lua_tostring(lua, -1);
}

// The __index metamethod of `py`. Most recipes call only two or three of its functions, so each is
// added to the table on first use.
static int find_function(lua_State *lua)
{
    const luaL_Reg *const function_tables[] = {py_operator_functions, py_collection_functions,
                                               py_string_functions, py_format_functions};
    const char *name = luaL_checkstring(lua, 2);
    for (size_t i = 0; i < COUNT_OF(function_tables); i++)
        for (const luaL_Reg *function = function_tables[i]; function->name; function++)
            if (str_equal(function->name, name)) {
                lua_pushcfunction(lua, function->func);
                lua_pushvalue(lua, -1);
                lua_setfield(lua, 1, name);
                return 1;
            }
    return luaL_error(lua, "py has no function '%s'", name);
}

void python_push_library(lua_State *lua)
{
    lua_newtable(lua);
    lua_newtable(lua);
    lua_pushcfunction(lua, find_function);
    lua_setfield(lua, -2, "__index");
    lua_setmetatable(lua, -2);
}
