#include "config/option_value.h"

#include "base/path.h"
#include "source/repository.h"
#include "source/url_util.h"

#include <stdlib.h>

// The jobserver's tokens, one per job of --parallel, must fit in a pipe of one page.
constexpr int MAX_NUMBER_VALUE = 4096;

bool option_origin_is_easybuild(enum option_origin origin)
{
    return origin == ORIGIN_EASYBUILD_VARIABLE || origin == ORIGIN_EASYBUILD_FILE;
}

const char *option_get_action_keywords(enum option_id id)
{
    if (id == OPTION_LIST_EASYBLOCKS || id == OPTION_LIST_INSTALLED)
        return "simple detailed";
    return id == OPTION_INJECT_CHECKSUMS ? "sha256" : nullptr;
}

bool option_allows_empty_value(enum option_id id)
{
    enum option_type type = option_definitions[id].type;
    return id == OPTION_ROBOT_PATHS || id == OPTION_OPTARCH || id == OPTION_MODULES_SUFFIX ||
           type == OPTION_TYPE_NAMES || type == OPTION_TYPE_FILES;
}

bool option_parse_boolean(const char *text, bool *is_enabled)
{
    *is_enabled = true;
    return !text || str_parse_boolean(text, is_enabled);
}

// Makes `path` absolute and expands a leading tilde. A shell does not expand the tilde in
// --prefix=~/x, and a config file is not read by a shell.
static const char *expand_path(const char *path)
{
    if (path_is_within(path, "~"))
        path = str_format("%s%s", path_get_home(), path + 1);
    return path_make_absolute(path);
}

// Returns the easyconfigs directory of the EasyBuild on PATH, or nullptr if there is none.
static const char *find_easybuild_easyconfigs(void)
{
    const char *program = path_find_program("eb", getenv("PATH"));
    if (!program)
        return nullptr;
    const char *prefix = path_dirname(path_dirname(path_realpath(program)));
    const char *directory = path_join(prefix, "easybuild/easyconfigs");
    return is_directory(directory) ? directory : nullptr;
}

static void add_path(struct option_value *value, const char *path)
{
    string_list_add_unique(&value->items, is_repository_location(path) ? path : expand_path(path));
}

// Adds the bundled recipes, preceded by EasyBuild's own default if `includes_easybuild`.
static void add_default_robot_paths(struct option_value *value, bool includes_easybuild)
{
    const char *easyconfigs = includes_easybuild ? find_easybuild_easyconfigs() : nullptr;
    if (easyconfigs)
        add_path(value, easyconfigs);
    add_path(value, path_get_bundled("easyconfigs"));
}

void option_value_add_paths(struct option_value *value, enum option_id id, const char *text)
{
    string_list entries = repository_split_list(text);
    EACH (entry, entries) {
        if (str_equal(*entry, "%(DEFAULT_ROBOT_PATHS)s"))
            add_default_robot_paths(value, true);
        else if (**entry)
            add_path(value, *entry);
        else if (id == OPTION_ROBOT_PATHS)
            add_default_robot_paths(value, option_origin_is_easybuild(value->origin));
    }
}

static void add_files(struct option_value *value, const char *text, bool allows_urls)
{
    string_list entries = str_split(text, ",");
    EACH (entry, entries) {
        const char *file = str_trim(*entry);
        bool is_url = allows_urls && strstr(file, "://");
        string_list_add_unique(&value->items, is_url ? file : expand_path(file));
    }
}

// "false" clears the list, and "true" resets it to the default. As in EasyBuild, an empty entry
// stands for the default.
[[nodiscard]] static bool add_urls(struct option_value *value, enum option_id id, const char *text,
                                   struct error *error)
{
    const char *default_urls = option_definitions[id].default_value;
    bool is_enabled;
    if (str_parse_boolean(text, &is_enabled)) {
        *value = (struct option_value){.origin = value->origin, .is_enabled = is_enabled};
        if (!is_enabled)
            return true;
        text = default_urls;
    }
    // Unlike str_split(), str_split_lines() keeps empty entries.
    string_list entries = str_split_lines(str_format("%s\n", str_replace(text, "|", "\n")));
    EACH (entry, entries) {
        const char *trimmed = str_trim(*entry);
        string_list urls = str_split(*trimmed ? trimmed : default_urls, "|");
        EACH (url, urls) {
            if (!url_has_scheme(*url, DOWNLOAD_SCHEMES))
                return fail(error, STATUS_OPTION, "'%s' is not a URL with one of the schemes %s",
                            url_strip_credentials(*url), str_replace(DOWNLOAD_SCHEMES, " ", ", "));
            string_list_add_unique(&value->items, str_remove_suffix(*url, "/"));
        }
    }
    return true;
}

