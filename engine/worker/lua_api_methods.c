#include "worker/lua_api_methods.h"

#include "base/cpu_info.h"
#include "base/descriptor.h"
#include "base/directory.h"
#include "base/file.h"
#include "base/path.h"
#include "base/regex.h"
#include "recipe/lua_stdlib.h"
#include "recipe/naming.h"
#include "recipe/subpackages.h"
#include "worker/jobserver_client.h"
#include "worker/shell_command.h"

// Arguments. Each of these functions raises a Lua error if the argument is invalid.

static const char *expand_templates(const struct api_call *call, const char *text)
{
    if (!template_expand(&call->worker->templates, text, &text, call->error))
        interpreter_raise_error(call->lua, call->error);
    return text;
}

static const char *get_string_argument(const struct api_call *call, int index)
{
    const char *text = str_dup(luaL_checkstring(call->lua, index));
    return call->is_for_recipe ? expand_templates(call, text) : text;
}

static const char *get_path_argument(const struct api_call *call, int index)
{
    return worker_resolve_path(call->worker, get_string_argument(call, index));
}

// Returns None for a missing argument. An error message refers to the argument as `description`.
static const struct value *get_value_argument(const struct api_call *call, int index,
                                              const char *description)
{
    if (lua_isnone(call->lua, index))
        return &value_none;
    const struct value *value;
    if (!value_from_lua(call->lua, index, description, &(struct value_budget){}, &value,
                        call->error))
        interpreter_raise_error(call->lua, call->error);
    return value;
}

// `schema` lists the allowed keys and their types, as value_check_map() takes them.
static const struct value *get_options_argument(const struct api_call *call, int index,
                                                const char *schema)
{
    const struct value *options = get_value_argument(call, index, "the options");
    if (options->kind != VALUE_NONE &&
        !value_check_map(options, schema, "the options", call->error))
        interpreter_raise_error(call->lua, call->error);
    return options;
}

// Results. Each of these functions pushes the method's result, and returns true.

static bool return_bytes(struct api_call *call, struct buffer bytes)
{
    lua_pushlstring(call->lua, buffer_get_string(&bytes), bytes.length);
    call->result_count = 1;
    return true;
}

// The result is nil if `text` is nullptr.
static bool return_string(struct api_call *call, const char *text)
{
    lua_pushstring(call->lua, text);
    call->result_count = 1;
    return true;
}

static bool return_boolean(struct api_call *call, bool value)
{
    lua_pushboolean(call->lua, value);
    call->result_count = 1;
    return true;
}

static bool return_string_list(struct api_call *call, string_list list)
{
    lua_newtable(call->lua);
    for (size_t i = 0; i < list.count; i++) {
        lua_pushstring(call->lua, list.items[i]);
        lua_rawseti(call->lua, -2, (lua_Integer)i + 1);
    }
    call->result_count = 1;
    return true;
}

// Commands.

// `command` is either shell text, or a list of arguments that must be quoted.
static const char *format_command(const struct api_call *call, const struct value *command)
{
    string_list arguments = value_to_strings(command);
    EACH (argument, arguments) {
        const char *text = call->is_for_recipe ? expand_templates(call, *argument) : *argument;
        *argument = command->text ? str_trim(text) : shell_quote(text);
    }
    return string_list_join(arguments, " ");
}

[[nodiscard]] static bool run_command(struct api_call *call)
{
    const struct value *command = get_value_argument(call, 1, "the command");
    const struct value *options =
        get_options_argument(call, 2, "parallel:boolean capture:boolean hint:string");
    if (!value_check_type(command, "string|strings", "the command", call->error))
        return false;
    const struct value *parallel = value_get(options, "parallel");
    bool is_parallel =
        parallel->kind == VALUE_NONE ? call->worker->step == STEP_BUILD : value_is_true(parallel);
    bool captures_output = value_is_true(value_get(options, "capture"));
    struct buffer output = {};
    if (!worker_run_command(call->worker, format_command(call, command), is_parallel,
                            captures_output ? &output : nullptr, call->error)) {
        const char *hint = value_get(options, "hint")->text;
        if (hint)
            error_set_hint(call->error, "%s", hint);
        return false;
    }
    if (!captures_output)
        return true;
    return return_bytes(call, output);
}

// A nonzero exit status is the result false. Any other failure is still an error.
[[nodiscard]] static bool try_command(struct api_call *call)
{
    bool has_succeeded = run_command(call);
    if (!has_succeeded && !call->worker->failed_command)
        return false;
    call->worker->failed_command = nullptr;
    return return_boolean(call, has_succeeded);
}

static bool quote_for_shell(struct api_call *call)
{
    return return_string(call, shell_quote(luaL_checkstring(call->lua, 1)));
}

[[nodiscard]] static bool match_regex(struct api_call *call)
{
    const char *text = luaL_checkstring(call->lua, 1), *pattern = luaL_checkstring(call->lua, 2);
    bool matches;
    if (!regex_match_python_prefix(text, pattern, &matches, call->error))
        return false;
    return return_boolean(call, matches);
}

