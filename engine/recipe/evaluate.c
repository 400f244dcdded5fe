// A recipe's globals table stays empty, so that every read and write goes through its metamethods,
// read_global() and write_global(). The assigned values are in a separate table.
#include "recipe/evaluate.h"

#include "base/file.h"
#include "base/path.h"
#include "recipe/constants.h"
#include "recipe/hooks.h"
#include "recipe/language_detect.h"
#include "recipe/lua_stdlib.h"
#include "recipe/recipe_search.h"

#include <stdlib.h>

// Keys in the Lua registry.
constexpr char ASSIGNED_VALUES_KEY[] = "assigned";
constexpr char GLOBALS_KEY[] = "recipe globals";
constexpr char EVALUATION_KEY[] = "evaluation";

constexpr int MAX_EXTENDS_DEPTH = 32;
constexpr int MAX_GLOBAL_COUNT = 4096;
constexpr int MAX_NAME_LENGTH = 256;

struct evaluation {
    struct recipe *recipe;
    recipe_file_list supplied_files;
    string_list search_path;
    struct value_budget budget;
    value_list pin_stack; // the map of pinned parameters of each `extends` call in progress
    bool is_in_python;    // the running file was translated from Python
    bool is_in_hooks;
    bool is_finished; // any further code that runs is a step function
};

// The metamethods and the functions of the recipe language have the evaluation as their upvalue.
static struct evaluation *get_evaluation(lua_State *lua)
{
    return lua_touserdata(lua, lua_upvalueindex(1));
}

// For functions that are called without that upvalue.
static struct evaluation *get_evaluation_from_registry(lua_State *lua)
{
    lua_getfield(lua, LUA_REGISTRYINDEX, EVALUATION_KEY);
    struct evaluation *evaluation = lua_touserdata(lua, -1);
    lua_pop(lua, 1);
    return evaluation;
}

bool is_helper_variable(const char *name)
{
    return str_starts_with(name, "local_");
}

void recipe_push_global(lua_State *lua, const char *name)
{
    lua_getfield(lua, LUA_REGISTRYINDEX, ASSIGNED_VALUES_KEY);
    lua_getfield(lua, -1, name);
    lua_remove(lua, -2);
}

// Assigns the value at the absolute `value_index` to the global `name`, and records the location.
static void record_assignment(lua_State *lua, const char *name, int value_index)
{
    struct evaluation *evaluation = get_evaluation(lua);
    struct map *assignments = &evaluation->recipe->assignments;
    lua_getfield(lua, LUA_REGISTRYINDEX, ASSIGNED_VALUES_KEY);
    lua_pushvalue(lua, value_index);
    lua_setfield(lua, -2, name);
    lua_pop(lua, 1);
    if (evaluation->is_finished || is_helper_variable(name))
        return;
    struct assignment *assignment = map_get(assignments, name);
    if (!assignment) {
        if (assignments->entries.count >= MAX_GLOBAL_COUNT || strlen(name) > MAX_NAME_LENGTH)
            luaL_error(lua,
                       "the recipe exceeds the limit of %d globals, or of %d characters in the "
                       "name of a global",
                       MAX_GLOBAL_COUNT, MAX_NAME_LENGTH);
        assignment = NEW(struct assignment);
        map_put(assignments, str_dup(name), assignment);
    }
    interpreter_get_location(lua, &assignment->file, &assignment->line);
}

// If an extending recipe has pinned the parameter `name`, replaces the value at the top of the
// stack by the pinned value.
static void apply_pin(lua_State *lua, const char *name)
{
    EACH (pins, get_evaluation(lua)->pin_stack)
        if (string_list_contains((*pins)->keys, name)) {
            lua_pop(lua, 1);
            value_to_lua(lua, value_get(*pins, name));
            return;
        }
}

// The __newindex metamethod of the globals.
static int write_global(lua_State *lua)
{
    const char *name = luaL_checkstring(lua, 2);
    if (get_evaluation(lua)->is_finished && !is_helper_variable(name))
        return luaL_error(lua, "a step cannot set the global '%s'; use a local variable", name);
    apply_pin(lua, name);
    record_assignment(lua, name, 3);
    return 0;
}

