#include "recipe/validate_parameters.h"

#include "base/path.h"
#include "base/step.h"
#include "recipe/compiler_flags.h"
#include "recipe/template.h"

[[nodiscard]] static bool fail_unknown_parameter(const struct recipe *recipe, const char *name,
                                                 struct error *error)
{
    error_set(error, STATUS_BAD_RECIPE, "unknown parameter '%s'", name);
    string_list easyblock_names = definition_list_names(recipe->site, &easyblock_kind);
    string_list declaring_easyblocks = {};
    EACH (easyblock_name, easyblock_names) {
        const struct easyblock *easyblock;
        struct error ignored_error;
        if (easyblock_find(recipe->site, *easyblock_name, &easyblock, &ignored_error) &&
            easyblock_find_parameter(easyblock, name))
            PUSH(declaring_easyblocks, *easyblock_name);
    }
    if (declaring_easyblocks.count)
        return fail_with_hint(error, "the parameter belongs to another easyblock: %s",
                              string_list_join(declaring_easyblocks, ", "));
    error_set_hint(error, "for a variable of your own, write `local %s = ...`", name);
    return fail_with_suggestion(error, name, easyblock_list_parameter_names(recipe->easyblock));
}

// EasyBuild lets a file use any name for a variable. An unknown global counts as a variable if the
// recipe reads it and its name does not look like a misspelled parameter.
static bool is_recipe_variable(const struct recipe *recipe, const char *name,
                               const struct assignment *assignment)
{
    return recipe->easybuild_compat && assignment->is_read &&
           !find_similar_name(name, easyblock_list_parameter_names(recipe->easyblock));
}

// Under EasyBuild's rules, an integer or a string such as 'True' can stand for a boolean. The
// string 'False' cannot, because Python would treat it as true.
static bool is_boolean_equivalent(const struct value *value)
{
    if (value->kind == VALUE_INTEGER)
        return true;
    bool is_true;
    return value->text && str_parse_boolean(value->text, &is_true) && is_true;
}

[[nodiscard]] static bool check_type(const struct recipe *recipe, const char *name,
                                     const struct assignment *assignment,
                                     enum parameter_scope scope, struct error *error)
{
    if (scope == CORE_PARAMETERS && !core_parameter_find(name))
        return true;
    const struct parameter *parameter = easyblock_find_parameter(recipe->easyblock, name);
    if (!parameter) {
        if (is_recipe_variable(recipe, name, assignment))
            return true;
        return fail_unknown_parameter(recipe, name, error);
    }
    const struct value *value = assignment->value;
    if (scope == ALL_PARAMETERS && parameter->unsupported_reason && value_is_true(value) &&
        !value_equals(value, parameter->default_value))
        return fail(error, STATUS_BAD_RECIPE, "eb-lite does not support '%s': %s", name,
                    parameter->unsupported_reason);
    if (value->kind == VALUE_NONE)
        return true;
    if (recipe->easybuild_compat && str_equal(parameter->type, "boolean") &&
        is_boolean_equivalent(value))
        return true;
    return value_check_type(value, parameter->type, name, error);
}

bool validate_parameter_types(const struct recipe *recipe, enum parameter_scope scope,
                              struct error *error)
{
    EACH (entry, recipe->assignments.entries)
        if (!check_type(recipe, entry->key, entry->value, scope, error))
            return fail_with_parameter_location(recipe, entry->key, nullptr, error);
    return true;
}

// The parameter whose value is being checked.
struct parameter_check {
    const struct recipe *recipe;
    const char *name;
    const struct value *value; // with its templates expanded
    const char *current_text;  // the key or item being checked, which locates an error's line
};

// Returns "KEY in PARAMETER" for the map entry that is being checked.
static const char *format_entry_label(const struct parameter_check *check)
{
    return str_format("%s in %s", check->current_text, check->name);
}

[[nodiscard]] static bool check_choices(struct parameter_check *check, string_list words,
                                        string_list allowed_words, const char *noun,
                                        struct error *error)
{
    EACH (word, words)
        if (!string_list_contains(allowed_words, *word)) {
            check->current_text = *word;
            error_set(error, STATUS_BAD_RECIPE, "unknown %s '%s' in %s", noun, *word, check->name);
            return fail_with_suggestion(error, *word, allowed_words);
        }
    return true;
}