// Converts two forms that EasyBuild accepts: a timeout with a fractional part, and a repository
// path followed by a comma and a subdirectory.
static const char *convert_easybuild_syntax(enum option_id id, const char *text)
{
    const char *dot = strchr(text, '.');
    if (id == OPTION_DOWNLOAD_TIMEOUT && dot && !dot[1 + strspn(dot + 1, "0123456789")])
        return str_ndup(text, (size_t)(dot - text));
    return id == OPTION_REPOSITORYPATH ? str_replace(text, ",", "/") : text;
}

[[nodiscard]] static bool parse_flag(struct option_value *value, enum option_id id,
                                     const char *text, struct error *error)
{
    if (option_parse_boolean(text, &value->is_enabled))
        return true;
    const char *keywords = option_get_action_keywords(id);
    if (!keywords)
        return fail(error, STATUS_OPTION, "must be true or false, not '%s'", text);
    value->is_enabled = is_word_in(text, keywords);
    if (!value->is_enabled)
        return fail(error, STATUS_OPTION, "takes %s, not '%s'", str_replace(keywords, " ", " or "),
                    text);
    return true;
}

// Parses a value that replaces the previous one.
[[nodiscard]] static bool parse_scalar(struct option_value *value, enum option_id id,
                                       const char *text, struct error *error)
{
    const struct option_definition *option = &option_definitions[id];
    if (option->type == OPTION_TYPE_NUMBER) {
        long long number;
        if (!str_parse_integer(text, &number) || number < 1 || number > MAX_NUMBER_VALUE)
            return fail(error, STATUS_OPTION, "must be a whole number from 1 to %d, not '%s'",
                        MAX_NUMBER_VALUE, text);
        value->number = (int)number;
    }
    if (option->type == OPTION_TYPE_CHOICE && !is_word_in(text, option->argument))
        return fail(error, STATUS_OPTION, "must be one of %s, not '%s'",
                    str_replace(option->argument, " ", ", "), text);
    if (id == OPTION_CACHE_PUSH && strstr(text, "://"))
        return fail(error, STATUS_OPTION,
                    "takes a directory, not a URL; a web server can then serve that directory");
    value->items = STRING_LIST(option->type == OPTION_TYPE_PATH ? expand_path(text) : text);
    return true;
}

bool option_value_parse(struct option_value *value, enum option_id id, const char *text,
                        struct error *error)
{
    enum option_type type = option_definitions[id].type;
    if (type == OPTION_TYPE_ACTION || type == OPTION_TYPE_BOOLEAN)
        return parse_flag(value, id, text, error);
    if (type == OPTION_TYPE_BOOLEAN_OR_PATHS && option_parse_boolean(text, &value->is_enabled))
        return true;
    value->is_enabled = true;
    text = convert_easybuild_syntax(id, text);
    if (!*text && !option_allows_empty_value(id))
        return fail(error, STATUS_OPTION, "needs a value");
    switch (type) {
    case OPTION_TYPE_PATHS:
    case OPTION_TYPE_BOOLEAN_OR_PATHS:
        if (id != OPTION_ROBOT && id != OPTION_ROBOT_PATHS && strstr(text, "://"))
            return fail(error, STATUS_OPTION, "takes paths, not a URL");
        option_value_add_paths(value, id, text);
        return true;
    case OPTION_TYPE_FILES:
        add_files(value, text, id == OPTION_CACHE);
        return true;
    case OPTION_TYPE_URLS:
        return add_urls(value, id, text, error);
    case OPTION_TYPE_STRINGS:
    case OPTION_TYPE_ACTION_VALUE:
        PUSH(value->items, text);
        return true;
    case OPTION_TYPE_NAMES: // the name of a config file may contain a space
        string_list_add_all(&value->items, str_split(text, id == OPTION_CONFIGFILES ? "," : ", "));
        return true;
    default:
        return parse_scalar(value, id, text, error);
    }
}