// Returns the easyblock that the recipe has assigned so far, or nullptr if it is unset or invalid.
static const struct easyblock *find_assigned_easyblock(lua_State *lua)
{
    const struct easyblock *easyblock = nullptr;
    recipe_push_global(lua, "easyblock");
    if (lua_type(lua, -1) == LUA_TSTRING) {
        struct error ignored_error; // recipe_select_easyblock() reports it
        (void)easyblock_find(interpreter_from_lua(lua)->site, lua_tostring(lua, -1), &easyblock,
                             &ignored_error);
    }
    lua_pop(lua, 1);
    return easyblock;
}

const char *recipe_read_environment_variable(lua_State *lua, const char *name)
{
    struct evaluation *evaluation = get_evaluation_from_registry(lua);
    kv_list *inputs = &evaluation->recipe->environment_inputs;
    if (evaluation->is_finished)
        luaL_error(lua, "a step must read the environment with b:getenv");
    if (!is_variable_name(name) || strlen(name) > MAX_NAME_LENGTH)
        luaL_error(lua, "'%s' is not the name of an environment variable", name);
    const char *value = getenv(name);
    if (value && !kv_list_get(*inputs, name))
        kv_list_add(inputs, name, value);
    return value;
}

void recipe_raise_name_error(lua_State *lua, const char *name)
{
    struct error error;
    string_list known_names =
        map_list_keys(&get_evaluation_from_registry(lua)->recipe->assignments);
    string_list_add_all(&known_names, constant_list_names());
    error_set(&error, STATUS_BAD_RECIPE, "NameError: name '%s' is not defined", name);
    error_set_suggestion(&error, name, known_names);
    if (is_word_in(name, "true false nil"))
        error_set_hint(&error, "the file does not compile as Lua, so it was read as Python");
    interpreter_raise_error(lua, &error);
}

// The counterpart of recipe_raise_name_error() for a recipe in Lua.
[[noreturn]] static void raise_undefined_global(lua_State *lua, const char *name)
{
    struct error error;
    const struct easyblock *easyblock = find_assigned_easyblock(lua);
    if (is_word_in(name, "io os require dofile loadfile load package debug print")) {
        error_set(
            &error, STATUS_BAD_RECIPE,
            "'%s' is not available: a recipe has no access to files, processes or the network",
            name);
        error_set_hint(&error, "put commands for the build in `steps` or `postinstallcmds`");
    } else if (easyblock_find_parameter(easyblock, name)) {
        error_set(&error, STATUS_BAD_RECIPE, "'%s' is used before it is set", name);
    } else {
        string_list known_names = easyblock_list_parameter_names(easyblock);
        string_list_add_all(&known_names, constant_list_names());
        string_list_add_all(&known_names, stdlib_list_names(lua));
        string_list_add_all(&known_names, STRING_LIST("extends", "option"));
        error_set(&error, STATUS_BAD_RECIPE, "unknown name '%s'", name);
        error_set_suggestion(&error, name, known_names);
    }
    interpreter_raise_error(lua, &error);
}

static void run_file(lua_State *lua, struct evaluation *evaluation, struct recipe_file file)
{
    lua_getfield(lua, LUA_REGISTRYINDEX, GLOBALS_KEY);
    int globals_index = lua_gettop(lua);
    language_detect_and_load(lua, &file);
    PUSH(evaluation->recipe->files, file);
    evaluation->recipe->easybuild_compat |= file.is_python;
    evaluation->is_in_python = file.is_python;
    interpreter_run_chunk(lua, globals_index);
    evaluation->is_in_python = false;
    lua_pop(lua, 2);
}

// Finds and reads the recipe `filename` for `extends`. An archived recipe has its bases in
// extends/. The files that are already running are skipped, so that a recipe can extend another
// file of the same name.
[[nodiscard]] static bool read_base_file(const struct evaluation *evaluation, const char *filename,
                                         struct recipe_file *base, struct error *error)
{
    string_list running_paths = {}, running_names = {};
    const char *directory = ".";
    EACH (file, evaluation->recipe->files) {
        PUSH(running_paths, path_realpath(file->path));
        PUSH(running_names, path_basename(file->path));
        directory = path_dirname(file->path);
    }
    string_list search_path = STRING_LIST(path_join(directory, "extends"), directory);
    string_list_add_all(&search_path, evaluation->search_path);
    PUSH(search_path, path_get_bundled("easyconfigs"));
    const char *path = recipe_find_file(search_path, filename, running_paths);
    if (path) {
        *base = (struct recipe_file){.path = path_make_absolute(path)};
        return file_read_text(base->path, MAX_LUA_FILE_BYTES, &base->text, error);
    }
    if (string_list_contains(running_names, path_basename(filename)))
        return fail(error, STATUS_BAD_RECIPE, "recipes extend each other in a cycle: %s -> %s",
                    string_list_join(running_names, " -> "), filename);
    error_set(error, STATUS_BAD_RECIPE, "cannot find '%s' to extend", filename);
    return fail_with_hint(error, "extends searches the recipe's directory and the robot path");
}

