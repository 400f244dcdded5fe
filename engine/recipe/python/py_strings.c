// The functions of `py` for the methods of strings and for os.path.join. builtin_NAME implements
// py.NAME.
#include "base/string.h"
#include "recipe/python/runtime.h"

constexpr char WHITESPACE[] = " \t\n\r\v\f\x1c\x1d\x1e\x1f";

static const char *check_string_receiver(lua_State *lua, const char *method)
{
    py_check_receiver(lua, PY_STR, method);
    return lua_tostring(lua, 1);
}

// Rejects non-ASCII `text`, for which case conversion and whitespace would need Unicode tables.
static void require_ascii(lua_State *lua, const char *text, const char *method)
{
    if (py_count_characters(text) != strlen(text))
        py_raise_unsupported(lua,
                             lua_pushfstring(lua, "`%s` on a string that is not ASCII", method));
}

static int change_case(lua_State *lua, const char *method)
{
    require_ascii(lua, check_string_receiver(lua, method), method);
    lua_getfield(lua, 1, method);
    lua_pushvalue(lua, 1);
    lua_call(lua, 1, 1);
    return 1;
}

static int builtin_lower(lua_State *lua)
{
    return change_case(lua, "lower");
}

static int builtin_upper(lua_State *lua)
{
    return change_case(lua, "upper");
}

static int strip_ends(lua_State *lua, const char *method)
{
    const char *text = check_string_receiver(lua, method), *end = text + strlen(text);
    const char *stripped_characters =
        py_get_kind(lua, 2) == PY_NONE ? WHITESPACE : py_check_string(lua, 2);
    require_ascii(lua, stripped_characters, method);
    bool strips_left = *method != 'r', strips_right = *method != 'l';
    if (strips_left)
        text += strspn(text, stripped_characters);
    while (strips_right && end > text && strchr(stripped_characters, end[-1]))
        end--;
    if (py_get_kind(lua, 2) == PY_NONE && end > text && ((*text | end[-1]) & 0x80))
        require_ascii(lua, text, method);
    lua_pushlstring(lua, text, (size_t)(end - text));
    return 1;
}

static int builtin_strip(lua_State *lua)
{
    return strip_ends(lua, "strip");
}

static int builtin_lstrip(lua_State *lua)
{
    return strip_ends(lua, "lstrip");
}

static int builtin_rstrip(lua_State *lua)
{
    return strip_ends(lua, "rstrip");
}

// Implements startswith and endswith, whose argument is a string or a tuple of strings.
static int test_affix(lua_State *lua, const char *method,
                      bool (*has_affix)(const char *, const char *))
{
    const char *text = check_string_receiver(lua, method);
    if (py_get_kind(lua, 2) != PY_TUPLE) {
        lua_pushboolean(lua, has_affix(text, py_check_string(lua, 2)));
        return 1;
    }
    bool found = false;
    for (lua_Integer i = 1; !found && lua_rawgeti(lua, 2, i) != LUA_TNIL; i++) {
        found = has_affix(text, py_check_string(lua, -1));
        lua_pop(lua, 1);
    }
    lua_pushboolean(lua, found);
    return 1;
}

static int builtin_startswith(lua_State *lua)
{
    return test_affix(lua, "startswith", str_starts_with);
}

static int builtin_endswith(lua_State *lua)
{
    return test_affix(lua, "endswith", str_ends_with);
}

static int builtin_join(lua_State *lua)
{
    const char *separator = check_string_receiver(lua, "join");
    lua_settop(lua, 2);
    lua_Integer count = py_push_items(lua, 2);
    luaL_Buffer result;
    luaL_buffinit(lua, &result);
    for (lua_Integer i = 1; i <= count; i++) {
        luaL_addstring(&result, i > 1 ? separator : "");
        lua_rawgeti(lua, 3, i);
        py_check_string(lua, -1);
        luaL_addvalue(&result);
    }
    luaL_pushresult(&result);
    return 1;
}

static int builtin_split(lua_State *lua)
{
    const char *text = check_string_receiver(lua, "split");
    const char *separator = py_get_kind(lua, 2) == PY_NONE ? nullptr : py_check_string(lua, 2);
    lua_Integer remaining_splits = lua_isnone(lua, 3) ? -1 : py_check_integer(lua, 3);
    if (str_equal(separator, ""))
        return luaL_error(lua, "ValueError: empty separator");
    if (!separator)
        require_ascii(lua, text, "split()");
    int list = py_push_empty_sequence(lua, PY_LIST);
    while (text) {
        if (!separator)
            text += strspn(text, WHITESPACE);
        const char *end = nullptr;
        if (remaining_splits) // a negative count means no limit
            end = separator ? strstr(text, separator) : strpbrk(text, WHITESPACE);
        if (separator || *text) {
            lua_pushlstring(lua, text, end ? (size_t)(end - text) : strlen(text));
            py_append(lua, list);
        }
        text = end && separator ? end + strlen(separator) : end;
        if (remaining_splits > 0)
            remaining_splits--;
    }
    return 1;
}

static int builtin_replace(lua_State *lua)
{
    const char *text = check_string_receiver(lua, "replace"), *old_text = py_check_string(lua, 2),
               *new_text = py_check_string(lua, 3);
    lua_Integer remaining_count = lua_isnone(lua, 4) ? -1 : py_check_integer(lua, 4);
    if (!*old_text)
        return py_raise_unsupported(lua, "replacing the empty string");
    luaL_Buffer result;
    luaL_buffinit(lua, &result);
    for (const char *found; remaining_count && (found = strstr(text, old_text));) {
        luaL_addlstring(&result, text, (size_t)(found - text));
        luaL_addstring(&result, new_text);
        text = found + strlen(old_text);
        if (remaining_count > 0)
            remaining_count--;
    }
    luaL_addstring(&result, text);
    luaL_pushresult(&result);
    return 1;
}

static int builtin_path_join(lua_State *lua)
{
    int count = lua_gettop(lua);
    const char *path = lua_pushstring(lua, "");
    for (int i = 1; i <= count; i++) {
        const char *name = py_check_string(lua, i);
        if (*name == '/')
            path = "";
        bool needs_slash = *path && !str_ends_with(path, "/");
        path = lua_pushfstring(lua, needs_slash ? "%s/%s" : "%s%s", path, name);
        lua_remove(lua, -2);
    }
    return 1;
}

const luaL_Reg py_string_functions[] = {
    {"lower", builtin_lower},         {"upper", builtin_upper},
    {"strip", builtin_strip},         {"lstrip", builtin_lstrip},
    {"rstrip", builtin_rstrip},       {"startswith", builtin_startswith},
    {"endswith", builtin_endswith},   {"join", builtin_join},
    {"split", builtin_split},         {"replace", builtin_replace},
    {"path_join", builtin_path_join}, {nullptr, nullptr},
};
