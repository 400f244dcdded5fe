// --inject-checksums: downloads the sources of the recipes and writes their checksums into them.
#include "base/file.h"
#include "base/shared_group.h"
#include "cli/cmd_install.h"
#include "cli/commands.h"
#include "config/install_setup.h"
#include "config/settings.h"
#include "recipe/recipe_loader.h"
#include "recipe/validate_build.h"
#include "report/console.h"
#include "source/checksum_injection.h"

#include <stdio.h>

// Fails if a requested recipe has invalid sources or, unless `may_overwrite`, has checksums.
[[nodiscard]] static bool check_requested_recipes(const struct plan *plan, bool may_overwrite,
                                                  struct error *error)
{
    EACH (package, plan->packages)
        if ((*package)->is_requested && !recipe_validate_sources((*package)->recipe, error))
            return false;
    if (may_overwrite)
        return true;
    EACH (package, plan->packages) {
        const struct recipe *recipe = (*package)->recipe;
        if ((*package)->is_requested && checksum_injection_would_overwrite(recipe)) {
            error_set(error, STATUS_GENERAL, "the recipe already has checksums");
            recipe_set_error_location(recipe, "checksums", nullptr, error);
            return fail_with_hint(error, "--force replaces them");
        }
    }
    return true;
}

[[nodiscard]] static bool rewrite_requested_recipes(const struct plan *plan,
                                                    const struct build_result *results,
                                                    struct error *error)
{
    file_set_shared_group((gid_t)-1); // the sharing policy does not apply to the user's recipes
    EACH (package, plan->packages) {
        const struct recipe *recipe = (*package)->recipe;
        if (!(*package)->is_requested || !recipe->sources.count)
            continue;
        struct checksum_injection injection;
        if (!checksum_injection_rewrite_recipe(recipe, results[(*package)->index].sources,
                                               &injection, error))
            return false;
        printf("== injected into %s (the old file is %s):\n%s\n",
               sanitize_for_terminal(recipe->path), sanitize_for_terminal(injection.backup_path),
               sanitize_for_terminal(injection.statement));
    }
    return true;
}

bool cmd_inject_checksums(const struct options *options, struct error *error)
{
    if (!settings_open_store(options, error))
        return false;
    struct plan_request request;
    if (!plan_request_from_options(options, &request, error))
        return false;
    request.with_dependencies = false;
    request.action = ACTION_BUILD;
    struct plan plan;
    if (!plan_create(&request, &plan, error))
        return false;
    if (!check_requested_recipes(&plan, option_is_enabled(options, OPTION_FORCE), error))
        return false;

    // With --inject-checksums, these settings stop each package after the fetch step.
    struct build_settings settings = build_settings_from_options(options);
    settings.fetch.search_path = request.search_path;
    struct run_report report = install_create_report(options, &plan, &settings);
    struct build_result *results;
    if (!install_run_plan(&report, &results, error))
        return false;
    return rewrite_requested_recipes(&plan, results, error);
}