[[nodiscard]] static bool check_steps(struct parameter_check *check, struct error *error)
{
    string_list steps = str_split(STEP_NAMES, " "), allowed_keys = {};
    EACH (step, steps)
        string_list_add_all(&allowed_keys, STRING_LIST(*step, str_format("before_%s", *step),
                                                       str_format("after_%s", *step)));
    if (!check_choices(check, check->value->keys, allowed_keys, "step", error))
        return false;
    EACH (key, check->value->keys) {
        check->current_text = *key;
        if (!value_check_type(value_get_at_key(check->value, key), "function",
                              str_format("the step %s", *key), error))
            return false;
    }
    return true;
}

[[nodiscard]] static bool check_skipped_steps(struct parameter_check *check, struct error *error)
{
    return check_choices(check, value_to_strings(check->value), str_split(STEP_NAMES, " "), "step",
                         error);
}

[[nodiscard]] static bool check_module_class(struct parameter_check *check, struct error *error)
{
    string_list classes = str_split(MODULE_CLASSES, " ");
    string_list_add_all(&classes, check->recipe->site->module_classes);
    return check_choices(check, value_to_strings(check->value), classes, "class", error);
}

[[nodiscard]] static bool check_toolchain_options(struct parameter_check *check,
                                                  struct error *error)
{
    return toolchain_check_options(check->recipe->toolchain_definition, check->value, error);
}

[[nodiscard]] static bool check_sanity_paths(struct parameter_check *check, struct error *error)
{
    if (!value_check_map(check->value, "files:list|string dirs:list|string", check->name, error))
        return false;
    EACH (list, check->value->items)
        EACH (item, (*list)->items) {
            if (!value_check_type(*item, "string|strings", "a path in sanity_check_paths", error))
                return false;
            if ((*item)->kind == VALUE_LIST && !check->recipe->easybuild_compat) {
                error_set(error, STATUS_BAD_RECIPE, "sanity_check_paths has a list within a list");
                return fail_with_hint(error, "for one of several paths, write any_of { ... }");
            }
        }
    return true;
}

[[nodiscard]] static bool check_identifier(const char *text, const char *parameter,
                                           struct error *error)
{
    if (is_variable_name(text))
        return true;
    return fail(error, STATUS_BAD_RECIPE,
                "'%s' in %s may contain only letters, digits and _, and cannot start with a digit",
                text, parameter);
}

[[nodiscard]] static bool check_module_family(struct parameter_check *check, struct error *error)
{
    if (!*check->value->text)
        return true;
    return check_identifier(check->value->text, check->name, error);
}

// If `entry` is a map, checks it against `schema` and replaces it by its value for `required_key`.
[[nodiscard]] static bool unwrap_entry(const struct parameter_check *check,
                                       const struct value **entry, const char *schema,
                                       const char *required_key, struct error *error)
{
    if (!(*entry)->keys.count)
        return true;
    const char *label = format_entry_label(check);
    if (!value_check_map(*entry, schema, label, error))
        return false;
    *entry = value_get(*entry, required_key);
    if ((*entry)->kind == VALUE_NONE)
        return fail(error, STATUS_BAD_RECIPE, "%s has no '%s'", label, required_key);
    return true;
}

[[nodiscard]] static bool check_prefix_variables(struct parameter_check *check, struct error *error)
{
    EACH (key, check->value->keys) {
        const struct value *directory = value_get_at_key(check->value, key);
        check->current_text = *key;
        if (!check_identifier(*key, check->name, error))
            return false;
        if (!value_check_type(directory, "string", format_entry_label(check), error))
            return false;
        if (path_escapes(directory->text))
            return fail(error, STATUS_BAD_RECIPE,
                        "%s must be a directory within the installation, or '' for its root",
                        format_entry_label(check));
    }
    return true;
}

[[nodiscard]] static bool check_extra_variables(struct parameter_check *check, struct error *error)
{
    EACH (key, check->value->keys) {
        const struct value *entry = value_get_at_key(check->value, key);
        check->current_text = *key;
        if (!check_identifier(*key, check->name, error))
            return false;
        if (!unwrap_entry(check, &entry, "value:string pushenv:boolean resolve_env_vars:boolean",
                          "value", error))
            return false;
        if (!value_check_type(entry, "string|integer", format_entry_label(check), error))
            return false;
    }
    return true;
}

