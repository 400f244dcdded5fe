// --library: writes the software catalog as a static website.
#include "base/json.h"
#include "base/path.h"
#include "cli/commands.h"
#include "config/settings.h"
#include "plan/search.h"
#include "report/console.h"
#include "report/units.h"
#include "report/website/website.h"

#include <stdio.h>

// Fills `request` with the recipes in the arguments or, by default, all on the robot path.
[[nodiscard]] static bool create_catalog_request(const struct options *options,
                                                 struct plan_request *request, struct error *error)
{
    struct options catalog_options = *options;
    if (!options->arguments.count) {
        string_list files;
        if (!search_files(settings_get_search_path(options), "", &files, error))
            return false;
        EACH (file, files)
            if (str_ends_with(*file, ".eb"))
                PUSH(catalog_options.arguments, *file);
    }
    if (!plan_request_from_options(&catalog_options, request, error))
        return false;
    // The website is the same for every reader, so no module counts as installed.
    request->module_path = (string_list){};
    request->hierarchical = false;
    return true;
}

bool cmd_write_website(const struct options *options, struct error *error)
{
    struct plan_request request;
    if (!create_catalog_request(options, &request, error))
        return false;
    const char *directory = path_make_absolute(option_get_string(options, OPTION_LIBRARY));
    struct website_result result = {};
    if (!website_write(&request, directory, &result, error))
        return false;

    EACH (recipe_error, result.errors)
        report_error(recipe_error);
    const char *index_path = path_join(directory, "index.html");
    if (option_is_enabled(options, OPTION_JSON))
        report_json(json_pack("{so sI sI sI}", "index", json_from_string(index_path), "packages",
                              (json_int_t)result.package_count, "recipes",
                              (json_int_t)result.recipe_count, "left_out",
                              (json_int_t)result.errors.count));
    else
        printf("== Wrote %s: %s of %s%s\n", sanitize_for_terminal(index_path),
               format_count(result.recipe_count, "recipe"),
               format_count(result.package_count, "package"),
               result.errors.count ? str_format("; %zu skipped", result.errors.count) : "");
    *error = (struct error){.status = STATUS_BAD_RECIPE};
    return !result.errors.count;
}
