// The functions of `py` for the % operator and for str.format, which also formats the fields of
// f-strings. builtin_NAME implements py.NAME.
#include "base/string.h"
#include "recipe/python/runtime.h"

#include <ctype.h>

constexpr int MAX_FIELD_WIDTH = 4096;
constexpr int MAX_PRECISION = 100;

// The members use the characters of Python's format specification mini-language.
struct format_spec {
    char fill, align, sign, type;
    int width;
    int precision; // -1 if there is none
};

static int parse_count(lua_State *lua, const char **cursor)
{
    int count = 0;
    for (; isdigit((unsigned char)**cursor); ++*cursor) {
        count = 10 * count + (**cursor - '0');
        if (count > MAX_FIELD_WIDTH)
            py_raise_unsupported(
                lua, lua_pushfstring(lua, "a number above %d in a format field", MAX_FIELD_WIDTH));
    }
    return count;
}

static void parse_width_and_precision(lua_State *lua, const char **cursor, struct format_spec *spec)
{
    spec->width = parse_count(lua, cursor);
    spec->precision = -1;
    if (**cursor == '.') {
        ++*cursor;
        spec->precision = parse_count(lua, cursor);
    }
}

static void format_integer(char *text, size_t size, lua_Integer value, char type)
{
    const char *sign = value < 0 ? "-" : "";
    unsigned long long magnitude =
        value < 0 ? 0 - (unsigned long long)value : (unsigned long long)value;
    if (type == 'x')
        snprintf(text, size, "%s%llx", sign, magnitude);
    else if (type == 'o')
        snprintf(text, size, "%s%llo", sign, magnitude);
    else
        snprintf(text, size, "%s%llu", sign, magnitude);
}

// Pushes the number at the top of the stack, formatted according to `spec` but without padding.
static void push_number(lua_State *lua, struct format_spec spec)
{
    if (lua_type(lua, -1) != LUA_TNUMBER && !lua_isboolean(lua, -1))
        luaL_error(lua, "TypeError: the format '%c' needs a number, not %s", spec.type,
                   py_get_type_name(lua, -1));
    if (spec.type != 'f' && (spec.precision >= 0 || py_get_kind(lua, -1) == PY_FLOAT))
        py_raise_unsupported(lua, "a float or a precision in an integer format");
    if (spec.precision > MAX_PRECISION)
        py_raise_unsupported(lua, lua_pushfstring(lua, "a precision above %d", MAX_PRECISION));
    char text[512];
    if (spec.type == 'f') {
        double value = lua_isboolean(lua, -1) ? lua_toboolean(lua, -1) : lua_tonumber(lua, -1);
        snprintf(text, sizeof text, "%.*f", spec.precision < 0 ? 6 : spec.precision, value);
    } else {
        format_integer(text, sizeof text, py_check_integer(lua, -1), spec.type);
    }
    if (*text != '-' && (spec.sign == '+' || spec.sign == ' '))
        lua_pushfstring(lua, "%c%s", spec.sign, text);
    else
        lua_pushstring(lua, text);
}

// Pops a value, formats it according to `spec`, and appends it to `result`, whose stack slot must
// be directly below the value.
static void add_formatted_value(lua_State *lua, luaL_Buffer *result, struct format_spec spec)
{
    bool is_text = spec.type == 's' || spec.type == 'r';
    if (is_text)
        py_push_string(lua, -1, spec.type == 'r');
    else
        push_number(lua, spec);
    const char *text = lua_tostring(lua, -1);
    if (is_text && spec.precision >= 0) {
        text =
            lua_pushlstring(lua, text, (size_t)(py_skip_characters(text, spec.precision) - text));
        lua_remove(lua, -2);
    }
    int padding_length = spec.width - (int)py_count_characters(text);
    if (padding_length > 0) {
        char padding[MAX_FIELD_WIDTH];
        memset(padding, spec.fill, (size_t)padding_length);
        int left_padding = padding_length;
        if (spec.align == '<')
            left_padding = 0;
        else if (spec.align == '^')
            left_padding = padding_length / 2;
        bool has_leading_sign = spec.align == '=' && strchr("+- ", *text);
        lua_pushlstring(lua, text, has_leading_sign);
        lua_pushlstring(lua, padding, (size_t)left_padding);
        lua_pushstring(lua, text + has_leading_sign);
        lua_pushlstring(lua, padding, (size_t)(padding_length - left_padding));
        lua_concat(lua, 4);
        lua_remove(lua, -2);
    }
    lua_remove(lua, -2);
    luaL_addvalue(result);
}

