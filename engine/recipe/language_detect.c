#include "recipe/language_detect.h"

#include "recipe/interpreter.h"
#include "recipe/lua_stdlib.h"

static const char *get_trimmed_line(const char *text, int line_number)
{
    string_list lines = str_split_lines(text);
    return line_number > 0 && (size_t)line_number <= lines.count
               ? str_trim(lines.items[line_number - 1])
               : "";
}

static bool looks_like_python(const char *line)
{
    return strstr(line, "= [") || strstr(line, "= (") || strstr(line, "\"\"\"") ||
           strstr(line, "+=") || *line == '#' || strstr(line, "':") || str_ends_with(line, ":");
}

// Returns the error of the language that `text` is more likely written in, which is normally that
// of the parser that got further.
static struct error select_syntax_error(const char *text, struct error error_as_lua,
                                        struct error error_as_python,
                                        const struct translation *translation)
{
    if (translation->is_parsed)
        return error_as_python;
    if (!error_as_lua.line) // the text was valid Lua until it exceeded one of Lua's limits
        return error_as_lua;
    if (error_as_python.line > error_as_lua.line)
        return error_as_python;
    const char *line = get_trimmed_line(text, error_as_lua.line);
    bool is_python_line = looks_like_python(line);
    if (error_as_python.line == error_as_lua.line && !str_starts_with(line, "local ") &&
        (translation->is_unsupported || is_python_line))
        return error_as_python;
    if (is_python_line && !error_as_lua.hint)
        error_set_hint(&error_as_lua,
                       "this line looks like Python, but the file is Lua: lists are { ... }, maps "
                       "{ key = value }, long strings [[...]], and comments start with --");
    return error_as_lua;
}

// Pushes the translated code and its line map as Lua strings, so that the arena memory of the
// syntax tree can be released.
static void push_translation(lua_State *lua, const struct recipe_file *file,
                             struct error error_as_lua)
{
    struct arena_mark mark = arena_get_mark();
    struct translation translation;
    struct error error;
    if (!python_translate(file->text, &translation, &error)) {
        error = select_syntax_error(file->text, error_as_lua, error, &translation);
        error.file = file->path;
        interpreter_raise_error(lua, &error);
    }
    lua_pushstring(lua, translation.lua);
    lua_pushlstring(lua, (const char *)translation.source_lines.items,
                    translation.source_lines.count * sizeof(int));
    arena_release(mark);
}

void language_detect_and_load(lua_State *lua, struct recipe_file *file)
{
    struct error error;
    struct lua_chunk chunk = {.path = file->path};
    file->is_python = !interpreter_load_chunk(lua, chunk, file->text, &error);
    if (!file->is_python) {
        stdlib_open_full(lua);
        return;
    }
    push_translation(lua, file, error);
    size_t size = lua_rawlen(lua, -1);
    int *source_lines = arena_allocate(size);
    memcpy(source_lines, lua_tostring(lua, -1), size);
    chunk.source_lines = (line_map){.items = source_lines, .count = size / sizeof(int)};
    if (!interpreter_load_chunk(lua, chunk, lua_tostring(lua, -2), &error)) {
        error_set_context(&error, STATUS_BAD_RECIPE,
                          "this statement exceeds what eb-lite can evaluate");
        interpreter_raise_error(lua, &error);
    }
    lua_replace(lua, -3); // keep only the chunk
    lua_pop(lua, 1);
}
