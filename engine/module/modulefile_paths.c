#include "module/modulefile_paths.h"

#include "base/directory.h"
#include "base/lua_quote.h"
#include "base/path.h"
#include "module/path_defaults.h"

// EasyBuild's placeholder for the variables that list header directories.
constexpr char HEADERS_PLACEHOLDER[] = "CPP_HEADERS";

struct path_writer {
    struct buffer *lua;
    struct modulefile_request *request;
    const struct recipe *recipe;
    const char *root;
    const struct value *extra_paths;     // the modextrapaths of the current package or subpackage
    string_list written_entries;         // as VARIABLE=CANONICAL_PATH
    string_list variables_with_defaults; // those for which path_default_write() has been called
    bool resolves_symlinks;              // write the canonical path of an installed directory
};

// Returns the variables that `name` stands for, which is `name` itself unless it is the
// placeholder.
static string_list expand_placeholder(const struct path_writer *writer, const char *name)
{
    if (!str_equal(name, HEADERS_PLACEHOLDER))
        return STRING_LIST(name);
    const char *mode =
        modulefile_request_get_value(writer->request, "module_search_path_headers")->text;
    if (str_equal(mode, "cpath"))
        return STRING_LIST("CPATH");
    return STRING_LIST("C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH", "OBJC_INCLUDE_PATH");
}

// Returns a Lua expression for `path`, relative to the modulefile's variable `root` where possible.
static const char *format_path_expression(const struct path_writer *writer, const char *path)
{
    const char *root = writer->root;
    if (writer->resolves_symlinks) {
        const char *real_path = path_realpath(path), *real_root = path_realpath(root);
        if (real_path && real_root && path_is_within(real_path, real_root) &&
            !strchr(real_path, '\n')) {
            path = real_path;
            root = real_root;
        }
    }
    if (!path_is_within(path, root))
        return format_lua_literal(path);
    if (str_equal(path, root))
        return "root";
    return str_format("root .. %s", format_lua_literal(path + strlen(root)));
}

static void write_default_once(struct path_writer *writer, const char *variable,
                               const char *delimiter)
{
    const struct path_default *path_default = path_default_find(variable);
    if (!path_default || !str_equal(path_default->delimiter, delimiter) ||
        string_list_contains(writer->variables_with_defaults, variable))
        return;
    path_default_write(writer->lua, path_default, !writer->variables_with_defaults.count);
    PUSH(writer->variables_with_defaults, variable);
}

// Adds `path` to the variables of `name`. Two paths of one directory, such as lib and lib64, are
// added only once.
static void write_path(struct path_writer *writer, const char *name, const char *path)
{
    // Lmod would pass a line break to the shell unquoted.
    if (strchr(path, '\n'))
        return;
    const struct value *settings = value_get(writer->extra_paths, name);
    bool prepends = value_is_true(value_or_default(value_get(settings, "prepend"), &value_true));
    const char *delimiter = value_get(settings, "delimiter")->text;
    if (!delimiter)
        delimiter = ":";
    const char *delimiter_argument =
        str_equal(delimiter, ":") ? "" : str_format(", %s", format_lua_literal(delimiter));
    const char *real_path = path_realpath(path);
    string_list variables = expand_placeholder(writer, name);
    EACH (variable, variables) {
        const char *entry = str_format("%s=%s", *variable, real_path ? real_path : path);
        if (string_list_contains(writer->written_entries, entry) ||
            string_list_contains(writer->recipe->site->filtered_variables, *variable))
            continue;
        PUSH(writer->written_entries, entry);
        write_default_once(writer, *variable, delimiter);
        buffer_format(writer->lua, "%s_path(\"%s\", %s%s)\n", prepends ? "prepend" : "append",
                      *variable, format_path_expression(writer, path), delimiter_argument);
    }
}

// Returns true if there is a file at or below `path`, other than the license files that eb-lite
// itself has installed.
static bool has_package_files(const struct path_writer *writer, const char *path)
{
    const char *license_directory =
        str_format("%s/share/licenses/%s", writer->root, writer->recipe->name);
    if (!path_is_within(license_directory, path) || str_equal(path, writer->root) ||
        !is_directory(path)) {
        const char *target = is_symlink(path) ? path_realpath(path) : nullptr;
        return tree_has_files(target ? target : path);
    }
    if (str_equal(path, license_directory))
        return false;
    string_list names = directory_list_names(path);
    EACH (name, names)
        if (has_package_files(writer, path_join(path, *name)))
            return true;
    return false;
}

// Returns true if a directory in `variable` is useful only if it directly contains a file. Neither
// the shell nor the dynamic loader searches subdirectories.
static bool requires_top_level_file(const struct path_writer *writer, const char *variable)
{
    if (writer->recipe->easybuild_compat &&
        string_list_contains(writer->extra_paths->keys, variable))
        return false;
    if (is_word_in(variable, "PATH LD_LIBRARY_PATH"))
        return true;
    EACH (additions, writer->request->additions)
        if (string_list_contains(value_to_strings(value_get(*additions, "flat")), variable))
            return true;
    return false;
}

// Adds each match of the glob `pattern` that is not empty to `variable`.
static void write_nonempty_matches(struct path_writer *writer, const char *variable,
                                   const char *pattern)
{
    string_list paths = directory_glob(writer->root, pattern);
    EACH (path, paths) {
        bool is_nonempty = requires_top_level_file(writer, variable)
                               ? directory_has_file(*path)
                               : has_package_files(writer, *path);
        if (is_nonempty)
            write_path(writer, variable, *path);
    }
}

