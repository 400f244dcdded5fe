#include "store/store.h"

#include "base/directory.h"
#include "base/file.h"
#include "base/path.h"
#include "module/alias.h"
#include "module/modulefile_parser.h"

#include <ctype.h>
#include <unistd.h>

const char *store_get_module_root(const struct store *store)
{
    const char *suffix = store->module_root_suffix;
    if (!suffix)
        suffix = store->scheme == SCHEME_LUMI ? "" : "all";
    return *suffix ? path_join(store->modules_directory, suffix) : store->modules_directory;
}

const char *store_get_lock_directory(const struct store *store)
{
    return path_join(store->software_directory, ".locks");
}

string_list store_list_lock_names(const struct store *store)
{
    string_list filenames = directory_list_names(store_get_lock_directory(store));
    string_list lock_names = {};
    EACH (filename, filenames) {
        bool is_easybuild_lock =
            str_starts_with(*filename, "_") && str_ends_with(*filename, ".lock");
        // NAME~lease stands for the lock NAME too, because a lease can outlive its lock file.
        if (!is_easybuild_lock)
            string_list_add_unique(&lock_names, str_ndup(*filename, strcspn(*filename, "~")));
    }
    return lock_names;
}

static bool is_hidden_modulefile(const char *modulefile)
{
    return path_basename(modulefile)[0] == '.';
}

// Returns `paths` with `modulefile`, and with the two paths that derive from it.
static struct install_paths replace_modulefile(struct install_paths paths, const char *modulefile)
{
    const char *directory = path_dirname(modulefile);
    bool is_hidden = is_hidden_modulefile(modulefile);
    const char *visible_name = path_basename(modulefile) + is_hidden;
    paths.modulefile = modulefile;
    paths.alternate_modulefile =
        str_format("%s/%s%s", directory, is_hidden ? "" : ".", visible_name);
    paths.temporary_modulefile = str_format("%s/%s~new~", directory, visible_name);
    return paths;
}

struct install_paths store_get_install_paths(const struct store *store, const char *name,
                                             const char *version, const char *relative_modulefile)
{
    const char *parent = path_join(store->software_directory, name);
    const char *lock_directory = store_get_lock_directory(store);
    struct install_paths paths = {
        .directory = path_join(parent, version),
        .lock_file = str_format("%s/%s@%s", lock_directory, name, version),
        .easybuild_lock_directory =
            store->easybuild_lock_directory ? store->easybuild_lock_directory : lock_directory,
        .staging_directory = str_format("%s/.%s~new", parent, version),
        .backup_directory = str_format("%s/.%s~old", parent, version),
        .trash_prefix = str_format("%s/.%s~trash-", parent, version),
        .saved_prefix = str_format("%s/.%s~saved-", parent, version),
        .module_link = str_format("%s/.%s~module", parent, version),
        .modules_directory = store->modules_directory,
    };
    const char *suffix = str_ends_with(relative_modulefile, ALIAS_FILE_SUFFIX) ? "" : ".lua";
    return replace_modulefile(
        paths, str_format("%s/%s%s", store_get_module_root(store), relative_modulefile, suffix));
}

// Returns the modulefile of the default naming scheme, relative to the modules directory.
static const char *format_default_modulefile(const struct install_paths *paths)
{
    return str_format("all/%s/%s.lua", path_basename(path_dirname(paths->directory)),
                      path_basename(paths->directory));
}

struct install_paths store_use_default_modulefile(struct install_paths paths)
{
    return replace_modulefile(
        paths, path_join(paths.modules_directory, format_default_modulefile(&paths)));
}

struct install_paths store_resolve_modulefile(struct install_paths paths)
{
    const char *relative_path = symlink_read(paths.module_link);
    if (!str_is_nonempty(relative_path) || path_escapes(relative_path))
        return store_use_default_modulefile(paths);
    return replace_modulefile(paths, path_join(paths.modules_directory, relative_path));
}

bool store_select_existing_modulefile(struct install_paths *paths)
{
    const char *modulefile = paths->modulefile;
    if (is_file(modulefile))
        return true;
    if (!is_file(paths->alternate_modulefile))
        return false;
    paths->modulefile = paths->alternate_modulefile;
    paths->alternate_modulefile = modulefile;
    return true;
}

