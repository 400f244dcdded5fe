#include "install/dry_run.h"

#include "install/request_builder.h"
#include "recipe/compiler_flags.h"
#include "recipe/naming.h"
#include "recipe/template.h"
#include "recipe/validate_build.h"
#include "source/url_util.h"
#include "worker/steps.h"

[[nodiscard]] static bool check_buildable(struct recipe *recipe, struct error *error)
{
    if (!recipe_validate(recipe, error))
        return false;
    if (recipe->easyblock || value_is_true(recipe_get_value(recipe, "steps")))
        return true;
    error_set(error, STATUS_NO_EASYBLOCK, "the recipe sets neither 'easyblock' nor 'steps'");
    error_set_hint(error, "the easyblocks are: %s",
                   string_list_join(definition_list_names(recipe->site, &easyblock_kind), ", "));
    return fail_with_parameter_location(recipe, "easyblock", nullptr, error);
}

// No module is loaded, so the root of a dependency appears as the name of its variable.
static kv_list create_placeholder_environment(const struct recipe *recipe)
{
    kv_list environment =
        toolchain_compute_variables(recipe->site, recipe->toolchain_definition,
                                    recipe_get_expanded(recipe, "toolchainopts"), nullptr);
    EACH (dependency, recipe->dependencies) {
        const char *root_variable = name_format_variable("EBROOT", dependency->name);
        kv_list_add(&environment, root_variable, str_format("$%s", root_variable));
        kv_list_add(&environment, name_format_variable("EBVERSION", dependency->name),
                    dependency->is_external ? nullptr : dependency->version);
    }
    return environment;
}

// Completes `request` with placeholders for the workspace, and runs the steps of `recipe`.
[[nodiscard]] static bool run_steps(struct recipe *recipe, struct worker_request *request,
                                    string_list *log, struct error *error)
{
    if (!check_buildable(recipe, error))
        return false;
    request->build_directory = "/<build directory>";
    request->clean_environment = STRING_LIST("TMPDIR=/<temporary directory>");
    request->build_environment = create_placeholder_environment(recipe);
    EACH (source, recipe->sources)
        PUSH(request->source_paths, source->filename);
    AUTO_CLOSE_LUA struct interpreter *interpreter = interpreter_open(request->site);
    struct worker worker = {.request = request, .interpreter = interpreter, .dry_run_log = log};
    return worker_init(&worker, error) && steps_run(&worker, error);
}

static void log_fetch_step(const struct package *package, const struct build_settings *settings,
                           string_list *log)
{
    if (package->action != ACTION_BUILD)
        return;
    PUSH(*log, "\nfetching files... [DRY RUN]");
    EACH (source, package->recipe->sources) {
        PUSH(*log, str_format("  %s", source->filename));
        string_list urls = source_list_urls(&settings->fetch, package->recipe, source);
        EACH (url, urls)
            PUSH(*log, str_format("    from %s", url_strip_credentials(*url)));
    }
}

bool dry_run_package(const struct package *package, const struct build_settings *settings,
                     string_list *log, struct error *error)
{
    if (install_is_fetch_only(settings)) {
        if (!recipe_validate_sources(package->recipe, error))
            return false;
        log_fetch_step(package, settings, log);
        return true;
    }
    if (!recipe_validate(package->recipe, error))
        return false;
    log_fetch_step(package, settings, log);
    struct worker_request request = worker_request_create(package, settings);
    request.is_query = true;
    return run_steps(package->recipe, &request, log, error);
}

bool dry_run_check_recipe(struct recipe *recipe, bool is_query, struct error *error)
{
    struct worker_request request = {.action = ACTION_BUILD,
                                     .recipe_files = recipe->files,
                                     .option_values = recipe->option_values,
                                     .site = recipe->site,
                                     .module_name = recipe->module,
                                     .module_commands = "",
                                     .install_directory = "/software",
                                     .module_root = "/modules",
                                     .last_step = STEP_NONE,
                                     .is_query = is_query,
                                     .max_jobs = 1};
    string_list log = {};
    return run_steps(recipe, &request, &log, error);
}
