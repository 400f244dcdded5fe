// Implements options_read(): reads the flags, the environment and the config files.
#include "base/path.h"
#include "base/process.h"
#include "config/config_file.h"
#include "config/options.h"
#include "config/unsupported_options.h"
#include "report/console.h"
#include "source/repository.h"

#include <getopt.h>

// getopt_long() returns these codes besides the letters of short flags. The code of a long flag is
// FIRST_LONG_CODE plus its index.
constexpr int POSITIONAL_CODE = 1;
constexpr int FIRST_LONG_CODE = 1000;

struct getopt_tables {
    struct buffer short_flags;
    LIST(struct option) long_flags;
    kv_list names_by_short_flag;
};

static void add_long_flag(struct getopt_tables *tables, const char *name, int argument_mode)
{
    int code = FIRST_LONG_CODE + (int)tables->long_flags.count;
    PUSH(tables->long_flags, ((struct option){name, argument_mode, nullptr, code}));
}

// Adds the flags of the option `name`. `argument_mode` is getopt_long()'s `has_arg`.
static void add_flags(struct getopt_tables *tables, const char *name, char short_flag,
                      int argument_mode)
{
    add_long_flag(tables, name, argument_mode);
    if (argument_mode == optional_argument)
        add_long_flag(tables, str_format("disable-%s", name), no_argument);
    if (!short_flag)
        return;
    buffer_format(&tables->short_flags, "%c%s", short_flag,
                  argument_mode == required_argument ? ":" : "");
    kv_list_add(&tables->names_by_short_flag, str_format("%c", short_flag), name);
}

static int get_argument_mode(enum option_id id)
{
    const struct option_definition *option = &option_definitions[id];
    if (option->type == OPTION_TYPE_BOOLEAN || option->type == OPTION_TYPE_BOOLEAN_OR_PATHS ||
        option_get_action_keywords(id))
        return optional_argument;
    return option->argument ? required_argument : no_argument;
}

static struct getopt_tables build_getopt_tables(void)
{
    struct getopt_tables tables = {};
    // "-" returns positional arguments in order, and ":" distinguishes a missing value.
    buffer_add(&tables.short_flags, "-:");
    for (enum option_id id = 0; id < OPTION_COUNT; id++) {
        const struct option_definition *option = &option_definitions[id];
        add_flags(&tables, option->name, option->short_flag, get_argument_mode(id));
        if (option->type == OPTION_TYPE_URLS)
            add_long_flag(&tables, str_format("disable-%s", option->name), no_argument);
    }
    EACH (entry, unsupported_options_get_all()->entries) {
        const struct unsupported_option *option = entry->value;
        add_flags(&tables, entry->key, option->short_flag,
                  option->needs_value ? required_argument : optional_argument);
    }
    return tables;
}

// Returns the name of the option for a `code` from getopt_long(), or nullptr if it is not a flag.
static const char *get_option_name(const struct getopt_tables *tables, int code)
{
    if (code >= FIRST_LONG_CODE)
        return tables->long_flags.items[code - FIRST_LONG_CODE].name;
    return kv_list_get(tables->names_by_short_flag, str_format("%c", code));
}

// Sets `error` for the error `code` that getopt_long() has returned at `argument`.
[[nodiscard]] static bool reject_flag(int code, const char *argument, struct error *error)
{
    bool is_long = str_starts_with(argument, "--") && (!optopt || optopt >= FIRST_LONG_CODE);
    const char *flag = is_long ? kv_get_key(argument) : str_format("-%c", optopt);
    if (code == ':')
        return fail(error, STATUS_OPTION, "%s needs a value", flag);
    if (optopt >= FIRST_LONG_CODE)
        return fail(error, STATUS_OPTION, "%s takes no value", flag);
    error_set(error, STATUS_OPTION, "no such option: %s", flag);
    error_set_hint(error, "--help lists the options");
    if (flag[1] == '-')
        error_set_suggestion(error, flag, option_list_names("--"));
    return false;
}

static bool looks_like_robot_path(const char *argument)
{
    return is_directory(argument) || is_repository_location(argument) ||
           (strpbrk(argument, ":/") && !is_file(argument) && !str_ends_with(argument, ".eb"));
}

