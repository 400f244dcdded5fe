// --evaluate and --check. Both continue after an invalid recipe, and exit with the status of the
// last error.
#include "cli/commands.h"
#include "config/settings.h"
#include "install/dry_run.h"
#include "plan/root_variables.h"
#include "recipe/lint.h"
#include "recipe/option_overrides.h"
#include "recipe/recipe_loader.h"
#include "report/console.h"
#include "report/listing.h"

#include <stdio.h>

// Processes the recipe at `path`, prints the result or the error, and returns the status.
typedef enum status recipe_handler(const struct options *options,
                                   const struct plan_request *request, const char *path);

// Loads the recipe at `path` and applies --set. After a failure, `recipe` is nullptr or the
// partially evaluated recipe.
[[nodiscard]] static bool load_with_overrides(const char *path, const struct plan_request *request,
                                              struct recipe **recipe, struct error *error)
{
    struct recipe *base;
    bool is_loaded = recipe_load(request->site, path, request->search_path, &base, error);
    *recipe = base;
    if (!is_loaded)
        return false;
    return option_overrides_apply(request->option_overrides, base, true, recipe, error);
}

[[nodiscard]] static bool process_each_recipe(const struct options *options,
                                              recipe_handler *handle_recipe, struct error *error)
{
    struct plan_request request;
    if (!plan_request_from_options(options, &request, error))
        return false;
    *error = (struct error){};
    EACH (path, request.recipe_paths) {
        struct arena_mark mark = arena_get_mark();
        enum status status = handle_recipe(options, &request, *path);
        if (status != STATUS_OK)
            error->status = status;
        arena_release(mark);
    }
    if (error->status != STATUS_OK)
        return false;
    return option_overrides_check_used(request.option_overrides, error);
}

static enum status evaluate_recipe(const struct options *, const struct plan_request *request,
                                   const char *path)
{
    struct recipe *recipe;
    struct error error;
    if (!load_with_overrides(path, request, &recipe, &error)) {
        if (!recipe || !recipe->has_unresolved_templates) {
            report_error(&error);
            return error.status;
        }
        report_warning("%s", error_format(&error));
    }
    report_recipe_json(recipe);
    return STATUS_OK;
}

bool cmd_evaluate_recipes(const struct options *options, struct error *error)
{
    return process_each_recipe(options, evaluate_recipe, error);
}

// Prints the result of --check as JSON. `error` is nullptr for a valid recipe.
static void print_check_json(const char *path, const struct error *error, string_list warnings,
                             recipe_option_list build_options)
{
    json_t *json = json_object();
    json_put(json, "recipe", json_from_string(path));
    json_put(json, "ok", json_boolean(!error));
    json_put(json, "error", error ? error_to_json(error) : json_null());
    json_put(json, "warnings", json_from_string_list(warnings));
    json_put(json, "options", recipe_options_to_json(build_options));
    report_json(json);
}

static enum status check_recipe(const struct options *options, const struct plan_request *request,
                                const char *path)
{
    bool as_json = option_is_enabled(options, OPTION_JSON);
    struct recipe *recipe;
    struct error error;
    if (!load_with_overrides(path, request, &recipe, &error) ||
        !dry_run_check_recipe(recipe, true, &error)) {
        if (as_json)
            print_check_json(path, &error, (string_list){}, (recipe_option_list){});
        else
            report_error(&error);
        return error.status;
    }

    string_list warnings = lint_recipe(recipe);
    error_list variable_warnings = root_variables_check(recipe, request);
    EACH (warning, variable_warnings)
        PUSH(warnings, error_format(warning));
    if (as_json) {
        print_check_json(path, nullptr, warnings, recipe->options);
        return STATUS_OK;
    }
    EACH (warning, warnings)
        report_warning("%s", *warning);
    printf("%s: OK\n", sanitize_for_terminal(path));
    EACH (option, recipe->options)
        printf("  option %s\n", sanitize_for_terminal(recipe_option_describe(option)));
    return STATUS_OK;
}

bool cmd_check_recipes(const struct options *options, struct error *error)
{
    return process_each_recipe(options, check_recipe, error);
}