// Parses a conversion specifier of the % operator. `cursor` starts after the % and any (key).
static struct format_spec parse_percent_spec(lua_State *lua, const char **cursor)
{
    size_t flag_count = strspn(*cursor, "-+ 0");
    bool is_left_aligned = memchr(*cursor, '-', flag_count);
    bool is_zero_padded = memchr(*cursor, '0', flag_count);
    struct format_spec spec = {.fill = ' ', .align = is_left_aligned ? '<' : '>', .sign = '-'};
    if (memchr(*cursor, '+', flag_count))
        spec.sign = '+';
    else if (memchr(*cursor, ' ', flag_count))
        spec.sign = ' ';
    *cursor += flag_count;
    parse_width_and_precision(lua, cursor, &spec);
    spec.type = *(*cursor)++;
    if (!spec.type)
        luaL_error(lua, "ValueError: incomplete format; a %% sign is written %%%%");
    if (strchr("aceEFgGuX#*lhL", spec.type))
        py_raise_unsupported(lua, lua_pushfstring(lua, "the format %%%c", spec.type));
    if (!strchr("srdixof", spec.type))
        luaL_error(lua, "ValueError: unsupported format character '%c'; a %% sign is written %%%%",
                   isprint((unsigned char)spec.type) ? spec.type : '?');
    if (is_zero_padded && !is_left_aligned && !strchr("sr", spec.type)) {
        spec.fill = '0';
        spec.align = '=';
    }
    return spec;
}

// Pushes the value for the (key) that starts at `parenthesis`, and returns the position after it.
static const char *push_keyed_argument(lua_State *lua, const char *parenthesis)
{
    size_t length = strcspn(parenthesis + 1, "()");
    if (py_get_kind(lua, 2) != PY_DICT)
        luaL_error(lua, "TypeError: the format needs a dict for %%(...)s; a template is written "
                        "%%%%(...)s here");
    if (parenthesis[1 + length] != ')')
        luaL_error(lua, "ValueError: incomplete format key");
    lua_pushlstring(lua, parenthesis + 1, length);
    py_replace_key_with_value(lua, 2);
    return parenthesis + length + 2;
}

static int builtin_format(lua_State *lua)
{
    lua_settop(lua, 2);
    if (lua_isinteger(lua, 1) && py_check_integer(lua, 2) != 0) {
        lua_arith(lua, LUA_OPMOD);
        return 1;
    }
    if (lua_type(lua, 1) == LUA_TNUMBER || lua_isboolean(lua, 1))
        return py_raise_unsupported(
            lua, "the % operator on a float or a boolean, or with a divisor of zero,");
    const char *text = py_check_string(lua, 1);
    enum py_kind kind = py_get_kind(lua, 2);
    lua_Integer used_count = 0;
    lua_Integer argument_count = kind == PY_TUPLE ? (lua_Integer)lua_rawlen(lua, 2) : 1;
    luaL_Buffer result;
    luaL_buffinit(lua, &result);
    for (const char *percent; (percent = strchr(text, '%'));) {
        bool is_doubled = percent[1] == '%';
        luaL_addlstring(&result, text, (size_t)(percent - text) + is_doubled);
        text = percent + 1 + is_doubled;
        if (is_doubled)
            continue;
        if (*text == '(') {
            text = push_keyed_argument(lua, text);
            used_count = argument_count;
        } else if (++used_count > argument_count) {
            return luaL_error(lua, "TypeError: not enough arguments for format string");
        } else if (kind == PY_TUPLE) {
            lua_rawgeti(lua, 2, used_count);
        } else {
            lua_pushvalue(lua, 2);
        }
        add_formatted_value(lua, &result, parse_percent_spec(lua, &text));
    }
    if (used_count < argument_count && kind != PY_DICT && kind != PY_LIST)
        return luaL_error(lua, "TypeError: not all arguments converted during string formatting");
    luaL_addstring(&result, text);
    luaL_pushresult(&result);
    return 1;
}

