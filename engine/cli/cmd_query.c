// --list-installed-software, --why, --sbom, --outdated and --last-log: queries about installations
// and earlier builds.
#include "cli/commands.h"
#include "config/settings.h"
#include "report/console.h"
#include "report/installations.h"
#include "report/sbom.h"
#include "slurm/job_state.h"
#include "store/reverse_dependencies.h"

#include <stdio.h>

bool cmd_list_installations(const struct options *options, struct error *error)
{
    // EasyBuild also accepts the option's keyword as a separate argument.
    string_list names = {};
    EACH (argument, options->arguments)
        if (!is_word_in(*argument, option_get_action_keywords(OPTION_LIST_INSTALLED)))
            PUSH(names, *argument);
    struct store store = build_settings_from_options(options).store;
    installation_list installations;
    if (!inventory_select(&store, names, &installations, error))
        return false;
    if (option_is_enabled(options, OPTION_JSON))
        report_json(installations_to_json(installations));
    else
        report_installations(installations);
    return true;
}

bool cmd_list_dependents(const struct options *options, struct error *error)
{
    struct build_settings settings = build_settings_from_options(options);
    installation_list installations = inventory_read(&settings.store), matches;
    string_list names = STRING_LIST(option_get_string(options, OPTION_WHY));
    if (!inventory_find_each(installations, &settings.store, names, &matches, error))
        return false;
    inventory_find_dependents(installations, &settings.store, settings.module_path,
                              job_state_list_modules_in_use(&settings.store));
    report_dependents(matches.items[0], installations, option_is_enabled(options, OPTION_JSON));
    return true;
}

bool cmd_print_sbom(const struct options *options, struct error *error)
{
    struct store store = build_settings_from_options(options).store;
    string_list names = STRING_LIST(option_get_string(options, OPTION_SBOM));
    installation_list matches;
    if (!inventory_read_named(&store, names, &matches, error))
        return false;
    json_t *document = sbom_create(options->site, matches.items[0], &store, error);
    if (!document)
        return false;
    puts(json_serialize(document, JSON_INDENT(2)));
    return true;
}

bool cmd_list_outdated(const struct options *options, struct error *error)
{
    struct build_settings settings = build_settings_from_options(options);
    installation_list installations;
    if (!inventory_select(&settings.store, options->arguments, &installations, error))
        return false;
    outdated_list outdated = outdated_find_all(installations, &settings);
    if (option_is_enabled(options, OPTION_JSON))
        report_json(outdated_to_json(outdated));
    else
        report_outdated(outdated);
    return true;
}

bool cmd_print_last_log(const struct options *options, struct error *)
{
    const char *path = workspace_find_latest_log(option_get_string(options, OPTION_BUILDPATH),
                                                 option_get_string(options, OPTION_TMPDIR));
    if (option_is_enabled(options, OPTION_JSON))
        report_json(json_pack("{so}", "log", json_from_string(path)));
    else
        puts(path ? sanitize_for_terminal(path) : "(none)");
    return true;
}
