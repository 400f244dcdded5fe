#include "config/config_file.h"

#include "base/directory.h"
#include "base/ini.h"
#include "base/path.h"
#include "report/console.h"

#include <pwd.h>
#include <stdlib.h>
#include <unistd.h>

// EasyBuild ignores all other sections.
static constexpr char EASYBUILD_SECTIONS[] =
    "DEFAULT MAIN basic config container easyconfig github informative job override package "
    "regtest software unittest";

// Limits on the expansion of one value.
constexpr int MAX_REFERENCE_DEPTH = 10;
constexpr int MAX_REFERENCE_COUNT = 1000;
constexpr size_t MAX_VALUE_BYTES = 1024 * 1024;

// Returns the value of the built-in constant `name`, or nullptr if there is none.
static const char *find_constant(const char *name)
{
    if (str_equal(name, "USER")) {
        const struct passwd *account = getpwuid(getuid());
        return account ? str_dup(account->pw_name) : nullptr;
    }
    if (str_equal(name, "HOME"))
        return path_get_home();
    if (str_equal(name, "DEFAULT_REPOSITORYPATH"))
        return path_join(path_get_home(), ".local/easybuild/ebfiles_repo");
    // option_value_add_paths() expands this one, because variables can contain it too.
    if (str_equal(name, "DEFAULT_ROBOT_PATHS"))
        return "%(DEFAULT_ROBOT_PATHS)s";
    return nullptr;
}

// The state of expanding the references in one value.
struct expansion {
    ini_entry_list entries; // of the whole file
    const char *section;    // of the value
    struct buffer result;
    int reference_count;
};

// Returns the last value of the key `name` in the current section or in DEFAULT, or nullptr.
static const char *find_key_value(const struct expansion *expansion, const char *name)
{
    const char *value = nullptr;
    EACH (entry, expansion->entries)
        if (str_equal(entry->name, name) &&
            (str_equal(entry->section, expansion->section) || str_equal(entry->section, "DEFAULT")))
            value = entry->value;
    return value;
}

// Appends `text` to the result of `expansion`, with %(name)s replaced by a constant or by the value
// of another key, and %% by a percent sign.
[[nodiscard]] static bool expand_references(struct expansion *expansion, const char *text,
                                            int depth, struct error *error)
{
    for (const char *c = text; *c; c++) {
        const char *name_end = str_starts_with(c, "%(") ? strstr(c, ")s") : nullptr;
        if (!name_end) {
            buffer_add_bytes(&expansion->result, c, 1);
            if (str_starts_with(c, "%%"))
                c++;
            continue;
        }
        const char *name = str_ndup(c + 2, (size_t)(name_end - c - 2));
        c = name_end + 1;
        expansion->reference_count++;
        if (depth == MAX_REFERENCE_DEPTH || expansion->reference_count > MAX_REFERENCE_COUNT ||
            expansion->result.length > MAX_VALUE_BYTES)
            return fail(error, STATUS_OPTION,
                        "%%(%s)s refers to itself, or its expansion is too large", name);
        const char *constant = find_constant(name);
        if (constant) {
            buffer_add(&expansion->result, constant);
            continue;
        }
        const char *value = find_key_value(expansion, name);
        if (!value) {
            error_set(error, STATUS_OPTION,
                      "%%(%s)s is neither a constant nor a key of this section", name);
            return fail_with_hint(error, "the constants are HOME, USER, DEFAULT_ROBOT_PATHS and "
                                         "DEFAULT_REPOSITORYPATH");
        }
        if (!expand_references(expansion, value, depth + 1, error))
            return false;
    }
    return true;
}

// Unless `is_strict`, the file may be meant for another version of EasyBuild, so unknown sections
// are skipped and unknown options cause only a warning.
[[nodiscard]] static bool read_config_file(struct options *options, const char *path,
                                           enum option_origin origin, bool is_strict,
                                           struct error *error)
{
    if (string_list_contains(options->values[OPTION_IGNORE_CONFIGFILES].items,
                             path_make_absolute(path)))
        return true;
    ini_entry_list entries;
    if (!ini_read_entries(path, &entries, error))
        return false;
    PUSH(options->config_files, path);
    EACH (entry, entries) {
        if (!is_strict && *entry->section && !is_word_in(entry->section, EASYBUILD_SECTIONS))
            continue;
        const char *label = str_format("%s:%d: %s", path, entry->line, entry->name);
        if (!option_is_known(entry->name)) {
            if (is_strict) {
                error_set(error, STATUS_OPTION, "%s:%d: no such option: %s", path, entry->line,
                          entry->name);
                return fail_with_suggestion(error, entry->name, option_list_names(""));
            }
            report_warning("%s is not an option of EasyBuild 5 or of eb-lite", label);
            continue;
        }
        struct expansion expansion = {.entries = entries, .section = entry->section};
        if (!expand_references(&expansion, entry->value, 0, error))
            return fail_with_context(error, STATUS_OPTION, "%s", label);
        if (!option_set_from_source(options, entry->name, buffer_get_string(&expansion.result),
                                    (struct option_source){origin, label}, error))
            return false;
    }
    return true;
}

static const char *get_variable_or_default(const char *name, const char *default_value)
{
    const char *value = getenv(name);
    return str_is_nonempty(value) ? value : default_value;
}

static const char *get_user_config_path(const char *relative_path)
{
    const char *default_directory = path_join(path_get_home(), ".config");
    return path_join(get_variable_or_default("XDG_CONFIG_HOME", default_directory), relative_path);
}

bool config_read_eblite_file(struct options *options, struct error *error)
{
    const char *path = get_user_config_path("eb-lite/config.cfg");
    if (option_is_enabled(options, OPTION_CONFIGFILES) || !is_file(path))
        return true;
    return read_config_file(options, path, ORIGIN_EBLITE_FILE, true, error);
}

// Returns the paths that EasyBuild reads by default, in order of increasing precedence.
static string_list list_default_easybuild_files(void)
{
    string_list directories =
        str_split(get_variable_or_default("XDG_CONFIG_DIRS", "/etc/xdg"), ":");
    string_list paths = {};
    for (size_t i = directories.count; i-- > 0;) // the first directory takes precedence
        string_list_add_all(&paths, directory_glob(directories.items[i], "easybuild.d/*.cfg"));
    PUSH(paths, get_user_config_path("easybuild/config.cfg"));
    return paths;
}

bool config_read_easybuild_files(struct options *options, struct error *error)
{
    // This is a copy, because a file may set the option again.
    struct option_value specified = options->values[OPTION_CONFIGFILES];
    string_list paths = specified.is_enabled ? specified.items : list_default_easybuild_files();
    bool is_strict = specified.origin >= ORIGIN_EBLITE_VARIABLE;
    EACH (path, paths) {
        if (!specified.is_enabled && !is_file(*path))
            continue;
        if (!read_config_file(options, *path, ORIGIN_EASYBUILD_FILE, is_strict, error))
            return false;
    }
    return true;
}
