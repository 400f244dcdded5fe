// This file has the properties of `b` and the dispatch; lua_api_methods.c has the methods.
#include "worker/lua_api.h"

#include "recipe/lua_stdlib.h"
#include "recipe/subpackages.h"
#include "worker/accel/accel.h"
#include "worker/lua_api_methods.h"

// The content of the userdata `b`.
struct build_handle {
    struct worker *worker;
    bool is_for_recipe;
};

// The upvalues are the handle and the index of the method.
static int call_method(lua_State *lua)
{
    const struct build_handle *handle = lua_touserdata(lua, lua_upvalueindex(1));
    const struct api_method *method = &api_methods[lua_tointeger(lua, lua_upvalueindex(2))];
    if (lua_touserdata(lua, 1) == handle) // b:run(...) and b.run(...) are equivalent
        lua_remove(lua, 1);
    struct error error;
    struct api_call call = {.lua = lua,
                            .worker = handle->worker,
                            .is_for_recipe = handle->is_for_recipe,
                            .error = &error};
    if (!method->function(&call))
        interpreter_raise_error(lua, &error);
    return call.result_count;
}

// The __index metamethod of b.params. The upvalue is the worker.
static int index_parameters(lua_State *lua)
{
    struct worker *worker = lua_touserdata(lua, lua_upvalueindex(1));
    const char *name = luaL_checkstring(lua, 2);
    if (!easyblock_find_parameter(worker->recipe->easyblock, name))
        return luaL_error(lua, "unknown parameter '%s'", name);
    value_to_lua(lua, worker_get_parameter(worker, name));
    return 1;
}

// Pops `upvalue_count` upvalues for `function`, and makes the closure the __index metamethod of the
// table or userdata below them.
static void set_index_metamethod(lua_State *lua, lua_CFunction function, int upvalue_count)
{
    lua_pushcclosure(lua, function, upvalue_count);
    lua_newtable(lua);
    lua_insert(lua, -2);
    lua_setfield(lua, -2, "__index");
    lua_setmetatable(lua, -2);
}

static void set_string_field(lua_State *lua, const char *key, const char *value)
{
    lua_pushstring(lua, value);
    lua_setfield(lua, -2, key);
}

static const char *get_optional_item(string_list list, size_t index)
{
    return index < list.count ? list.items[index] : nullptr;
}

static void push_sources(lua_State *lua, const struct worker *worker)
{
    const struct recipe *recipe = worker->recipe;
    lua_newtable(lua);
    for (size_t i = 0; i < recipe->sources.count && !recipe->sources.items[i].is_patch; i++) {
        const struct source *source = &recipe->sources.items[i];
        lua_newtable(lua);
        set_string_field(lua, "filename", source->filename);
        set_string_field(lua, "path", get_optional_item(worker->request->source_paths, i));
        set_string_field(lua, "directory", get_optional_item(worker->source_directories, i));
        value_to_lua(lua, source->crate ? source->crate : &value_none);
        lua_setfield(lua, -2, "crate");
        lua_rawseti(lua, -2, (lua_Integer)i + 1);
    }
}

static void push_extensions(lua_State *lua, const struct recipe *recipe)
{
    const struct recipe *package = recipe->parent ? recipe->parent : recipe;
    lua_newtable(lua);
    EACH (subpackage, package->subpackages) {
        if ((*subpackage)->role != ROLE_EXTENSION)
            continue;
        lua_newtable(lua);
        set_string_field(lua, "name", (*subpackage)->name);
        set_string_field(lua, "version", (*subpackage)->version);
        lua_rawseti(lua, -2, (lua_Integer)lua_rawlen(lua, -2) + 1);
    }
}

// The names that push_property() accepts.
static constexpr char STRING_PROPERTIES[] =
    "installdir builddir start_dir name version role optarch";
static constexpr char OTHER_PROPERTIES[] = "lenient rehearsal shortcuts sources extensions";

// Returns false and pushes nothing if `name` is not a property.
static bool push_property(lua_State *lua, const struct worker *worker, const char *name)
{
    const struct recipe *recipe = worker->recipe;
    const char *optarch = worker->request->site->optarch;
    if (str_equal(name, "installdir"))
        lua_pushstring(lua, worker->request->install_directory);
    else if (str_equal(name, "builddir"))
        lua_pushstring(lua, worker->build_directory);
    else if (str_equal(name, "start_dir"))
        lua_pushstring(lua, worker->start_directory);
    else if (str_equal(name, "name"))
        lua_pushstring(lua, recipe->name);
    else if (str_equal(name, "version"))
        lua_pushstring(lua, recipe->version);
    else if (str_equal(name, "role"))
        lua_pushstring(lua, recipe_role_get_name(recipe->role));
    else if (str_equal(name, "optarch"))
        lua_pushstring(lua, optarch ? optarch : "");
    else if (str_equal(name, "lenient"))
        lua_pushboolean(lua, recipe->easybuild_compat);
    else if (str_equal(name, "rehearsal"))
        lua_pushboolean(lua, worker_is_dry_run(worker));
    else if (str_equal(name, "shortcuts"))
        lua_pushboolean(lua, worker->accelerators->is_enabled);
    else if (str_equal(name, "sources"))
        push_sources(lua, worker);
    else if (str_equal(name, "extensions"))
        push_extensions(lua, recipe);
    else
        return false;
    return true;
}

[[noreturn]] static void raise_unknown_member(lua_State *lua, const char *name)
{
    string_list member_names = str_split(STRING_PROPERTIES, " ");
    for (const struct api_method *method = api_methods; method->name; method++)
        PUSH(member_names, method->name);
    string_list_add_all(&member_names, str_split(OTHER_PROPERTIES, " "));
    struct error error;
    error_set(&error, STATUS_BAD_RECIPE, "a step's argument has no member '%s'", name);
    error_set_hint(&error, "the members are: %s", string_list_join(member_names, ", "));
    error_set_suggestion(&error, name, member_names);
    interpreter_raise_error(lua, &error);
}

// The __index metamethod of `b`.
static int index_handle(lua_State *lua)
{
    const struct build_handle *handle = lua_touserdata(lua, 1);
    const char *name = luaL_checkstring(lua, 2);
    if (push_property(lua, handle->worker, name))
        return 1;
    for (const struct api_method *method = api_methods; method->name; method++)
        if (str_equal(name, method->name)) {
            lua_pushvalue(lua, 1);
            lua_pushinteger(lua, method - api_methods);
            lua_pushcclosure(lua, call_method, 2);
            return 1;
        }
    if (!str_equal(name, "params") || handle->is_for_recipe)
        raise_unknown_member(lua, name);
    lua_newtable(lua);
    lua_pushlightuserdata(lua, handle->worker);
    set_index_metamethod(lua, index_parameters, 1);
    return 1;
}

void build_api_push(lua_State *lua, struct worker *worker, bool is_for_recipe)
{
    struct build_handle *handle = lua_newuserdatauv(lua, sizeof *handle, 0);
    *handle = (struct build_handle){.worker = worker, .is_for_recipe = is_for_recipe};
    set_index_metamethod(lua, index_handle, 0);
}