// Parses the optional fill character and alignment of a field into `spec`, and advances `cursor`.
static void parse_alignment(const char **cursor, bool has_spec, bool is_number,
                            struct format_spec *spec)
{
    const char *text = *cursor;
    bool has_fill = has_spec && text[0] && text[1] && strchr("<>^", text[1]);
    bool has_alignment = has_fill || (has_spec && text[0] && strchr("<>^", text[0]));
    if (has_fill)
        spec->fill = *text++;
    if (has_alignment)
        spec->align = *text++;
    if (!has_fill && *text == '0') {
        spec->fill = '0';
        if (is_number && !has_alignment)
            spec->align = '=';
    }
    *cursor = text;
}

// Parses the conversion and format specification of a field, and applies the conversion to the
// value at the top of the stack. `cursor` starts after the field's name and ends after its brace.
static struct format_spec parse_field_spec(lua_State *lua, const char **cursor)
{
    if (**cursor == '!' && ((*cursor)[1] == 's' || (*cursor)[1] == 'r')) {
        py_push_string(lua, -1, (*cursor)[1] == 'r');
        lua_remove(lua, -2);
        *cursor += 2;
    }
    bool has_colon = **cursor == ':';
    *cursor += has_colon;
    bool has_spec = has_colon && **cursor != '}', is_number = lua_type(lua, -1) == LUA_TNUMBER;
    struct format_spec spec = {.fill = ' ', .align = is_number ? '>' : '<', .type = 's'};
    parse_alignment(cursor, has_spec, is_number, &spec);
    parse_width_and_precision(lua, cursor, &spec);
    if (has_spec && **cursor && strchr("sdxof", **cursor))
        spec.type = *(*cursor)++;
    else if (has_spec && lua_isinteger(lua, -1))
        spec.type = 'd';
    bool type_matches = spec.type == 's' ? lua_type(lua, -1) == LUA_TSTRING : is_number;
    if (**cursor != '}' || (has_spec && !type_matches))
        py_raise_unsupported(lua, lua_pushfstring(lua, "this format specification for a %s",
                                                  py_get_type_name(lua, -1)));
    ++*cursor;
    return spec;
}

// Pushes the argument that the field name at `name` selects, and returns the position after the
// name. `next_index` is the argument index for the next {}, or -1 after a numbered field.
static const char *push_field_argument(lua_State *lua, const char *name, int *next_index)
{
    size_t length = strcspn(name, "!:{}.[");
    if (length && strspn(name, "0123456789") != length) {
        lua_pushlstring(lua, name, length);
        py_replace_key_with_value(lua, 3);
        return name + length;
    }
    bool is_numbered = length > 0;
    if (is_numbered ? *next_index > 0 : *next_index < 0)
        luaL_error(lua, "ValueError: the format mixes {} with numbered fields");
    int index = is_numbered ? parse_count(lua, &name) : *next_index;
    *next_index = is_numbered ? -1 : *next_index + 1;
    if (lua_rawgeti(lua, 2, index + 1) == LUA_TNIL)
        luaL_error(lua, "IndexError: the format has more fields than arguments");
    return name;
}

// py.fill(text, { positional }, { named }) implements str.format.
static int builtin_fill(lua_State *lua)
{
    py_check_receiver(lua, PY_STR, "format");
    py_check_kind(lua, 2, PY_LIST);
    if (lua_gettop(lua) == 2)
        lua_newtable(lua);
    luaL_checktype(lua, 3, LUA_TTABLE);
    const char *text = lua_tostring(lua, 1);
    int next_index = 0;
    luaL_Buffer result;
    luaL_buffinit(lua, &result);
    for (const char *brace; (brace = strpbrk(text, "{}"));) {
        bool is_doubled = brace[1] == *brace;
        luaL_addlstring(&result, text, (size_t)(brace - text) + is_doubled);
        if (!is_doubled && *brace == '}')
            return luaL_error(lua, "ValueError: a single } is in the format; write }}");
        if (is_doubled) {
            text = brace + 2;
            continue;
        }
        text = push_field_argument(lua, brace + 1, &next_index);
        add_formatted_value(lua, &result, parse_field_spec(lua, &text));
    }
    luaL_addstring(&result, text);
    luaL_pushresult(&result);
    return 1;
}

const luaL_Reg py_format_functions[] = {
    {"format", builtin_format}, {"fill", builtin_fill}, {nullptr, nullptr}};
