// The functions of `py` for Python's operators and for its built-in functions on single values.
// builtin_NAME implements py.NAME.
#include "recipe/evaluate.h"
#include "recipe/lua_stdlib.h"
#include "recipe/python/runtime.h"
#include "recipe/python/syntax.h"

#include <stdckdint.h>

static bool is_number(lua_State *lua, int index)
{
    return lua_type(lua, index) == LUA_TNUMBER;
}

static bool is_sequence(enum py_kind kind)
{
    return kind == PY_LIST || kind == PY_TUPLE;
}

static bool is_number_or_boolean(lua_State *lua, int index)
{
    return is_number(lua, index) || lua_isboolean(lua, index);
}

// Raises the error for operands that `operator_text` does not accept. Python treats a boolean as a
// number, so those cases are reported as unsupported instead of as a TypeError.
static int raise_operand_error(lua_State *lua, const char *operator_text)
{
    if ((is_number_or_boolean(lua, 1) && is_number_or_boolean(lua, 2)) ||
        (*operator_text == '*' && (lua_isboolean(lua, 1) || lua_isboolean(lua, 2))))
        return py_raise_unsupported(lua, "arithmetic on True and False");
    return luaL_error(lua, "TypeError: unsupported operand types for %s: '%s' and '%s'",
                      operator_text, py_get_type_name(lua, 1), py_get_type_name(lua, 2));
}

static bool would_overflow(int operation, lua_Integer left, lua_Integer right)
{
    lua_Integer result;
    if (operation == LUA_OPADD)
        return ckd_add(&result, left, right);
    if (operation == LUA_OPSUB)
        return ckd_sub(&result, left, right);
    return ckd_mul(&result, left, right);
}

static int apply_arithmetic(lua_State *lua, int operation, const char *operator_text)
{
    if (!is_number(lua, 1) || !is_number(lua, 2))
        return raise_operand_error(lua, operator_text);
    if (lua_isinteger(lua, 1) && lua_isinteger(lua, 2) &&
        would_overflow(operation, lua_tointeger(lua, 1), lua_tointeger(lua, 2)))
        return py_raise_unsupported(lua, "a number that does not fit in 64 bits");
    lua_settop(lua, 2);
    lua_arith(lua, operation);
    return 1;
}

static void extend_list(lua_State *lua, int list, int iterable)
{
    for (lua_Integer i = 1, count = py_push_items(lua, iterable); i <= count; i++) {
        lua_rawgeti(lua, -1, i);
        py_append(lua, list);
    }
    lua_pop(lua, 1);
}

static int builtin_add(lua_State *lua)
{
    enum py_kind kind = py_get_kind(lua, 1);
    lua_settop(lua, 2);
    if (kind != py_get_kind(lua, 2) || (kind != PY_STR && !is_sequence(kind)))
        return apply_arithmetic(lua, LUA_OPADD, "+");
    if (kind == PY_STR) {
        lua_concat(lua, 2);
        return 1;
    }
    int sum = py_push_empty_sequence(lua, kind);
    extend_list(lua, sum, 1);
    extend_list(lua, sum, 2);
    return 1;
}

// Implements +=, which modifies a list in place.
static int builtin_add_to(lua_State *lua)
{
    if (py_get_kind(lua, 1) != PY_LIST)
        return builtin_add(lua);
    extend_list(lua, 1, 2);
    lua_settop(lua, 1);
    return 1;
}

static int builtin_extend(lua_State *lua)
{
    py_check_receiver(lua, PY_LIST, "extend");
    extend_list(lua, 1, 2);
    py_push_none(lua);
    return 1;
}

static int builtin_list(lua_State *lua)
{
    lua_settop(lua, 1);
    extend_list(lua, py_push_empty_sequence(lua, PY_LIST), 1);
    return 1;
}

static int builtin_subtract(lua_State *lua)
{
    return apply_arithmetic(lua, LUA_OPSUB, "-");
}

static int builtin_multiply(lua_State *lua)
{
    lua_settop(lua, 2);
    if (lua_isinteger(lua, 1) && !is_number(lua, 2))
        lua_insert(lua, 1);
    enum py_kind kind = py_get_kind(lua, 1);
    if ((kind != PY_STR && !is_sequence(kind)) || !lua_isinteger(lua, 2))
        return apply_arithmetic(lua, LUA_OPMUL, "*");
    if (kind == PY_STR) {
        lua_getfield(lua, 1, "rep");
        lua_insert(lua, 1);
        lua_call(lua, 2, 1);
        return 1;
    }
    int product = py_push_empty_sequence(lua, kind);
    for (lua_Integer i = lua_rawlen(lua, 1) ? lua_tointeger(lua, 2) : 0; i > 0; i--)
        extend_list(lua, product, 1);
    return 1;
}

static bool is_truthy(lua_State *lua)
{
    if (is_number(lua, 1))
        return lua_tonumber(lua, 1) != 0;
    enum py_kind kind = py_get_kind(lua, 1);
    if (kind == PY_DICT)
        return py_push_pairs(lua, 1) > 0;
    if (kind == PY_STR || is_sequence(kind))
        return lua_rawlen(lua, 1) > 0;
    return kind != PY_NONE && lua_toboolean(lua, 1);
}

