#include "config/action_arguments.h"

// These commands read no recipe, so build options have no meaning for them. The other commands,
// such as -D or --show-config, preview an installation and accept all of its command line.
static const struct standalone_action {
    enum option_id option;
    bool takes_arguments;
} standalone_actions[] = {
    {OPTION_LIST_INSTALLED, true},
    {OPTION_OUTDATED, true},
    {OPTION_VERIFY, true},
    {OPTION_UNINSTALL, true},
    {OPTION_WHY, false},
    {OPTION_SBOM, false},
    {OPTION_GC, false},
    {OPTION_NEW, false},
    {OPTION_SEARCH, false},
    {OPTION_SEARCH_SHORT, false},
    {OPTION_SEARCH_FILENAME, false},
};

static const enum option_id build_mode_options[] = {
    OPTION_REBUILD, OPTION_SKIP,       OPTION_MODULE_ONLY, OPTION_SANITY_CHECK_ONLY,
    OPTION_FETCH,   OPTION_STOP,       OPTION_RESUME,      OPTION_JOB,
    OPTION_FORCE,   OPTION_CACHE_PUSH,
};

// Returns true if the option `id` would select a command other than `selected`. The removal
// commands handle the dry runs themselves, and --yes only suppresses their confirmation prompt.
static bool selects_other_command(enum option_id id, enum option_id selected)
{
    bool is_removal = selected == OPTION_UNINSTALL || selected == OPTION_GC;
    bool is_dry_run =
        id == OPTION_DRY_RUN || id == OPTION_DRY_RUN_SHORT || id == OPTION_EXTENDED_DRY_RUN;
    if (id == selected || id == OPTION_YES || (is_removal && is_dry_run))
        return false;
    return option_is_action(id);
}

[[nodiscard]] static bool reject_flag(enum option_id selected, enum option_id other,
                                      struct error *error)
{
    error_set(error, STATUS_OPTION, "--%s cannot be combined with --%s",
              option_definitions[selected].name, option_definitions[other].name);
    if (selected == OPTION_OUTDATED && other == OPTION_REBUILD)
        error_set_hint(error, "--outdated prints the command that rebuilds what it lists");
    return false;
}

[[nodiscard]] static bool check_standalone_action(const struct options *options,
                                                  struct standalone_action action,
                                                  struct error *error)
{
    if (!action.takes_arguments && options->arguments.count) {
        error_set(error, STATUS_OPTION, "--%s takes no further argument; got '%s'",
                  option_definitions[action.option].name, options->arguments.items[0]);
        if (action.option == OPTION_GC)
            error_set_hint(error, "--uninstall removes the modules that you specify");
        return false;
    }
    for (size_t i = 0; i < COUNT_OF(build_mode_options); i++) {
        bool is_overwrite_flag =
            action.option == OPTION_NEW && build_mode_options[i] == OPTION_FORCE;
        if (option_is_on_command_line(options, build_mode_options[i]) && !is_overwrite_flag)
            return reject_flag(action.option, build_mode_options[i], error);
    }
    for (enum option_id id = 0; id < OPTION_COUNT; id++)
        if (option_is_on_command_line(options, id) && selects_other_command(id, action.option))
            return reject_flag(action.option, id, error);
    return true;
}

bool action_check_arguments(const struct options *options, enum option_id selected,
                            struct error *error)
{
    for (size_t i = 0; i < COUNT_OF(standalone_actions); i++)
        if (standalone_actions[i].option == selected)
            return check_standalone_action(options, standalone_actions[i], error);
    return true;
}