static bool reserve_jobs(struct api_call *call)
{
    lua_pushinteger(call->lua, jobserver_client_reserve(call->worker));
    call->result_count = 1;
    return true;
}

// Files.

// The name of an existing file is not treated as a pattern. A dry run has no files, so there every
// pattern matches itself.
static string_list find_matches(const struct worker *worker, const char *pattern)
{
    const char *path = worker_resolve_path(worker, pattern);
    if (worker_is_dry_run(worker) || path_exists(path))
        return STRING_LIST(path);
    return directory_glob(worker->working_directory, pattern);
}

static bool list_matches(struct api_call *call)
{
    return return_string_list(call, find_matches(call->worker, get_string_argument(call, 1)));
}

static bool has_matches(struct api_call *call)
{
    return return_boolean(call, find_matches(call->worker, get_string_argument(call, 1)).count > 0);
}

[[nodiscard]] static bool copy_matches(struct api_call *call)
{
    const char *pattern = get_string_argument(call, 1);
    const char *target = get_path_argument(call, 2);
    string_list paths = find_matches(call->worker, pattern);
    if (!paths.count)
        return fail(call->error, STATUS_GENERAL, "cannot copy %s: no such file or directory",
                    worker_resolve_path(call->worker, pattern));
    bool is_target_directory =
        paths.count > 1 || str_ends_with(target, "/") || is_directory(target);
    EACH (path, paths) {
        const char *destination =
            is_target_directory ? path_join(target, path_basename(*path)) : target;
        if (!worker_copy_path(call->worker, *path, destination, call->error))
            return false;
    }
    return true;
}

[[nodiscard]] static bool remove_matches(struct api_call *call)
{
    const char *pattern = get_string_argument(call, 1);
    if (!*pattern) // an empty pattern would match the working directory
        return true;
    string_list paths = find_matches(call->worker, pattern);
    EACH (path, paths) {
        worker_log(call->worker, "removing %s", *path);
        if (!worker_is_dry_run(call->worker) && !tree_remove(*path, call->error))
            return false;
    }
    return true;
}

[[nodiscard]] static bool read_file(struct api_call *call)
{
    const char *path = get_path_argument(call, 1);
    struct buffer content = {};
    if (!worker_is_dry_run(call->worker) && !file_read(path, NO_SIZE_LIMIT, &content, call->error))
        return false;
    return return_bytes(call, content);
}

// Writes the Lua string at `index` to `path`. An existing file keeps its mode, and a symlink stays
// a symlink.
[[nodiscard]] static bool write_lua_string(const struct api_call *call, const char *path, int index,
                                           bool is_executable)
{
    size_t length;
    const char *bytes = luaL_checklstring(call->lua, index, &length);
    const char *real_path = path_realpath(path);
    struct stat status;
    mode_t mode = stat(path, &status) == 0 ? status.st_mode & 0777 : 0666;
    if (is_executable)
        mode |= 0111;
    return file_write(real_path ? real_path : path, bytes, length, mode, call->error);
}

[[nodiscard]] static bool write_file(struct api_call *call)
{
    const char *path = get_path_argument(call, 1);
    const struct value *options = get_options_argument(call, 3, "executable:boolean");
    worker_log(call->worker, "writing %s", path);
    if (worker_is_dry_run(call->worker))
        return true;
    return write_lua_string(call, path, 2, value_is_true(value_get(options, "executable")));
}

[[nodiscard]] static bool edit_file(struct api_call *call)
{
    lua_State *lua = call->lua;
    const char *path = get_path_argument(call, 1);
    const char *pattern = luaL_checkstring(lua, 2);
    luaL_checkany(lua, 3);
    worker_log(call->worker, "editing %s: '%s'", path, pattern);
    if (worker_is_dry_run(call->worker))
        return true;
    if (!read_file(call))
        return false;
    // Calls content:gsub(pattern, replacement), which returns the new content and the match count.
    lua_getfield(lua, -1, "gsub");
    lua_insert(lua, -2);
    lua_pushvalue(lua, 2);
    lua_pushvalue(lua, 3);
    lua_call(lua, 3, 2);
    if (lua_tointeger(lua, -1) == 0)
        return fail(call->error, STATUS_GENERAL, "nothing in %s matches '%s'", path, pattern);
    return write_lua_string(call, path, -2, false);
}

[[nodiscard]] static bool create_directory(struct api_call *call)
{
    const char *path = get_path_argument(call, 1);
    worker_log(call->worker, "creating the directory %s", path);
    if (worker_is_dry_run(call->worker))
        return true;
    return directory_create(path, call->error);
}

[[nodiscard]] static bool create_symlink(struct api_call *call)
{
    const char *target = get_string_argument(call, 1);
    const char *path = get_path_argument(call, 2);
    worker_log(call->worker, "linking %s to %s", path, target);
    if (worker_is_dry_run(call->worker))
        return true;
    return symlink_create(target, path, call->error);
}

[[nodiscard]] static bool change_directory(struct api_call *call)
{
    const char *path = path_make_absolute(get_path_argument(call, 1));
    call->worker->working_directory = path;
    if (!worker_is_dry_run(call->worker) && !is_directory(path))
        return fail(call->error, STATUS_GENERAL, "the directory %s does not exist", path);
    return true;
}