static int builtin_truth(lua_State *lua)
{
    lua_pushboolean(lua, is_truthy(lua));
    return 1;
}

// Returns the first operand of `and` or `or` to Lua, or else evaluates the second, which is passed
// as a function.
static int select_operand(lua_State *lua, bool selects_first)
{
    lua_settop(lua, selects_first ? 1 : 2);
    if (!selects_first)
        lua_call(lua, 0, 1);
    return 1;
}

static int builtin_either(lua_State *lua)
{
    return select_operand(lua, is_truthy(lua));
}

static int builtin_both(lua_State *lua)
{
    return select_operand(lua, !is_truthy(lua));
}

static int builtin_equal(lua_State *lua)
{
    lua_settop(lua, 2);
    lua_pushboolean(lua, py_equal(lua, 1, 2));
    return 1;
}

// Returns a negative, zero or positive integer to Lua, like strcmp. Two sequences are ordered by
// their first unequal items.
static int builtin_compare(lua_State *lua)
{
    lua_settop(lua, 2);
    while (is_sequence(py_get_kind(lua, 1)) && py_get_kind(lua, 1) == py_get_kind(lua, 2)) {
        for (lua_Integer i = 1;; i++) {
            lua_settop(lua, 2);
            bool first_ends = lua_rawgeti(lua, 1, i) == LUA_TNIL;
            bool second_ends = lua_rawgeti(lua, 2, i) == LUA_TNIL;
            if (first_ends || second_ends) {
                lua_pushinteger(lua, second_ends - first_ends);
                return 1;
            }
            if (!py_equal(lua, 3, 4))
                break;
        }
        lua_replace(lua, 2);
        lua_replace(lua, 1);
    }
    if (lua_type(lua, 1) == LUA_TSTRING && lua_type(lua, 2) == LUA_TSTRING)
        lua_pushinteger(lua, strcmp(lua_tostring(lua, 1), lua_tostring(lua, 2)));
    else if (is_number(lua, 1) && is_number(lua, 2))
        lua_pushinteger(lua, lua_compare(lua, 2, 1, LUA_OPLT) - lua_compare(lua, 1, 2, LUA_OPLT));
    else
        return raise_operand_error(lua, "a comparison");
    return 1;
}

static int builtin_int(lua_State *lua)
{
    long long number = 0;
    if (py_get_kind(lua, 1) == PY_STR) {
        const char *text = lua_tostring(lua, 1);
        char trimmed[32] = "", rest;
        if (sscanf(text, "%31s %c", trimmed, &rest) != 1 || !str_parse_integer(trimmed, &number))
            return luaL_error(lua, "ValueError: invalid literal for int(): '%s'", text);
    } else if (py_get_kind(lua, 1) == PY_FLOAT) {
        double value = lua_tonumber(lua, 1);
        if (!(value > -9e18 && value < 9e18))
            return py_raise_unsupported(lua, "a number that does not fit in 64 bits");
        number = (long long)value;
    } else {
        number = py_check_integer(lua, 1);
    }
    lua_pushinteger(lua, number);
    return 1;
}

static int builtin_str(lua_State *lua)
{
    py_push_string(lua, 1, false);
    return 1;
}

static int builtin_chr(lua_State *lua)
{
    char bytes[4];
    lua_Integer code_point = py_check_integer(lua, 1);
    size_t length = utf8_encode(code_point, bytes);
    if (!length)
        return luaL_error(lua, "ValueError: chr(%I) is not a valid character in a string",
                          code_point);
    lua_pushlstring(lua, bytes, length);
    return 1;
}

static int builtin_getenv(lua_State *lua)
{
    const char *value = recipe_read_environment_variable(lua, py_check_string(lua, 1));
    if (value)
        lua_pushstring(lua, value);
    else if (lua_gettop(lua) == 1)
        py_push_none(lua);
    return 1;
}

static int builtin_environ(lua_State *lua)
{
    const char *name = py_check_string(lua, 1);
    const char *value = recipe_read_environment_variable(lua, name);
    if (!value)
        return luaL_error(lua, "KeyError: the environment variable %s is not set", name);
    lua_pushstring(lua, value);
    return 1;
}

static int builtin_undefined(lua_State *lua)
{
    recipe_raise_name_error(lua, py_check_string(lua, 1));
}

const luaL_Reg py_operator_functions[] = {
    {"add", builtin_add},
    {"add_to", builtin_add_to},
    {"extend", builtin_extend},
    {"list", builtin_list},
    {"subtract", builtin_subtract},
    {"multiply", builtin_multiply},
    {"truth", builtin_truth},
    {"either", builtin_either},
    {"both", builtin_both},
    {"equal", builtin_equal},
    {"compare", builtin_compare},
    {"int", builtin_int},
    {"str", builtin_str},
    {"chr", builtin_chr},
    {"getenv", builtin_getenv},
    {"environ", builtin_environ},
    {"undefined", builtin_undefined},
    {nullptr, nullptr},
};