// Lmod passes a line break in a path or an alias to the shell unquoted, where it would start a
// command.
[[nodiscard]] static bool check_single_line(const struct parameter_check *check,
                                            const struct value *value, const char *type,
                                            struct error *error)
{
    const char *label = format_entry_label(check);
    if (!value_check_type(value, type, label, error))
        return false;
    if (strchr(string_list_join(value_to_strings(value), ""), '\n'))
        return fail(error, STATUS_BAD_RECIPE, "%s cannot contain a line break", label);
    return true;
}

[[nodiscard]] static bool check_extra_paths(struct parameter_check *check, struct error *error)
{
    EACH (key, check->value->keys) {
        check->current_text = *key;
        const struct value *entry = value_get_at_key(check->value, key);
        const struct value *delimiter = value_get(entry, "delimiter");
        if (!check_identifier(*key, check->name, error))
            return false;
        if (!unwrap_entry(check, &entry, "paths:string|strings delimiter:string prepend:boolean",
                          "paths", error))
            return false;
        if (delimiter->kind != VALUE_NONE && !check_single_line(check, delimiter, "string", error))
            return false;
        if (!check_single_line(check, entry, "string|strings", error))
            return false;
    }
    return true;
}

[[nodiscard]] static bool check_aliases(struct parameter_check *check, struct error *error)
{
    EACH (key, check->value->keys) {
        check->current_text = *key;
        if (!name_check(*key, "alias", error))
            return false;
        if (!check_single_line(check, value_get_at_key(check->value, key), "string", error))
            return false;
    }
    return true;
}

[[nodiscard]] static bool check_unload_modules(struct parameter_check *check, struct error *error)
{
    string_list modules = value_to_strings(check->value);
    EACH (module, modules) {
        check->current_text = *module;
        if (!module_name_check(*module, "module to unload", error))
            return false;
    }
    return true;
}

[[nodiscard]] static bool check_job_limit(struct parameter_check *check, struct error *error)
{
    const char *text = check->value->text;
    if (!text) // a boolean, or None
        return true;
    long long limit;
    int minimum = check->recipe->easybuild_compat ? 0 : 1;
    if (!str_parse_integer(text, &limit) || limit < minimum)
        return fail(error, STATUS_BAD_RECIPE, "%s must be at least 1, and an integer, not '%s'",
                    check->name, text);
    return true;
}

[[nodiscard]] static bool check_example_scripts(struct parameter_check *check, struct error *error)
{
    string_list scripts = value_to_strings(check->value), filenames = {};
    EACH (script, scripts) {
        const char *filename = path_basename(*script);
        if (string_list_contains(filenames, filename))
            return fail(error, STATUS_BAD_RECIPE, "two example scripts are named %s", filename);
        PUSH(filenames, filename);
    }
    return true;
}

[[nodiscard]] static bool check_sanity_commands(struct parameter_check *check, struct error *error)
{
    EACH (command, check->value->items) {
        if (!value_check_type(*command, "string|boolean|list", "a sanity command", error))
            return false;
        bool is_valid = !value_is_sequence(*command) || (*command)->items.count == 2;
        EACH (item, (*command)->items)
            is_valid &= (*item)->kind == VALUE_STRING || (*item)->kind == VALUE_NONE;
        if (!is_valid)
            return fail(error, STATUS_BAD_RECIPE,
                        "a sanity command in a table must be { program, options }");
    }
    return true;
}

[[nodiscard]] static bool check_test_scripts(struct parameter_check *check, struct error *error)
{
    if (!value_check_type(check->value, "strings", check->name, error))
        return false;
    string_list scripts = value_to_strings(check->value);
    EACH (script, scripts)
        if (**script != '/' && !str_starts_with(*script, "%(")) {
            error_set(error, STATUS_BAD_RECIPE,
                      "'%s' in tests is a relative path, but a build cannot access the source path",
                      *script);
            return fail_with_hint(error,
                                  "install the script, and start its path with %%(installdir)s");
        }
    return true;
}

[[nodiscard]] static bool check_system_dependencies(struct parameter_check *check,
                                                    struct error *error)
{
    EACH (pair, check->value->items)
        if ((*pair)->items.count != 2 || value_to_strings(*pair).count != 2)
            return fail(error, STATUS_BAD_RECIPE, "an entry of %s must be { name, version }",
                        check->name);
    return true;
}