// Implements extends(filename[, pins]).
static int extend_recipe(lua_State *lua)
{
    struct evaluation *evaluation = get_evaluation(lua);
    struct recipe *recipe = evaluation->recipe;
    const char *filename = luaL_checkstring(lua, 1);
    if (recipe->assignments.entries.count)
        return luaL_error(lua, "extends must come first, and only once: it would overwrite '%s'",
                          recipe->assignments.entries.items[0].key);
    if (recipe->files.count >= MAX_EXTENDS_DEPTH)
        return luaL_error(lua, "the chain of extends calls exceeds the limit of %d recipes",
                          MAX_EXTENDS_DEPTH);
    struct recipe_file base;
    struct error error;
    if (recipe->files.count < evaluation->supplied_files.count) {
        base = evaluation->supplied_files.items[recipe->files.count];
    } else if (!read_base_file(evaluation, filename, &base, &error)) {
        error.status = STATUS_BAD_RECIPE;
        interpreter_raise_error(lua, &error);
    }
    const struct value *pins = &value_none;
    if (!lua_isnone(lua, 2)) {
        const char *label = "the second argument of extends";
        if (!value_from_lua(lua, 2, label, &evaluation->budget, &pins, &error) ||
            !value_check_type(pins, "map", label, &error))
            interpreter_raise_error(lua, &error);
    }
    PUSH(evaluation->pin_stack, pins);
    run_file(lua, evaluation, base);
    // A pin also applies if the base never assigns the parameter.
    EACH (key, pins->keys) {
        lua_pushnil(lua);
        apply_pin(lua, *key);
        record_assignment(lua, *key, lua_gettop(lua));
        lua_pop(lua, 1);
    }
    evaluation->pin_stack.count--;
    return 0;
}

// Implements easybuild_rules().
static int enable_easybuild_compat(lua_State *lua)
{
    get_evaluation(lua)->recipe->easybuild_compat = true;
    return 0;
}

// Implements option(name, declaration).
static int declare_option(lua_State *lua)
{
    struct evaluation *evaluation = get_evaluation(lua);
    struct recipe *recipe = evaluation->recipe;
    const char *name = luaL_checkstring(lua, 1);
    luaL_checktype(lua, 2, LUA_TTABLE);
    if (evaluation->is_finished)
        return luaL_error(lua, "a step cannot declare an option");
    const struct value *declaration;
    struct recipe_option option;
    struct error error;
    if (!value_from_lua(lua, 2, "the option", &evaluation->budget, &declaration, &error))
        interpreter_raise_error(lua, &error);
    if (!recipe_option_declare(&recipe->options, name, declaration, recipe->option_values, &option,
                               &error))
        interpreter_raise_error(lua, &error);
    if (option.is_boolean)
        lua_pushboolean(lua, str_equal(option.value, "true"));
    else
        lua_pushstring(lua, option.value);
    return 1;
}

// Pushes the default of the parameter `name` and returns true, if it has one. A table is also
// assigned, so that the recipe can modify it in place.
static bool push_parameter_default(lua_State *lua, const char *name)
{
    const struct parameter *parameter =
        easyblock_find_parameter(find_assigned_easyblock(lua), name);
    if (!parameter || parameter->default_value->kind == VALUE_NONE)
        return false;
    value_to_lua(lua, parameter->default_value);
    if (lua_istable(lua, -1))
        record_assignment(lua, name, lua_gettop(lua));
    return true;
}

// Pushes the function `name` of the recipe language and returns true, if there is one.
static bool push_language_function(lua_State *lua, const char *name)
{
    static const luaL_Reg functions[] = {{"extends", extend_recipe},
                                         {"option", declare_option},
                                         {"easybuild_rules", enable_easybuild_compat}};
    for (size_t i = 0; i < COUNT_OF(functions); i++)
        if (str_equal(name, functions[i].name)) {
            lua_pushvalue(lua, lua_upvalueindex(1));
            lua_pushcclosure(lua, functions[i].func, 1);
            return true;
        }
    return false;
}

