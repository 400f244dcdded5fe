#include "worker/step_functions.h"

#include "module/modulefile_parser.h"
#include "recipe/evaluate.h"
#include "recipe/hooks.h"
#include "recipe/lua_stdlib.h"
#include "worker/lua_api.h"

struct function_call {
    struct worker *worker;
    enum function_origin origin;
    const char *name;
    size_t hooks_file_index;
    // Unless this is nullptr, it is the second argument, and receives any string that is returned.
    const char **text;
    // Unless this is nullptr, the function is at the easyblock's top level and its result goes
    // here.
    const struct value **result;
    bool is_defined; // set by the call
};

// Returns true if the function of `call` exists. It is then on top of the stack.
static bool push_function(lua_State *lua, const struct function_call *call)
{
    if (call->origin != ORIGIN_EASYBLOCK && worker_is_subpackage(call->worker))
        return false;
    if (call->origin == ORIGIN_HOOKS)
        return hooks_push_function(lua, call->hooks_file_index, call->name);
    if (call->origin == ORIGIN_RECIPE) {
        recipe_push_global(lua, "steps");
        return lua_istable(lua, -1) && lua_getfield(lua, -1, call->name) == LUA_TFUNCTION;
    }
    for (const struct easyblock *easyblock = call->worker->recipe->easyblock; easyblock;
         easyblock = easyblock->parent) {
        definition_push(lua, &easyblock_kind, easyblock->name);
        if (!call->result && lua_getfield(lua, -1, "steps") != LUA_TTABLE)
            continue;
        if (lua_getfield(lua, -1, call->name) == LUA_TFUNCTION)
            return true;
    }
    return false;
}

// Runs inside a protected call. `context` is the struct function_call.
static void call_if_defined(lua_State *lua, void *context)
{
    struct function_call *call = context;
    call->is_defined = push_function(lua, call);
    if (!call->is_defined)
        return;
    call->worker->step_has_called_lua = true;
    build_api_push(lua, call->worker, call->origin == ORIGIN_RECIPE);
    if (call->text)
        lua_pushstring(lua, *call->text);
    lua_call(lua, call->text ? 2 : 1, 1);
    struct error error;
    if (call->result &&
        !value_from_lua(lua, -1, call->name, &(struct value_budget){}, call->result, &error))
        interpreter_raise_error(lua, &error);
    if (!call->text || lua_isnil(lua, -1))
        return;
    if (lua_type(lua, -1) != LUA_TSTRING)
        luaL_error(lua, "the hook '%s' must return a string or nothing", call->name);
    *call->text = str_dup(lua_tostring(lua, -1));
}

[[nodiscard]] static bool call_function(struct function_call *call, enum status status,
                                        struct error *error)
{
    struct worker *worker = call->worker;
    if (interpreter_call(worker->interpreter, call_if_defined, call, status, error))
        return true;
    // The line of the easyblock that ran a failed command is of no use to the user.
    if (call->origin == ORIGIN_EASYBLOCK && error->status == STATUS_GENERAL)
        error->file = nullptr;
    if (!worker_is_dry_run(worker) || error->status == STATUS_BAD_RECIPE ||
        error->status == STATUS_OPTION)
        return false;
    worker_log(worker, "(the rest of this step depends on the real files: %s)",
               error_format(error));
    return true;
}

[[nodiscard]] static bool call_each_hook(struct function_call *call, enum status status,
                                         struct error *error)
{
    size_t file_count = hooks_get_file_count(call->worker->request->site);
    bool is_any_defined = false;
    for (call->hooks_file_index = 0; call->hooks_file_index < file_count;
         call->hooks_file_index++) {
        if (!call_function(call, status, error))
            return false;
        is_any_defined |= call->is_defined;
    }
    call->is_defined = is_any_defined;
    return true;
}

bool step_function_call(struct worker *worker, enum function_origin origin, const char *name,
                        enum status status, bool *is_defined, struct error *error)
{
    struct function_call call = {.worker = worker, .origin = origin, .name = name};
    bool has_succeeded;
    if (origin == ORIGIN_HOOKS)
        has_succeeded = call_each_hook(&call, status, error);
    else
        has_succeeded = call_function(&call, status, error);
    if (is_defined)
        *is_defined = call.is_defined;
    return has_succeeded;
}

bool step_function_call_easyblock(struct worker *worker, const char *name, struct error *error)
{
    return step_function_call(worker, ORIGIN_EASYBLOCK, name, STATUS_GENERAL, nullptr, error);
}

bool step_function_query_easyblock(struct worker *worker, const char *name,
                                   const struct value **result, struct error *error)
{
    *result = &value_none;
    struct function_call call = {
        .worker = worker, .origin = ORIGIN_EASYBLOCK, .name = name, .result = result};
    return call_function(&call, STATUS_GENERAL, error);
}

bool step_function_call_module_hooks(struct worker *worker, const char **text, struct error *error)
{
    // The hooks do not see the first line, which identifies the modulefile as eb-lite's.
    const char *body = *text + strlen(MODULEFILE_MARKER "\n");
    struct function_call call = {
        .worker = worker, .origin = ORIGIN_HOOKS, .name = "module", .text = &body};
    if (!call_each_hook(&call, STATUS_MODULE_WRITE, error))
        return false;
    *text = str_format(MODULEFILE_MARKER "\n%s", body);
    return true;
}
