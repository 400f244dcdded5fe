#include "recipe/hooks.h"

#include "base/file.h"
#include "base/step.h"
#include "recipe/definition_loader.h"
#include "recipe/lua_value.h"

#include <stdlib.h>

size_t hooks_get_file_count(const struct site_config *site)
{
    return site->hooks.count / 2;
}

// Implements getenv(name) for hooks. The value is recorded in the site because a worker does not
// inherit the environment, yet must evaluate the recipe exactly as the planner did.
static int read_environment_variable(lua_State *lua)
{
    const char *name = luaL_checkstring(lua, 1);
    struct site_config *site = interpreter_from_lua(lua)->site;
    if (!kv_list_get(site->hook_variables, name) && getenv(name)) {
        struct arena *previous_arena = arena_select(&site->arena);
        kv_list_add(&site->hook_variables, name, getenv(name));
        arena_restore(previous_arena);
    }
    lua_pushstring(lua, kv_list_get(site->hook_variables, name));
    return 1;
}

// Pushes what the hooks file returns. The file runs once per interpreter.
static void push_hooks_table(lua_State *lua, size_t file_index)
{
    const char *registry_key = str_format("hooks %zu", file_index);
    if (lua_getfield(lua, LUA_REGISTRYINDEX, registry_key) != LUA_TNIL)
        return;
    lua_pop(lua, 1);
    kv_list hooks = interpreter_from_lua(lua)->site->hooks;
    const char *path = kv_get_value(hooks.items[2 * file_index]);
    const char *text = kv_get_value(hooks.items[2 * file_index + 1]);
    lua_pushcfunction(lua, read_environment_variable);
    definition_run_source(lua, path, text, "getenv");
    lua_pushvalue(lua, -1);
    lua_setfield(lua, LUA_REGISTRYINDEX, registry_key);
}

bool hooks_push_function(lua_State *lua, size_t file_index, const char *name)
{
    push_hooks_table(lua, file_index);
    if (!lua_istable(lua, -1) || lua_getfield(lua, -1, name) != LUA_TFUNCTION)
        return false;
    lua_remove(lua, -2);
    return true;
}

static void check_last_file(lua_State *lua, void *)
{
    struct buffer schema = {};
    string_list steps = str_split(STEP_NAMES, " ");
    buffer_add(&schema, "parse:function module:function");
    EACH (step, steps)
        buffer_format(&schema, " before_%s:function after_%s:function", *step, *step);

    const char *label = "the return value of a hooks file";
    const struct value *hooks;
    struct error error;
    push_hooks_table(lua, hooks_get_file_count(interpreter_from_lua(lua)->site) - 1);
    if (!value_from_lua(lua, -1, label, &(struct value_budget){}, &hooks, &error) ||
        !value_check_map(hooks, buffer_get_string(&schema), label, &error))
        interpreter_raise_error(lua, &error);
}

bool hooks_add_file(struct site_config *site, const char *path, struct error *error)
{
    const char *text;
    if (file_read_text(path, MAX_LUA_FILE_BYTES, &text, error)) {
        kv_list_add(&site->hooks, "path", path);
        kv_list_add(&site->hooks, "text", text);
        AUTO_CLOSE_LUA struct interpreter *interpreter = interpreter_open(site);
        if (interpreter_call(interpreter, check_last_file, nullptr, STATUS_OPTION, error))
            return true;
    }
    error->status = STATUS_OPTION;
    return false;
}
