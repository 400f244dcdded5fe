// --uninstall and --gc: select installations, ask for confirmation, and remove them.
#include "cli/cmd_install.h"
#include "cli/commands.h"
#include "config/settings.h"
#include "report/console.h"
#include "report/installations.h"
#include "slurm/job_state.h"
#include "store/removal.h"
#include "store/removal_order.h"
#include "store/reverse_dependencies.h"

#include <stdio.h>

enum removal_mode { REMOVE_SPECIFIED, REMOVE_GARBAGE };

// Selects from `installations` those that the arguments of --uninstall specify.
[[nodiscard]] static bool select_specified(const struct options *options, const struct store *store,
                                           installation_list installations,
                                           installation_list *selected, struct error *error)
{
    if (options->values[OPTION_SET].origin == ORIGIN_FLAG) {
        error_set(error, STATUS_OPTION, "--uninstall takes no --set");
        return fail_with_hint(error,
                              "specify the module with its options, such as OpenMPI/5.0.7+debug");
    }
    string_list names = {};
    string_list_add_all(&names, options->values[OPTION_UNINSTALL].items);
    string_list_add_all(&names, options->arguments);
    installation_list matches;
    return inventory_find_each(installations, store, names, &matches, error) &&
           removal_order_sort(matches, selected, error);
}

// Stores the installations to remove in `selected`, dependents first.
[[nodiscard]] static bool select_installations(const struct options *options,
                                               enum removal_mode mode, installation_list *selected,
                                               struct error *error)
{
    struct build_settings settings = build_settings_from_options(options);
    installation_list installations = inventory_read(&settings.store);
    inventory_find_dependents(installations, &settings.store, settings.module_path,
                              job_state_list_modules_in_use(&settings.store));
    if (mode == REMOVE_GARBAGE)
        *selected = inventory_find_garbage(installations);
    else if (!select_specified(options, &settings.store, installations, selected, error))
        return false;

    return removal_check_modulefiles(*selected, error);
}

static void print_selection(installation_list selected, bool is_dry_run)
{
    if (!selected.count) {
        puts("There is nothing to remove.");
        return;
    }
    puts(is_dry_run ? "Dry run: these would be removed" : "These will be removed:");
    report_installations(selected);
}

// Asks the user to confirm the removal of `selected`. Fails if the user declines, or if the
// selection has changed during the wait for the answer.
[[nodiscard]] static bool confirm_removal(const struct options *options, enum removal_mode mode,
                                          installation_list selected, struct error *error)
{
    if (option_is_enabled(options, OPTION_JSON))
        EACH (installation, selected)
            fprintf(stderr, "* %s\n", sanitize_for_terminal((*installation)->module));
    fflush(stdout);
    fputs("Remove? [y/N] ", stderr);
    char answer[16] = "";
    if (!fgets(answer, sizeof answer, stdin))
        fputs("\n", stderr);
    if (!is_word_in(str_to_lower(str_trim(answer)), "y yes")) {
        error_set(error, STATUS_GENERAL, "nothing was removed");
        return fail_with_hint(error, "--yes removes without asking");
    }

    installation_list current;
    if (!select_installations(options, mode, &current, error))
        return false;
    if (!str_equal(json_serialize(installations_to_json(selected), 0),
                   json_serialize(installations_to_json(current), 0)))
        return fail(error, STATUS_GENERAL,
                    "the installations changed before the confirmation, so nothing was removed");
    return true;
}

static void print_warning(const char *text)
{
    report_warning("%s", text);
}

[[nodiscard]] static bool confirm_and_remove(const struct options *options, enum removal_mode mode,
                                             installation_list selected, struct error *error)
{
    if (!option_is_enabled(options, OPTION_YES) && !confirm_removal(options, mode, selected, error))
        return false;
    if (!removal_remove_all(selected, print_warning, error))
        return false;
    string_list modulefiles = {};
    EACH (installation, selected)
        PUSH(modulefiles, (*installation)->paths.modulefile);
    struct build_settings settings = build_settings_from_options(options);
    install_update_spider_cache(&settings, modulefiles);
    return true;
}

[[nodiscard]] static bool run_removal(const struct options *options, enum removal_mode mode,
                                      struct error *error)
{
    bool is_dry_run = options_request_dry_run(options);
    if (!is_dry_run && !settings_open_store(options, error))
        return false;
    installation_list selected;
    if (!select_installations(options, mode, &selected, error))
        return false;
    if (!option_is_enabled(options, OPTION_JSON))
        print_selection(selected, is_dry_run);
    if (!is_dry_run && selected.count && !confirm_and_remove(options, mode, selected, error))
        return false;
    if (!is_dry_run && mode == REMOVE_GARBAGE)
        store_remove_trash(build_settings_from_options(options).store.software_directory, "*/.*");
    if (option_is_enabled(options, OPTION_JSON))
        report_json(installations_to_json(selected));
    return true;
}

bool cmd_uninstall_modules(const struct options *options, struct error *error)
{
    return run_removal(options, REMOVE_SPECIFIED, error);
}

bool cmd_collect_garbage(const struct options *options, struct error *error)
{
    return run_removal(options, REMOVE_GARBAGE, error);
}