static void write_standard_paths(struct path_writer *writer)
{
    static const struct {
        const char *variable, *pattern;
    } standard_paths[] = {
        {"ACLOCAL_PATH", "share/aclocal"},
        {"CLASSPATH", "*.jar"},
        {"CMAKE_PREFIX_PATH", ""},
        {HEADERS_PLACEHOLDER, "include"},
        {"GI_TYPELIB_PATH", "{lib,lib64}/girepository-*"},
        {"LD_LIBRARY_PATH", "{lib,lib64}"},
        {"LIBRARY_PATH", "{lib,lib64}"},
        {"MANPATH", "{man,share/man}"},
        {"PATH", "{bin,sbin}"},
        {"PKG_CONFIG_PATH", "{lib,lib64,share}/pkgconfig"},
        {"XDG_DATA_DIRS", "share"},
    };
    for (size_t i = 0; i < COUNT_OF(standard_paths); i++)
        write_nonempty_matches(writer, standard_paths[i].variable, standard_paths[i].pattern);
    if (!is_symlink(path_join(writer->root, "lib64")))
        write_nonempty_matches(writer, "CMAKE_LIBRARY_PATH", "lib64");
}

// Adds the matches of `pattern`, which the recipe specifies, to `variable`.
static void write_requested_paths(struct path_writer *writer, const char *variable,
                                  const char *pattern)
{
    // An upstream easyconfig may list paths that only some versions install, and EasyBuild skips
    // them.
    if (writer->recipe->easybuild_compat && !writer->request->is_dry_run) {
        writer->resolves_symlinks = *pattern != '/';
        write_nonempty_matches(writer, variable, pattern);
        writer->resolves_symlinks = true;
        return;
    }
    string_list paths = directory_glob(writer->root, pattern);
    if (!paths.count && !strpbrk(pattern, "*?[{"))
        PUSH(paths, path_join(writer->root, pattern));
    EACH (path, paths)
        write_path(writer, variable, *path);
}

// Writes the easyblocks' additions to PYTHONPATH if `selects_pythonpath` is true, and otherwise
// those to all other variables.
static void write_easyblock_paths(struct path_writer *writer, bool selects_pythonpath)
{
    EACH (additions, writer->request->additions) {
        const struct value *paths = value_get(*additions, "paths");
        EACH (variable, paths->keys) {
            if (str_equal(*variable, "PYTHONPATH") != selects_pythonpath)
                continue;
            string_list directories = value_to_strings(value_get_at_key(paths, variable));
            EACH (directory, directories)
                write_path(writer, *variable, path_join(writer->root, *directory));
        }
    }
}

static void write_program_directories(struct path_writer *writer,
                                      struct template_context *templates)
{
    string_list directories =
        value_to_strings(modulefile_get_parameter(templates, "prepend_to_path"));
    EACH (directory, directories)
        write_requested_paths(writer, "PATH", *directory);
}

// Adds a notice if `pattern`, an entry of modextrapaths within the installation, matches no file.
static void report_if_empty(struct path_writer *writer, const char *variable, const char *pattern)
{
    if (!path_is_within(path_join(writer->root, pattern), writer->root))
        return;
    string_list paths = directory_glob(writer->root, pattern);
    EACH (path, paths)
        if (has_package_files(writer, *path))
            return;
    PUSH(writer->request->notices,
         str_format("modextrapaths puts '%s' in %s, but that path is %s", pattern, variable,
                    paths.count ? "empty" : "missing"));
}

static void write_extra_paths(struct path_writer *writer)
{
    EACH (variable, writer->extra_paths->keys) {
        const struct value *entry = value_get_at_key(writer->extra_paths, variable);
        string_list patterns =
            value_to_strings(entry->keys.count ? value_get(entry, "paths") : entry);
        EACH (pattern, patterns) {
            report_if_empty(writer, *variable, *pattern);
            write_requested_paths(writer, *variable, *pattern);
        }
    }
}

static void write_subpackage_paths(struct path_writer *writer)
{
    const struct value *package_extra_paths = writer->extra_paths;
    EACH (subpackage, writer->request->subpackages) {
        writer->extra_paths = modulefile_get_parameter(*subpackage, "modextrapaths");
        write_program_directories(writer, *subpackage);
        write_extra_paths(writer);
    }
    writer->extra_paths = package_extra_paths;
}

void modulefile_write_paths(struct buffer *lua, struct modulefile_request *request)
{
    const struct recipe *recipe = request->templates->recipe;
    struct path_writer writer = {
        .lua = lua,
        .request = request,
        .recipe = recipe,
        .root = request->root,
        .extra_paths = modulefile_request_get_value(request, "modextrapaths"),
        .resolves_symlinks = recipe->easybuild_compat,
    };
    if (is_directory(writer.root)) // a dry run has no installation directory
        write_standard_paths(&writer);
    write_subpackage_paths(&writer);
    write_program_directories(&writer, request->templates);
    write_easyblock_paths(&writer, false);
    write_extra_paths(&writer);
    // As in EasyBuild, Python's package directories take precedence over modextrapaths, whichever
    // easyblock has installed them, and their symlinks are not resolved.
    writer.resolves_symlinks = false;
    write_easyblock_paths(&writer, true);
    if (recipe->easybuild_compat && !is_file(path_join(writer.root, "bin/python")))
        write_nonempty_matches(&writer, "PYTHONPATH", "lib/python[0-9]*.[0-9]*/site-packages");
}
