#include "recipe/recipe_loader.h"

#include "base/file.h"
#include "recipe/dependencies.h"
#include "recipe/evaluate.h"
#include "recipe/template.h"
#include "recipe/validate_build.h"
#include "recipe/validate_parameters.h"

// Options that the recipe has not declared itself come from its easyblock. That is the only source
// of options for an upstream easyconfig.
[[nodiscard]] static bool declare_easyblock_options(struct recipe *recipe, struct error *error)
{
    struct recipe_option option;
    for (const struct easyblock *easyblock = recipe->easyblock; easyblock;
         easyblock = easyblock->parent)
        EACH (name, easyblock->options->keys)
            if (!recipe_option_declare(&recipe->options, *name,
                                       value_get_at_key(easyblock->options, name),
                                       recipe->option_values, &option, error))
                return false;
    return true;
}

[[nodiscard]] static bool resolve_toolchain(struct recipe *recipe, struct error *error)
{
    if (!toolchain_id_parse(recipe_get_expanded(recipe, "toolchain"), &recipe->toolchain, error))
        return fail_with_parameter_location(recipe, "toolchain", nullptr, error);
    if (recipe->easybuild_compat &&
        !definition_exists(recipe->site, &toolchain_kind, recipe->toolchain.name))
        return true;
    return recipe_select_toolchain(recipe, error);
}

// Sets the name, version, toolchain and module name of `recipe`.
[[nodiscard]] static bool resolve_identity(struct recipe *recipe, struct error *error)
{
    static const char *const required_parameters[] = {"name", "version", "toolchain"};
    for (size_t i = 0; i < COUNT_OF(required_parameters); i++) {
        const char *parameter = required_parameters[i];
        if (!value_is_true(recipe_get_value(recipe, parameter))) {
            error_set(error, STATUS_BAD_RECIPE, "the recipe does not set '%s'", parameter);
            return fail_with_parameter_location(recipe, parameter, nullptr, error);
        }
    }
    // Template expansion reads these members, so they start out with the unexpanded values.
    const struct value *toolchain = recipe_get_value(recipe, "toolchain");
    recipe->name = recipe_get_value(recipe, "name")->text;
    recipe->version = recipe_get_value(recipe, "version")->text;
    recipe->toolchain = (struct toolchain_id){value_get(toolchain, "name")->text,
                                              value_get(toolchain, "version")->text};
    if (!resolve_toolchain(recipe, error))
        return false;
    recipe->version = recipe_get_expanded(recipe, "version")->text;
    const char *prefix = recipe_get_expanded(recipe, "versionprefix")->text;
    const char *suffix = recipe_get_expanded(recipe, "versionsuffix")->text;
    recipe->full_version =
        format_full_version(str_format("%s%s", prefix, recipe->version), recipe->toolchain, suffix);
    recipe->module = str_format("%s/%s", recipe->name, recipe->full_version);
    return true;
}

[[nodiscard]] static bool check_name_parameter(const struct recipe *recipe, const char *parameter,
                                               struct error *error)
{
    const char *text = recipe_get_value(recipe, parameter)->text;
    if (!str_equal(parameter, "name")) {
        // The module name depends on this parameter, so %(module_name)s must not expand here.
        struct recipe unnamed_recipe = *recipe;
        unnamed_recipe.module = nullptr;
        struct template_context context = {.recipe = &unnamed_recipe,
                                           .rejects_build_templates = true};
        if (!template_expand(&context, text, &text, error))
            return false;
    }
    if (!*text)
        return true;
    return name_check(text, parameter, error);
}

[[nodiscard]] static bool check_module_name(const struct recipe *recipe, struct error *error)
{
    static const char *const parameters[] = {"name", "version", "versionprefix", "versionsuffix"};
    for (size_t i = 0; i < COUNT_OF(parameters); i++)
        if (!check_name_parameter(recipe, parameters[i], error))
            return fail_with_parameter_location(recipe, parameters[i], nullptr, error);
    if (!name_check(recipe->full_version, "module's version", error))
        return fail_with_parameter_location(recipe, "version", nullptr, error);
    return true;
}

[[nodiscard]] static bool finish_strict_recipe(struct recipe *recipe, struct error *error)
{
    if (!check_module_name(recipe, error))
        return false;
    if (!validate_parameter_values(recipe, nullptr, error))
        return false;
    return recipe_parse_dependencies(recipe, error) && recipe_validate(recipe, error);
}

[[nodiscard]] static bool finish_compat_recipe(struct recipe *recipe, struct error *error)
{
    if (check_module_name(recipe, error) && recipe_parse_dependencies(recipe, error))
        return true;
    // If a template was left unexpanded, validation replaces the error with the reason for that.
    if (strstr(error->message, "%("))
        recipe->has_unresolved_templates = !validate_parameter_values(
            recipe, "versionprefix versionsuffix dependencies builddependencies", error);
    return false;
}

bool recipe_load_files(struct interpreter *interpreter, recipe_file_list files,
                       string_list search_path, kv_list option_values, struct recipe **recipe,
                       struct error *error)
{
    struct recipe *loaded = NEW(struct recipe);
    loaded->site = interpreter->site;
    loaded->option_values = option_values;
    *recipe = loaded;
    if (!recipe_evaluate(interpreter, files, search_path, loaded, error))
        return false;
    if (!recipe_select_easyblock(loaded, error))
        return false;
    if (!declare_easyblock_options(loaded, error))
        return false;
    enum parameter_scope scope = loaded->easybuild_compat ? CORE_PARAMETERS : ALL_PARAMETERS;
    if (!validate_parameter_types(loaded, scope, error))
        return false;
    if (!resolve_identity(loaded, error))
        return false;
    if (loaded->easybuild_compat)
        return finish_compat_recipe(loaded, error);
    return finish_strict_recipe(loaded, error);
}

bool recipe_load(struct site_config *site, const char *path, string_list search_path,
                 struct recipe **recipe, struct error *error)
{
    struct recipe_file file = {.path = path};
    *recipe = nullptr;
    if (!file_read_text(path, MAX_LUA_FILE_BYTES, &file.text, error)) {
        error->status = STATUS_BAD_RECIPE;
        return false;
    }
    AUTO_CLOSE_LUA struct interpreter *interpreter = interpreter_open(site);
    return recipe_load_files(interpreter, (recipe_file_list){.items = &file, .count = 1},
                             search_path, (kv_list){}, recipe, error);
}

bool recipe_apply_option_values(struct recipe *base, kv_list option_values, struct recipe **result,
                                struct error *error)
{
    *result = base;
    if (!option_values.count || !base->options.count)
        return true;
    AUTO_CLOSE_LUA struct interpreter *interpreter = interpreter_open(base->site);
    struct recipe *loaded;
    if (!recipe_load_files(interpreter, base->files, (string_list){}, option_values, &loaded,
                           error))
        return false;
    *result = loaded;
    // A recipe is found by its filename, so the module name must not depend on the options.
    if (!str_equal(loaded->module, base->module)) {
        error_set(error, STATUS_BAD_RECIPE,
                  "an option cannot change the module's name, from %s to %s", base->module,
                  loaded->module);
        error_set_hint(error, "eb-lite appends the options to the version automatically");
        return fail_with_parameter_location(loaded, "versionsuffix", nullptr, error);
    }
    return true;
}
