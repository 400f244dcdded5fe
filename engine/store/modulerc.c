#include "store/modulerc.h"

#include "base/descriptor.h"
#include "base/directory.h"
#include "base/file.h"
#include "base/lock.h"
#include "base/path.h"
#include "base/sync.h"
#include "module/alias.h"

#include <unistd.h>

constexpr char TCL_HEADER[] = "#%Module\n";

static bool is_lua_file(const char *path)
{
    return str_ends_with(path, ".lua");
}

// Returns the comment that precedes each line of the installation at `paths` in `modulerc_path`,
// and distinguishes that line from those of other installations and other tools.
static const char *format_marker(const char *modulerc_path, const struct install_paths *paths)
{
    return str_format("%s eb-lite's alias for %s", is_lua_file(modulerc_path) ? "--" : "#",
                      path_basename(paths->directory));
}

// Returns `content` without the lines that equal `marker`, and without the command after each.
static const char *remove_marked_lines(const char *content, const char *marker)
{
    string_list lines = str_split_lines(content);
    struct buffer result = {};
    for (size_t i = 0; i < lines.count; i++) {
        if (!str_equal(lines.items[i], marker))
            buffer_format(&result, "%s\n", lines.items[i]);
        else if (i + 1 < lines.count && str_starts_with(lines.items[i + 1], "module"))
            i++;
    }
    return buffer_get_string(&result);
}

[[nodiscard]] static bool remove_modulerc_file(const char *path, struct error *error)
{
    store_unlink_classes(path);
    if (!tree_remove(path, error))
        return false;
    rmdir(path_dirname(path));
    return true;
}

// Makes `aliases` the lines of the installation at `paths` in the file `modulerc_path`.
[[nodiscard]] static bool update_modulerc_file(const char *modulerc_path,
                                               const struct install_paths *paths,
                                               alias_list aliases, struct error *error)
{
    struct buffer old_bytes = {};
    if (is_file(modulerc_path) && !file_read(modulerc_path, NO_SIZE_LIMIT, &old_bytes, error))
        return false;
    const char *old_content = buffer_get_string(&old_bytes);
    const char *marker = format_marker(modulerc_path, paths);
    if (!aliases.count && !strstr(old_content, str_format("%s\n", marker)))
        return true;

    const char *other_lines = remove_marked_lines(old_content, marker);
    bool needs_header = aliases.count && !*other_lines && !is_lua_file(modulerc_path);
    struct buffer new_content = {};
    buffer_add(&new_content, needs_header ? TCL_HEADER : other_lines);
    EACH (alias, aliases)
        buffer_format(&new_content, "%s\n%s\n", marker, alias_format_line(modulerc_path, alias));

    if (!new_content.length && !is_symlink(modulerc_path))
        return remove_modulerc_file(modulerc_path, error);
    if (str_equal(old_content, buffer_get_string(&new_content)))
        return true;
    const char *target = is_file(modulerc_path) ? path_realpath(modulerc_path) : modulerc_path;
    return file_replace_durably(target, buffer_get_string(&new_content), error);
}

// Does the work of modulerc_update() for the package `name`, while the caller holds the lock.
[[nodiscard]] static bool update_modulerc_files(const struct install_paths *paths, const char *name,
                                                struct error *error)
{
    alias_list aliases = alias_parse_file(paths->modulefile, name);
    alias_list alternate_aliases = alias_parse_file(paths->alternate_modulefile, name);
    EACH (alias, alternate_aliases)
        PUSH(aliases, *alias);

    string_list modulerc_paths = alias_list_modulerc_files(path_dirname(paths->modulefile));
    const char *lua_path = modulerc_paths.items[0];
    const char *tcl_path = modulerc_paths.items[1];
    // A new Lua file would hide the default version that an existing Tcl file sets.
    bool uses_tcl = !path_exists(lua_path) && path_exists(tcl_path);
    return update_modulerc_file(uses_tcl ? tcl_path : lua_path, paths, aliases, error) &&
           update_modulerc_file(uses_tcl ? lua_path : tcl_path, paths, (alias_list){}, error);
}

bool modulerc_update(const struct install_paths *paths, struct error *error)
{
    if (!str_ends_with(paths->modulefile, ALIAS_FILE_SUFFIX))
        return true;
    const char *name = path_basename(path_dirname(paths->modulefile));
    const char *lock_path =
        path_join(path_dirname(paths->lock_file), str_format("modulerc-of-%s", name));
    struct lock lock;
    if (!lock_acquire(&lock, lock_path, nullptr, nullptr, error))
        return false;
    bool succeeded = update_modulerc_files(paths, name, error);
    lock_release(&lock, false);
    return succeeded;
}
