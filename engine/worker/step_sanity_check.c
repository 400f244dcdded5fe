#include "worker/step_sanity_check.h"

#include "base/directory.h"
#include "base/path.h"
#include "worker/shell_command.h"

// Returns true if `pattern` matches a file below `root`, or with `expects_directory` a directory
// that is not empty. The pattern is also tried as a literal name.
static bool has_match(const char *root, const char *pattern, bool expects_directory)
{
    string_list paths = directory_glob(root, pattern);
    PUSH(paths, path_join(root, pattern));
    EACH (path, paths)
        if (expects_directory ? directory_list_names(*path).count > 0 : is_file(*path))
            return true;
    return false;
}

// Returns `path` with a leading lib replaced by lib64, or the reverse.
static const char *swap_library_directory(const char *path)
{
    if (path_is_within(path, "lib"))
        return str_format("lib64%s", path + strlen("lib"));
    if (path_is_within(path, "lib64"))
        return str_format("lib%s", path + strlen("lib64"));
    return path;
}

// The host determines whether a package installs into lib or lib64, so either one satisfies a
// check.
static bool has_any_match(const char *root, string_list patterns, bool expects_directory)
{
    EACH (pattern, patterns)
        if (has_match(root, *pattern, expects_directory) ||
            has_match(root, swap_library_directory(*pattern), expects_directory))
            return true;
    return false;
}

// `paths` is a value of sanity_check_paths, in which each item may be a list of alternatives.
[[nodiscard]] static bool check_paths(struct worker *worker, const struct value *paths,
                                      struct error *error)
{
    const char *root = worker->request->install_directory;
    struct buffer missing = {};
    EACH (key, paths->keys) {
        bool expects_directory = str_equal(*key, "dirs");
        const char *kind = expects_directory ? "non-empty directory" : "file";
        value_list items = value_to_list(value_get_at_key(paths, key));
        EACH (item, items) {
            string_list alternatives = value_to_strings(*item);
            const char *names = string_list_join(alternatives, "' or '");
            worker_log(worker, "looking for the %s '%s'", kind, names);
            if (!worker_is_dry_run(worker) && !has_any_match(root, alternatives, expects_directory))
                buffer_format(&missing, "\n  no %s '%s'", kind, names);
        }
    }
    if (!missing.length)
        return true;
    error_set(error, STATUS_SANITY, "Sanity check failed in %s:%s", root, missing.bytes);
    return fail_with_parameter_location(worker->recipe, "sanity_check_paths", nullptr, error);
}

// The license files and the easybuild directory are ignored, because the engine creates them.
[[nodiscard]] static bool check_not_empty(const struct worker *worker, struct error *error)
{
    if (worker_is_dry_run(worker))
        return true;
    const char *root = worker->request->install_directory;
    string_list paths = directory_glob(root, "{*,.*,share/*}");
    EACH (path, paths)
        if (!is_word_in(*path + strlen(root), "/share /share/licenses /easybuild") &&
            tree_has_files(*path))
            return true;
    error_set(error, STATUS_SANITY, "Sanity check failed: nothing was installed in %s", root);
    return fail_with_hint(
        error, "to allow an empty installation, set sanity_check_paths = { files = {} }");
}

// Returns the easyblock's default for the parameter `name` if the recipe sets that parameter and
// also enhance_sanity_check, so that both values apply. Otherwise returns None.
static const struct value *get_enhanced_default(struct worker *worker, const char *name)
{
    const struct value *default_value =
        easyblock_find_parameter(worker->recipe->easyblock, name)->default_value;
    if (!value_is_true(worker_get_parameter(worker, "enhance_sanity_check")) ||
        recipe_get_value(worker->recipe, name) == default_value)
        return &value_none;
    const struct value *expanded;
    struct error ignored;
    if (!template_expand_value(&worker->templates, default_value, &expanded, &ignored))
        return &value_none;
    return expanded;
}

// As in EasyBuild, `item` is a string, a pair of a program and its options, or true. The default
// program is the package's name in lower case, and the default option is -h.
static const char *format_command(const struct recipe *recipe, const struct value *item)
{
    if (item->text)
        return item->text;
    const char *program = value_get_item(item, 0)->text;
    const char *options = value_get_item(item, 1)->text;
    return str_format("%s %s", program ? program : str_to_lower(recipe->name),
                      options ? options : "-h");
}

static void append_commands(string_list *commands, const struct recipe *recipe,
                            const struct value *value)
{
    value_list items = value_to_list(value);
    EACH (item, items)
        PUSH(*commands, format_command(recipe, *item));
}

bool step_run_sanity_check(struct worker *worker, struct error *error)
{
    const struct recipe *recipe = worker->recipe;
    const struct value *paths = worker_get_parameter(worker, "sanity_check_paths");
    string_list commands = {};
    append_commands(&commands, recipe, get_enhanced_default(worker, "sanity_check_commands"));
    append_commands(&commands, recipe, worker_get_parameter(worker, "sanity_check_commands"));
    if (!check_paths(worker, get_enhanced_default(worker, "sanity_check_paths"), error))
        return false;
    if (!check_paths(worker, paths, error))
        return false;
    if (!paths->keys.count && !commands.count && !check_not_empty(worker, error))
        return false;

    // The commands of upstream easyconfigs may start more MPI ranks than the build has cores.
    if (recipe->easybuild_compat)
        kv_list_set(&worker->environment, "OMPI_MCA_rmaps_base_oversubscribe", "1");
    if (!worker->request->site->skip_test_cases)
        string_list_add_all(&commands, value_to_strings(worker_get_parameter(worker, "tests")));
    EACH (command, commands)
        if (!worker_run_command(worker, *command, false, nullptr, error))
            return fail_with_context(error, STATUS_SANITY, "Sanity check failed");
    return true;
}
