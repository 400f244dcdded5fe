// --show-config: prints the effective settings and the origin of each, in EasyBuild's format.
#include "cli/commands.h"
#include "config/config_errors.h"
#include "config/settings.h"
#include "config/site_setup.h"
#include "install/workspace.h"
#include "report/console.h"
#include "source/repository.h"

#include <stdio.h>

struct config_row {
    const char *name, *value;
    const char *origin_code;
};
typedef LIST(struct config_row) config_row_list;

static const char *const origin_codes[] = {
    [ORIGIN_DEFAULT] = "D",         [ORIGIN_EASYBUILD_FILE] = "F",
    [ORIGIN_EBLITE_FILE] = "F",     [ORIGIN_EASYBUILD_VARIABLE] = "E",
    [ORIGIN_EBLITE_VARIABLE] = "E", [ORIGIN_FLAG] = "C",
};

static const char *join_without_credentials(string_list items)
{
    string_list public_items = {};
    EACH (item, items)
        PUSH(public_items, repository_strip_credentials(*item));
    return string_list_join(public_items, ", ");
}

// Returns the effective value of an option that is always shown, or nullptr for any other `id`.
static const char *format_effective_value(enum option_id id, const struct options *options,
                                          const struct build_settings *settings)
{
    switch (id) {
    case OPTION_BUILDPATH:
        if (settings->build_path)
            return settings->build_path;
        return workspace_list_default_parents(settings->temporary_path).items[0];
    case OPTION_INSTALLPATH:
        return option_get_string(options, option_is_enabled(options, id) ? id : OPTION_PREFIX);
    case OPTION_REPOSITORYPATH:
        return settings->store.repository_directory;
    case OPTION_ROBOT_PATHS:
        return join_without_credentials(settings->fetch.search_path);
    case OPTION_SOURCEPATH:
        return string_list_join(settings->fetch.source_paths, ", ");
    case OPTION_PARALLEL:
        return str_format("%d", settings->jobs);
    case OPTION_PREFIX:
    case OPTION_SANDBOX:
        return option_get_string(options, id);
    default:
        return nullptr;
    }
}

// Returns the value that was set for the option `id`, or nullptr if the option is not to be shown.
static const char *format_explicit_value(enum option_id id, const struct option_value *value)
{
    enum option_type type = option_definitions[id].type;
    if (value->origin == ORIGIN_DEFAULT || value->deferred_error || type == OPTION_TYPE_ACTION ||
        id == OPTION_JSON)
        return nullptr;
    if (value->items.count)
        return join_without_credentials(value->items);
    if (!value->is_enabled)
        return "False";
    return type == OPTION_TYPE_BOOLEAN || type == OPTION_TYPE_BOOLEAN_OR_PATHS ? "True" : "";
}

static enum option_origin get_effective_origin(enum option_id id, const struct options *options)
{
    if (options->values[id].deferred_error)
        return ORIGIN_DEFAULT;
    bool defaults_to_prefix =
        id == OPTION_INSTALLPATH || id == OPTION_REPOSITORYPATH || id == OPTION_SOURCEPATH;
    if (defaults_to_prefix && options->values[id].origin == ORIGIN_DEFAULT)
        return options->values[OPTION_PREFIX].origin;
    return options->values[id].origin;
}

static config_row_list collect_rows(const struct options *options)
{
    struct build_settings settings = build_settings_from_options(options);
    string_list names = option_list_names("");
    string_list_sort(&names);
    config_row_list rows = {};
    EACH (name, names) {
        enum option_id id = option_find_by_name(*name);
        const char *value = format_effective_value(id, options, &settings);
        if (!value)
            value = format_explicit_value(id, &options->values[id]);
        const char *origin_code = origin_codes[get_effective_origin(id, options)];
        if (value)
            PUSH(rows, ((struct config_row){*name, value, origin_code}));
    }
    return rows;
}

static json_t *rows_to_json(config_row_list rows)
{
    json_t *json = json_object();
    EACH (row, rows)
        json_put(json, row->name,
                 json_pack("{so ss}", "value", json_from_string(row->value), "origin",
                           row->origin_code));
    return json;
}

static void print_rows(config_row_list rows)
{
    size_t name_width = 0;
    EACH (row, rows)
        if (strlen(row->name) > name_width)
            name_width = strlen(row->name);
    puts("#\n# Current eb-lite configuration\n"
         "# (C: command line argument, D: default value, E: environment variable, F: configuration "
         "file)\n#");
    EACH (row, rows)
        printf("%-*s (%s) = %s\n", (int)name_width, row->name, row->origin_code,
               sanitize_for_terminal(row->value));
}

bool cmd_show_config(const struct options *options, struct error *error)
{
    // An invalid definition is reported by the commands that use it.
    (void)site_setup_definitions(options, error);
    error_list config_errors = config_collect_errors(options, true);
    EACH (config_error, config_errors)
        report_warning("%s", error_format(config_error));
    config_row_list rows = collect_rows(options);
    if (option_is_enabled(options, OPTION_JSON))
        report_json(rows_to_json(rows));
    else
        print_rows(rows);
    return true;
}