// The __index metamethod of the globals.
static int read_global(lua_State *lua)
{
    struct evaluation *evaluation = get_evaluation(lua);
    const char *name = luaL_checkstring(lua, 2);
    struct assignment *assignment = map_get(&evaluation->recipe->assignments, name);
    if (assignment)
        assignment->is_read = true;
    recipe_push_global(lua, name);
    if (!lua_isnil(lua, -1))
        return 1;
    bool may_use_stdlib = !evaluation->is_in_python || is_word_in(name, PYTHON_REQUIRED_GLOBALS);
    if (may_use_stdlib && stdlib_push_global(lua, name) != LUA_TNIL)
        return 1;
    if (stdlib_push_constant(lua, name))
        return 1;
    if (str_equal(name, "py")) {
        python_push_library(lua);
        lua_pushvalue(lua, -1);
        lua_setglobal(lua, name);
        return 1;
    }
    if (evaluation->is_in_python)
        recipe_raise_name_error(lua, name);
    if (push_language_function(lua, name))
        return 1;
    if (push_parameter_default(lua, name))
        return 1;
    raise_undefined_global(lua, name);
}

// The __index metamethod of the table that a `parse` hook receives. A hook runs for every recipe,
// so an undefined parameter is nil rather than an error.
static int read_parameter_for_hook(lua_State *lua)
{
    const char *name = luaL_checkstring(lua, 2);
    recipe_push_global(lua, name);
    if (lua_isnil(lua, -1))
        push_parameter_default(lua, name);
    return 1;
}

// Pushes an empty table whose reads call `read_function`, and whose writes call write_global().
static void push_globals_proxy(lua_State *lua, struct evaluation *evaluation,
                               lua_CFunction read_function)
{
    const luaL_Reg metamethods[] = {{"__index", read_function}, {"__newindex", write_global}, {}};
    lua_newtable(lua);
    lua_newtable(lua);
    lua_pushlightuserdata(lua, evaluation);
    luaL_setfuncs(lua, metamethods, 1);
    lua_setmetatable(lua, -2);
}

static void run_parse_hooks(lua_State *lua, struct evaluation *evaluation)
{
    evaluation->is_in_hooks = true;
    for (size_t i = 0; i < hooks_get_file_count(evaluation->recipe->site); i++) {
        if (hooks_push_function(lua, i, "parse")) {
            push_globals_proxy(lua, evaluation, read_parameter_for_hook);
            lua_call(lua, 1, 0);
        }
        lua_settop(lua, 0);
    }
    evaluation->is_in_hooks = false;
}

static void convert_assigned_values(lua_State *lua, struct evaluation *evaluation)
{
    EACH (entry, evaluation->recipe->assignments.entries) {
        struct assignment *assignment = entry->value;
        struct error error;
        recipe_push_global(lua, entry->key);
        if (!value_from_lua(lua, -1, entry->key, &evaluation->budget, &assignment->value, &error)) {
            recipe_set_error_location(evaluation->recipe, entry->key, nullptr, &error);
            interpreter_raise_error(lua, &error);
        }
        lua_pop(lua, 1);
    }
}

static void run_evaluation(lua_State *lua, void *context)
{
    struct evaluation *evaluation = context;
    lua_newtable(lua);
    lua_setfield(lua, LUA_REGISTRYINDEX, ASSIGNED_VALUES_KEY);
    push_globals_proxy(lua, evaluation, read_global);
    lua_setfield(lua, LUA_REGISTRYINDEX, GLOBALS_KEY);
    lua_pushlightuserdata(lua, evaluation);
    lua_setfield(lua, LUA_REGISTRYINDEX, EVALUATION_KEY);

    run_file(lua, evaluation, evaluation->supplied_files.items[0]);
    run_parse_hooks(lua, evaluation);
    evaluation->is_finished = true;
    convert_assigned_values(lua, evaluation);
}

bool recipe_evaluate(struct interpreter *interpreter, recipe_file_list files,
                     string_list search_path, struct recipe *recipe, struct error *error)
{
    // The evaluation is in the arena because step functions use it after this call has returned.
    struct evaluation *evaluation = NEW(struct evaluation);
    *evaluation =
        (struct evaluation){.recipe = recipe, .supplied_files = files, .search_path = search_path};
    recipe->path = files.items[0].path;
    if (interpreter_call(interpreter, run_evaluation, evaluation, STATUS_BAD_RECIPE, error))
        return true;
    if (evaluation->is_in_hooks)
        error_set_context(error, error->status, "a hook failed for %s",
                          path_basename(recipe->path));
    return false;
}