[[nodiscard]] static bool check_header_search_path(struct parameter_check *check,
                                                   struct error *error)
{
    return check_choices(check, value_to_strings(check->value),
                         STRING_LIST("cpath", "include_paths"), "choice", error);
}

[[nodiscard]] static bool check_modulepath_extensions(struct parameter_check *check,
                                                      struct error *error)
{
    if (value_is_true(check->value))
        return true;
    return fail(error, STATUS_BAD_RECIPE,
                "eb-lite does not support disabling '%s': in a hierarchy, a compiler or MPI module "
                "always extends MODULEPATH",
                check->name);
}

[[nodiscard]] static bool check_pass_count(const struct parameter_check *check, struct error *error)
{
    size_t item_count = check->value->items.count;
    size_t pass_count = recipe_get_pass_count(check->recipe);
    if (item_count == 0 || item_count == pass_count)
        return true;
    return fail(error, STATUS_BAD_RECIPE,
                "%s lists %zu passes through the build, but another parameter lists %zu",
                check->name, item_count, pass_count);
}

static const struct {
    const char *parameter;
    bool (*check_value)(struct parameter_check *check, struct error *error);
} value_checkers[] = {
    {"steps", check_steps},
    {"skipsteps", check_skipped_steps},
    {"moduleclass", check_module_class},
    {"toolchainopts", check_toolchain_options},
    {"sanity_check_paths", check_sanity_paths},
    {"sanity_check_commands", check_sanity_commands},
    {"tests", check_test_scripts},
    {"allow_system_deps", check_system_dependencies},
    {"module_search_path_headers", check_header_search_path},
    {"include_modpath_extensions", check_modulepath_extensions},
    {"module_family", check_module_family},
    {"unload_modules", check_unload_modules},
    {"modextravars", check_extra_variables},
    {"prefix_variables", check_prefix_variables},
    {"modextrapaths", check_extra_paths},
    {"modaliases", check_aliases},
    {"maxparallel", check_job_limit},
    {"parallel", check_job_limit},
    {"example_scripts", check_example_scripts},
};

// Sources and patches are exempt, because a source's extract_cmd and a patch's directory may use
// build-time templates.
static bool is_needed_before_build(const char *parameter)
{
    return is_word_in(parameter, "dependencies builddependencies unload_modules module_family "
                                 "hiddendependencies example_scripts " SOURCE_PARAMETERS) &&
           !is_word_in(parameter, "sources patches postinstallpatches");
}

[[nodiscard]] static bool expand_and_check(struct parameter_check *check, struct error *error)
{
    const struct recipe *recipe = check->recipe;
    const struct parameter *parameter = easyblock_find_parameter(recipe->easyblock, check->name);
    if (!parameter || parameter->defers_expansion)
        return true;
    if (value_has_templates(check->value)) {
        struct template_context context = {
            .recipe = recipe, .rejects_build_templates = is_needed_before_build(check->name)};
        if (!template_expand_value(&context, check->value, &check->value, error)) {
            check->current_text = context.failed_template;
            return false;
        }
    }
    for (size_t i = 0; i < COUNT_OF(value_checkers); i++)
        if (str_equal(value_checkers[i].parameter, check->name))
            return value_checkers[i].check_value(check, error);
    if (parameter->is_per_pass ||
        (str_equal(check->name, "builddependencies") && recipe_has_pass_dependencies(recipe)))
        return check_pass_count(check, error);
    return true;
}

[[nodiscard]] static bool validate_value(const struct recipe *recipe, const char *name,
                                         struct error *error)
{
    struct parameter_check check = {
        .recipe = recipe, .name = name, .value = recipe_get_value(recipe, name)};
    if (!expand_and_check(&check, error))
        return fail_with_parameter_location(recipe, name, check.current_text, error);
    return true;
}

bool validate_parameter_values(const struct recipe *recipe, const char *names, struct error *error)
{
    EACH (entry, recipe->assignments.entries) {
        if (names && !is_word_in(entry->key, names))
            continue;
        if (!validate_value(recipe, entry->key, error))
            return false;
    }
    return true;
}

bool validate_non_source_values(const struct recipe *recipe, struct error *error)
{
    EACH (entry, recipe->assignments.entries) {
        if (is_word_in(entry->key, SOURCE_PARAMETERS))
            continue;
        if (!validate_value(recipe, entry->key, error))
            return false;
    }
    return true;
}
