#include "config/config_errors.h"

#include "base/directory.h"
#include "base/file.h"
#include "base/path.h"
#include "recipe/easyblock.h"
#include "recipe/naming.h"

#include <ctype.h>
#include <strings.h>

constexpr size_t MAX_PYTHON_FILE_BYTES = 4 * 1024 * 1024;

// What a line-by-line scan shows about a Python file.
struct python_file_summary {
    string_list names;     // of the file without its suffix, and of its top-level classes
    bool has_side_effects; // importing it may do more than define names
};

// Returns true if the top-level `statement` does nothing but bind a name in its own file, or if it
// is a comment, a decorator, a string or the end of a bracketed expression.
static bool is_definition_only(const char *statement)
{
    size_t name_length = variable_get_name_length(statement);
    const char *rest = statement + name_length + strspn(statement + name_length, " \t");
    bool is_assignment = name_length && rest[0] == '=' && rest[1] != '=';
    return is_word_in(str_ndup(statement, name_length), "import from class def pass") ||
           is_assignment || strchr("#@)]}\"'", *statement);
}

static bool is_try_clause(const char *statement)
{
    return str_equal(statement, "try:") ||
           (str_starts_with(statement, "except") && str_ends_with(statement, ":"));
}

// Returns the delimiter of the triple-quoted string that is open after `line`, or nullptr.
// `delimiter` is that of the string that is open before `line`.
static const char *track_triple_quotes(const char *line, const char *delimiter)
{
    for (const char *c = line; *c; c++) {
        if (delimiter) {
            if (str_starts_with(c, delimiter)) {
                delimiter = nullptr;
                c += 2;
            }
        } else if (*c == '#') {
            break;
        } else if (str_starts_with(c, "\"\"\"") || str_starts_with(c, "'''")) {
            delimiter = str_ndup(c, 3);
            c += 2;
        }
    }
    return delimiter;
}

// Scans the file at `path` up to the first statement that may have a side effect. A file that
// cannot be read or that ends inside a string counts as having side effects.
static struct python_file_summary scan_python_file(const char *path)
{
    struct python_file_summary summary = {
        .names = STRING_LIST(str_remove_suffix(path_basename(path), ".py")),
        .has_side_effects = true};
    struct buffer content = {};
    struct error ignored;
    if (!file_read(path, MAX_PYTHON_FILE_BYTES, &content, &ignored))
        return summary;
    string_list lines = str_split_lines(buffer_get_string(&content));
    const char *open_delimiter = nullptr;
    bool is_in_try_block = false; // imports are often wrapped in one, and its body runs on import
    EACH (line, lines) {
        bool starts_in_string = open_delimiter;
        open_delimiter = track_triple_quotes(*line, open_delimiter);
        if (starts_in_string)
            continue;
        const char *statement = str_trim(*line);
        bool is_top_level = *statement && *statement != '#' && !isspace((unsigned char)**line);
        if (is_top_level)
            is_in_try_block = is_try_clause(statement);
        bool runs_on_import = is_top_level ? !is_in_try_block : is_in_try_block;
        if (!runs_on_import)
            continue;
        if (!is_definition_only(statement))
            return summary;
        if (str_starts_with(statement, "class ")) {
            const char *name = str_trim(statement + strlen("class "));
            PUSH(summary.names, str_ndup(name, variable_get_name_length(name)));
        }
    }
    summary.has_side_effects = open_delimiter != nullptr;
    return summary;
}

// Returns the definition of `kind` that is called `name` in any letter case, or nullptr. EasyBuild
// finds the class ConfigureMake in configuremake.py.
static const char *find_definition_name(struct site_config *site,
                                        const struct definition_kind *kind, const char *name)
{
    string_list known_names = definition_list_names(site, kind);
    EACH (known_name, known_names)
        if (strcasecmp(*known_name, name) == 0)
            return *known_name;
    return nullptr;
}

// Returns true if `site` also includes a Lua definition called `name`.
static bool has_lua_version(struct site_config *site, const struct definition_kind *kind,
                            const char *name)
{
    const char *known_name = find_definition_name(site, kind, name);
    return known_name && definition_is_from_site(site, kind, known_name);
}

