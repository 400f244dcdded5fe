// -S, --search and --search-filename: list the recipes and patches whose names match a pattern.
#include "base/path.h"
#include "cli/commands.h"
#include "config/settings.h"
#include "plan/search.h"
#include "report/console.h"
#include "report/listing.h"

static enum option_id get_search_option(const struct options *options)
{
    if (option_is_enabled(options, OPTION_SEARCH_SHORT))
        return OPTION_SEARCH_SHORT;
    return option_is_enabled(options, OPTION_SEARCH) ? OPTION_SEARCH : OPTION_SEARCH_FILENAME;
}

bool cmd_search_recipes(const struct options *options, struct error *error)
{
    enum option_id search_option = get_search_option(options);
    const char *pattern = option_get_string(options, search_option);
    string_list search_path = settings_get_search_path(options);
    string_list_add_all(&search_path, options->values[OPTION_SEARCH_PATHS].items);
    string_list matches;
    if (!search_files(search_path, pattern, &matches, error))
        return false;
    if (search_option == OPTION_SEARCH_FILENAME)
        EACH (path, matches)
            *path = path_basename(*path);

    if (option_is_enabled(options, OPTION_JSON))
        report_json(json_from_string_list(matches));
    else
        report_search_results(matches, settings_get_listing_style(options, OPTION_SEARCH_SHORT));
    if (matches.count)
        return true;
    report_warning("nothing in %s matches '%s'", string_list_join(search_path, ":"), pattern);
    *error = (struct error){.status = STATUS_NO_RECIPE};
    return false;
}