static bool requires_recipe_argument(const struct options *options)
{
    static constexpr enum option_id OPTIONS_WITHOUT_RECIPE[] = {
        OPTION_SEARCH,      OPTION_SEARCH_SHORT, OPTION_SEARCH_FILENAME,
        OPTION_SHOW_CONFIG, OPTION_EASYSTACK,    OPTION_FROM_PR,
        OPTION_FROM_COMMIT, OPTION_TRY_SOFTWARE, OPTION_TRY_SOFTWARE_NAME,
        OPTION_LIBRARY,     OPTION_DOCTOR};
    for (size_t i = 0; i < COUNT_OF(OPTIONS_WITHOUT_RECIPE); i++)
        if (option_is_enabled(options, OPTIONS_WITHOUT_RECIPE[i]))
            return false;
    // An existing lockfile lists the recipes.
    return !option_is_enabled(options, OPTION_LOCK) ||
           !is_file(option_get_string(options, OPTION_LOCK));
}

[[nodiscard]] static bool read_flags(int argc, char **argv, struct options *options,
                                     struct error *error)
{
    struct getopt_tables tables = build_getopt_tables();
    // EasyBuild accepts `-r DIR` as well as `-r RECIPE`, so an argument after -r is ambiguous.
    string_list robot_paths = {};
    bool follows_robot_flag = false;
    for (;;) {
        int code =
            getopt_long(argc, argv, tables.short_flags.bytes, tables.long_flags.items, nullptr);
        if (code == -1)
            break;
        if (code == '?' || code == ':')
            return reject_flag(code, argv[optind - 1], error);
        if (code == POSITIONAL_CODE) {
            if (follows_robot_flag && looks_like_robot_path(argv[optind - 1]))
                PUSH(robot_paths, optarg);
            else
                PUSH(options->arguments, optarg);
            follows_robot_flag = false;
            continue;
        }
        const char *name = get_option_name(&tables, code);
        follows_robot_flag = str_equal(name, "robot") && !optarg;
        struct option_source source = {ORIGIN_FLAG, str_format("--%s", name)};
        if (!option_set_from_source(options, name, optarg, source, error))
            return false;
    }
    // The arguments after "--".
    string_list_add_all(&options->arguments,
                        string_list_from_array((const char *const *)argv + optind));
    if (!options->arguments.count && requires_recipe_argument(options)) {
        options->arguments = robot_paths;
        return true;
    }
    EACH (path, robot_paths)
        option_value_add_paths(&options->values[OPTION_ROBOT], OPTION_ROBOT, *path);
    return true;
}

// An empty variable counts as unset, unless it is the way to give `option_name` an empty value.
static bool is_empty_variable_significant(const char *option_name, enum option_origin origin)
{
    enum option_id id = option_find_by_name(option_name);
    if (id == OPTION_MODULES_SUFFIX)
        return true;
    return origin == ORIGIN_EBLITE_VARIABLE && id != OPTION_COUNT &&
           option_definitions[id].type == OPTION_TYPE_FILES;
}

static void report_unknown_variable(const char *prefix, const char *option_name,
                                    enum option_origin origin)
{
    const char *similar =
        find_similar_name(str_replace(option_name, "_", "-"), option_list_names(""));
    if (similar)
        report_warning("%s%s is not an option; did you mean %s%s?", prefix, option_name, prefix,
                       str_replace(str_to_upper(similar), "-", "_"));
    else if (origin == ORIGIN_EASYBUILD_VARIABLE)
        report_warning("%s%s is not an option of EasyBuild 5 or of eb-lite", prefix, option_name);
}

[[nodiscard]] static bool read_environment(struct options *options, const char *prefix,
                                           enum option_origin origin, struct error *error)
{
    kv_list environment = process_get_environment();
    EACH (entry, environment) {
        if (!str_starts_with(*entry, prefix))
            continue;
        const char *variable = kv_get_key(*entry), *text = kv_get_value(*entry);
        const char *option_name = variable + strlen(prefix);
        if (!*text && !is_empty_variable_significant(option_name, origin))
            continue;
        if (!option_is_known(option_name))
            report_unknown_variable(prefix, option_name, origin);
        else if (!option_set_from_source(options, option_name, text,
                                         (struct option_source){origin, variable}, error))
            return false;
    }
    return true;
}

bool options_read(int argc, char **argv, struct options *options, struct error *error)
{
    *options = (struct options){};
    for (enum option_id id = 0; id < OPTION_COUNT; id++)
        option_set_default(options, id);
    // eb-lite's own origins are read first, because they can list EasyBuild settings to ignore.
    if (!read_flags(argc, argv, options, error))
        return false;
    if (!read_environment(options, "EBLITE_", ORIGIN_EBLITE_VARIABLE, error))
        return false;
    if (!config_read_eblite_file(options, error))
        return false;
    if (!read_environment(options, "EASYBUILD_", ORIGIN_EASYBUILD_VARIABLE, error))
        return false;
    return config_read_easybuild_files(options, error);
}