bool store_register_modulefile(const struct install_paths *paths, struct error *error)
{
    struct install_paths stored = store_resolve_modulefile(*paths);
    const char *visible_modulefile =
        is_hidden_modulefile(paths->modulefile) ? paths->alternate_modulefile : paths->modulefile;
    if (str_equal(visible_modulefile, stored.modulefile))
        return true;
    if (path_exists(stored.modulefile) || path_exists(stored.alternate_modulefile)) {
        error_set(error, STATUS_MODULE_WRITE,
                  "%s is installed under another naming scheme, with the module %s",
                  paths->directory, stored.modulefile);
        return fail_with_hint(error, "use the same --module-naming-scheme, or another prefix");
    }
    const char *relative_path = visible_modulefile + strlen(paths->modules_directory) + 1;
    if (str_equal(relative_path, format_default_modulefile(paths)))
        return tree_remove(paths->module_link, error);
    return symlink_create(relative_path, paths->module_link, error);
}

const char *store_get_record_path(const char *install_directory)
{
    return path_join(install_directory, RECORD_DIRECTORY "/record.json");
}

bool store_is_third_party_modulefile(const char *path)
{
    const char *first_bytes = file_read_range(path, 0, strlen(MODULEFILE_MARKER)).bytes;
    return *first_bytes && !str_equal(first_bytes, MODULEFILE_MARKER);
}

// Returns the target of a class directory's link to `relative_path` in the module root `root`.
static const char *format_class_link_target(const char *root, const char *relative_path)
{
    return str_format("../../%s/%s", path_basename(root), relative_path);
}

void store_unlink_classes(const char *modulefile)
{
    const char *root = path_dirname(path_dirname(modulefile));
    const char *relative_path = modulefile + strlen(root) + 1;
    const char *target = format_class_link_target(root, relative_path);
    string_list links = directory_glob(path_dirname(root), str_format("*/%s", relative_path));
    EACH (link, links)
        if (str_equal(symlink_read(*link), target) && unlink(*link) == 0)
            rmdir(path_dirname(*link));
}

bool store_link_class(const struct store *store, const char *module, const char *class,
                      struct error *error)
{
    // The class directories are siblings of the module root, so not every layout can have them.
    const char *root = store_get_module_root(store);
    if (!str_equal(path_dirname(root), store->modules_directory))
        return true;
    bool is_alias = !is_file(str_format("%s/%s.lua", root, module));
    string_list relative_paths = is_alias ? alias_list_modulerc_files(path_dirname(module))
                                          : STRING_LIST(str_format("%s.lua", module));
    EACH (relative_path, relative_paths) {
        const char *file = path_join(root, *relative_path);
        const char *link = str_format("%s/%s/%s", store->modules_directory, class, *relative_path);
        store_unlink_classes(file);
        if (!is_file(file) || path_exists(link))
            continue;
        if (!symlink_create(format_class_link_target(root, *relative_path), link, error))
            return false;
    }
    return true;
}

void store_remove_trash(const char *directory, const char *pattern)
{
    string_list paths = directory_glob(directory, str_format("%s~trash-*", pattern));
    EACH (path, paths)
        (void)tree_remove(*path, &(struct error){});
}

static bool is_unsupported_in_path(unsigned char character)
{
    return isspace(character) || iscntrl(character) || strchr("\"'`$\\&|;<>()[]{}*?#:,", character);
}

bool store_check_path(const char *path, const char *description, struct error *error)
{
    for (const char *cursor = path; *cursor; cursor++) {
        unsigned char character = (unsigned char)*cursor;
        if (!is_unsupported_in_path(character))
            continue;
        error_set(error, STATUS_OPTION,
                  "the %s '%s' contains %s, which build systems do not support", description, path,
                  isgraph(character) ? str_format("a '%c'", character) : "white space");
        return fail_with_hint(error,
                              "choose another directory, or use a symbolic link to this one");
    }
    return true;
}