// A Python easyblock that only adds names, or that is specific to one package, is harmless: a
// recipe that uses it is rejected individually.
[[nodiscard]] static bool check_python_easyblock(struct site_config *site, const char *path,
                                                 struct error *error)
{
    struct python_file_summary summary = scan_python_file(path);
    bool is_ported = false;
    EACH (name, summary.names) {
        if (has_lua_version(site, &easyblock_kind, *name)) {
            is_ported = true;
            continue;
        }
        const char *replaced = find_definition_name(site, &easyblock_kind, *name);
        if (replaced && !str_starts_with(replaced, "EB_")) {
            error_set(error, STATUS_OPTION, "%s replaces the easyblock %s, and is Python", path,
                      replaced);
            return fail_with_hint(error, "include a %s.lua as well", replaced);
        }
    }
    if (!summary.has_side_effects || is_ported)
        return true;
    error_set(error, STATUS_OPTION, "%s is Python, and may change any easyblock", path);
    return fail_with_hint(error, "eb-lite's easyblocks are Lua, like those in %s",
                          path_get_bundled(easyblock_kind.directory));
}

// A toolchain component, such as a compiler, affects toolchains of other names, so every Python
// file needs a Lua version.
[[nodiscard]] static bool check_python_toolchain(struct site_config *site, const char *path,
                                                 struct error *error)
{
    if (has_lua_version(site, &toolchain_kind, str_remove_suffix(path_basename(path), ".py")))
        return true;
    error_set(error, STATUS_OPTION, "the toolchain in %s is Python", path);
    return fail_with_hint(error, "include a Lua file of that name as well, like those in %s",
                          path_get_bundled(toolchain_kind.directory));
}

// Fails if eb-lite cannot do without the file at `path`, which the option `id` includes.
[[nodiscard]] static bool check_included_file(struct site_config *site, enum option_id id,
                                              const char *path, struct error *error)
{
    if (str_equal(path_basename(path), "__init__.py"))
        return true;
    if (id == OPTION_INCLUDE_SCHEMES) {
        error_set(error, STATUS_OPTION, "the naming scheme in %s cannot be used", path);
        return fail_with_hint(error, "eb-lite has %s built in",
                              str_replace(SCHEME_NAMES, " ", ", "));
    }
    if (!str_ends_with(path, ".py"))
        return true;
    if (id == OPTION_INCLUDE_EASYBLOCKS)
        return check_python_easyblock(site, path, error);
    if (id == OPTION_INCLUDE_TOOLCHAINS)
        return check_python_toolchain(site, path, error);
    error_set(error, STATUS_OPTION, "the hooks in %s are Python, and eb-lite's are Lua", path);
    return fail_with_hint(error,
                          "write them in Lua, like %s, and set EBLITE_HOOKS to that file; an empty "
                          "EBLITE_HOOKS means no hooks",
                          path_get_bundled("engine/hooks/lumi.lua"));
}

// Appends an error to `errors` for the first unsupported file that the option `id` includes.
static void check_included_files(const struct options *options, enum option_id id,
                                 error_list *errors)
{
    const struct option_value *value = &options->values[id];
    EACH (pattern, value->items) {
        string_list paths =
            id == OPTION_HOOKS ? STRING_LIST(*pattern) : definition_expand_pattern(*pattern);
        EACH (path, paths) {
            struct error error;
            if (check_included_file(options->site, id, *path, &error))
                continue;
            error_set_context(&error, STATUS_OPTION, "%s", value->label);
            option_add_override_hint(value, option_definitions[id].name, &error);
            PUSH(*errors, error);
            return;
        }
    }
}

error_list config_collect_errors(const struct options *options, bool includes_unsupported)
{
    error_list errors = {};
    for (enum option_id id = 0; id < OPTION_COUNT; id++)
        if (options->values[id].deferred_error)
            PUSH(errors, *options->values[id].deferred_error);
    if (!includes_unsupported)
        return errors;
    EACH (entry, options->unsupported.entries) {
        const struct option_value *value = entry->value;
        if (value->deferred_error)
            PUSH(errors, *value->deferred_error);
    }
    check_included_files(options, OPTION_HOOKS, &errors);
    check_included_files(options, OPTION_INCLUDE_EASYBLOCKS, &errors);
    check_included_files(options, OPTION_INCLUDE_TOOLCHAINS, &errors);
    check_included_files(options, OPTION_INCLUDE_SCHEMES, &errors);
    return errors;
}

string_list config_list_python_easyblocks(const struct options *options)
{
    string_list names = {};
    EACH (pattern, options->values[OPTION_INCLUDE_EASYBLOCKS].items) {
        string_list paths = definition_expand_pattern(*pattern);
        EACH (path, paths)
            if (str_ends_with(*path, ".py"))
                string_list_add_all(&names, scan_python_file(*path).names);
    }
    return names;
}