// The environment.

[[nodiscard]] static bool set_variable(struct api_call *call)
{
    const char *name = luaL_checkstring(call->lua, 1);
    const char *value = lua_isnoneornil(call->lua, 2) ? nullptr : get_string_argument(call, 2);
    if (!is_variable_name(name))
        return fail(call->error, STATUS_GENERAL, "'%s' is not a valid variable name", name);
    if (value)
        worker_log(call->worker, "export %s=%s", name, shell_quote(value));
    else
        worker_log(call->worker, "unset %s", name);
    kv_list_set(&call->worker->environment, name, value);
    return true;
}

static bool return_variable(struct api_call *call, const char *name)
{
    return return_string(call, kv_list_get(call->worker->environment, name));
}

static bool get_variable(struct api_call *call)
{
    return return_variable(call, luaL_checkstring(call->lua, 1));
}

static bool get_software_root(struct api_call *call)
{
    return return_variable(call, name_format_variable("EBROOT", luaL_checkstring(call->lua, 1)));
}

static bool get_software_version(struct api_call *call)
{
    return return_variable(call, name_format_variable("EBVERSION", luaL_checkstring(call->lua, 1)));
}

static bool has_cpu_feature(struct api_call *call)
{
    string_list features = str_split(cpu_get_description(), " \t,");
    return return_boolean(call, string_list_contains(features, luaL_checkstring(call->lua, 1)));
}

// The recipe.

static bool expand_string(struct api_call *call)
{
    return return_string(call, expand_templates(call, luaL_checkstring(call->lua, 1)));
}

static bool is_parameter_set(struct api_call *call)
{
    const struct recipe *recipe = call->worker->recipe;
    const char *name = luaL_checkstring(call->lua, 1);
    bool is_inherited = recipe->parent && subpackage_inherits_parameter(name) &&
                        recipe_has_parameter(recipe->parent, name);
    return return_boolean(call, is_inherited || recipe_has_parameter(recipe, name));
}

[[nodiscard]] static bool get_option(struct api_call *call)
{
    const struct recipe *recipe = call->worker->recipe;
    const char *name = luaL_checkstring(call->lua, 1);
    EACH (option, recipe->options) {
        if (!str_equal(option->name, name))
            continue;
        if (option->is_boolean)
            return return_boolean(call, str_equal(option->value, "true"));
        return return_string(call, option->value);
    }
    return fail(call->error, STATUS_BAD_EASYBLOCK, "%s has no option '%s'", recipe->name, name);
}

// Notices and errors.

[[nodiscard]] static bool require_eula(struct api_call *call)
{
    const struct worker *worker = call->worker;
    const char *name = luaL_optstring(call->lua, 1, worker->recipe->name);
    if (value_is_true(recipe_get_value(worker->recipe, "accept_eula")) ||
        site_accepts_eula(worker->request->site, name))
        return true;
    error_set(call->error, STATUS_OPTION, "the license agreement of %s has not been accepted",
              name);
    return fail_with_hint(call->error, "read the agreement, then add --accept-eula-for=%s", name);
}

// Reports a valid recipe that needs a feature which eb-lite does not support. The dry run before a
// build then fails, whereas a query only logs a warning.
[[nodiscard]] static bool reject_build(struct api_call *call)
{
    const char *message = get_string_argument(call, 1);
    const char *hint = get_string_argument(call, 2);
    if (call->worker->request->is_query) {
        worker_log(call->worker, "WARNING: a build would be rejected: %s; %s", message, hint);
        return true;
    }
    error_set(call->error, STATUS_OPTION, "%s", message);
    return fail_with_hint(call->error, "%s", hint);
}

static bool send_notice(struct api_call *call)
{
    worker_send_notice(call->worker, get_string_argument(call, 1));
    return true;
}

[[nodiscard]] static bool fail_step(struct api_call *call)
{
    error_set(call->error, STATUS_GENERAL, "%s", get_string_argument(call, 1));
    if (lua_isstring(call->lua, 2))
        error_set_hint(call->error, "%s", get_string_argument(call, 2));
    return false;
}

const struct api_method api_methods[] = {
    {"run", run_command},
    {"glob", list_matches},
    {"copy", copy_matches},
    {"remove", remove_matches},
    {"exists", has_matches},
    {"read", read_file},
    {"write", write_file},
    {"edit", edit_file},
    {"mkdir", create_directory},
    {"symlink", create_symlink},
    {"chdir", change_directory},
    {"setenv", set_variable},
    {"getenv", get_variable},
    {"root", get_software_root},
    {"expand", expand_string},
    {"quote", quote_for_shell},
    {"matches", match_regex},
    {"notice", send_notice},
    {"fail", fail_step},
    {"jobs", reserve_jobs},
    {"succeeds", try_command},
    {"version_of", get_software_version},
    {"is_set", is_parameter_set},
    {"require_eula", require_eula},
    {"option", get_option},
    {"refuse", reject_build},
    {"processor_has", has_cpu_feature},
    {},
};
