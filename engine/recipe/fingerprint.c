#include "recipe/fingerprint.h"

#include "recipe/evaluate.h"
#include "recipe/fnv_hash.h"

#include <inttypes.h>

constexpr int MAX_REFERENCE_DEPTH = 100;
constexpr int STACK_SLOTS_PER_LEVEL = 8;

static void append_value(struct buffer *fingerprint, const struct value *value)
{
    const char *text = value->text ? value->text : "";
    buffer_format(fingerprint, "(%d %lld %zu %s", value->kind, value->integer, strlen(text), text);
    for (size_t i = 0; i < value->items.count; i++) {
        buffer_add(fingerprint, value->keys.count ? value->keys.items[i] : "");
        append_value(fingerprint, value->items.items[i]);
    }
    buffer_add(fingerprint, ")");
}

const char *fingerprint_value(const struct value *value)
{
    struct buffer fingerprint = {};
    append_value(&fingerprint, value);
    return buffer_get_string(&fingerprint);
}

struct fingerprint_context {
    const struct recipe *recipe;
    kv_list *step_fingerprints;
    struct map visited; // the fingerprints of tables and functions, by address
    int depth;
};

// Pops the value at the top of the stack and returns its fingerprint. The other functions below
// also work on the top value, but leave it on the stack.
static const char *pop_fingerprint(lua_State *lua, struct fingerprint_context *context);

static const char *serialize_table(lua_State *lua, struct fingerprint_context *context)
{
    string_list entries = {};
    for (lua_pushnil(lua); lua_next(lua, -2);) {
        const char *value = pop_fingerprint(lua, context);
        lua_pushvalue(lua, -1);
        const char *key = pop_fingerprint(lua, context);
        PUSH(entries, str_format("%s=%s", key, value));
    }
    string_list_sort(&entries);
    return string_list_join(entries, ",");
}

// Returns "" if the function is not defined in a file of `recipe`.
static const char *get_function_source(lua_State *lua, const struct recipe *recipe)
{
    lua_Debug function;
    lua_pushvalue(lua, -1);
    lua_getinfo(lua, ">S", &function);
    string_list file_lines = {}, function_lines = {};
    EACH (file, recipe->files)
        if (str_equal(file->path, interpreter_get_chunk_path(lua, function.short_src)))
            file_lines = str_split_lines(file->text);
    for (int line = function.linedefined;
         line > 0 && line <= function.lastlinedefined && (size_t)line <= file_lines.count; line++)
        PUSH(function_lines, file_lines.items[line - 1]);
    return string_list_join(function_lines, "\n");
}

static const char *serialize_function(lua_State *lua, struct fingerprint_context *context)
{
    const char *source = get_function_source(lua, context->recipe);
    string_list inputs = STRING_LIST(source);
    const char *upvalue_name;
    for (int i = 1; (upvalue_name = lua_getupvalue(lua, -1, i)); i++) {
        if (*upvalue_name && !str_equal(upvalue_name, "_ENV"))
            PUSH(inputs, pop_fingerprint(lua, context));
        else
            lua_pop(lua, 1);
    }
    // Any identifier in the source may be a global that the function reads.
    for (const char *cursor = source; *cursor;) {
        size_t length = variable_get_name_length(cursor);
        if (!length) {
            cursor++;
            continue;
        }
        const char *identifier = str_ndup(cursor, length);
        if (!str_equal(identifier, "steps")) {
            recipe_push_global(lua, identifier);
            PUSH(inputs, pop_fingerprint(lua, context));
        }
        cursor += length;
    }
    return string_list_join(inputs, ",");
}

// A table or function may be reachable by many paths, so its fingerprint is a hash, to bound the
// size. The hash need not be cryptographic, which spares the worker from loading OpenSSL.
static const char *fingerprint_object(lua_State *lua, struct fingerprint_context *context)
{
    const char *address = str_format("%p", lua_topointer(lua, -1));
    const char *fingerprint = map_get(&context->visited, address);
    if (fingerprint)
        return fingerprint;
    if (context->depth >= MAX_REFERENCE_DEPTH)
        return "";
    map_put(&context->visited, address, "itself"); // for references in a cycle
    context->depth++;
    const char *contents =
        lua_istable(lua, -1) ? serialize_table(lua, context) : serialize_function(lua, context);
    context->depth--;
    fingerprint = str_format("%" PRIx64, fnv_hash_string(contents));
    map_put(&context->visited, address, fingerprint);
    return fingerprint;
}

static const char *fingerprint_scalar(lua_State *lua)
{
    int type = lua_type(lua, -1); // lua_tostring() would change it for a number
    if (lua_isstring(lua, -1))
        return str_format("%d %s", type, lua_tostring(lua, -1));
    return str_format("%d %s", type, lua_toboolean(lua, -1) ? "true" : "");
}

static const char *pop_fingerprint(lua_State *lua, struct fingerprint_context *context)
{
    luaL_checkstack(lua, STACK_SLOTS_PER_LEVEL, nullptr);
    bool is_object = lua_istable(lua, -1) || lua_isfunction(lua, -1);
    const char *fingerprint =
        is_object ? fingerprint_object(lua, context) : fingerprint_scalar(lua);
    lua_pop(lua, 1);
    return fingerprint;
}

static void collect_step_fingerprints(lua_State *lua, void *task_context)
{
    struct fingerprint_context *context = task_context;
    recipe_push_global(lua, "steps");
    EACH (name, recipe_get_value(context->recipe, "steps")->keys) {
        context->visited = (struct map){};
        lua_getfield(lua, -1, *name);
        kv_list_add(context->step_fingerprints, *name, pop_fingerprint(lua, context));
    }
}

bool fingerprint_steps(struct interpreter *interpreter, const struct recipe *recipe,
                       kv_list *fingerprints, struct error *error)
{
    *fingerprints = (kv_list){};
    struct fingerprint_context context = {.recipe = recipe, .step_fingerprints = fingerprints};
    return interpreter_call(interpreter, collect_step_fingerprints, &context, STATUS_BAD_RECIPE,
                            error);
}
