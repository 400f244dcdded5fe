#include "worker/license_files.h"

#include "base/directory.h"
#include "base/path.h"
#include "recipe/auxiliary_files.h"
#include "recipe/sources.h"
#include "source/file_kind.h"

static const char *get_license_directory(const struct worker *worker)
{
    return str_format("%s/share/licenses/%s", worker->request->install_directory,
                      worker->recipe->name);
}

// Returns the source directories, except those of vendored crates, and the start directory.
static string_list list_search_directories(const struct worker *worker)
{
    const struct recipe *recipe = worker->recipe;
    string_list directories = {};
    // The directories of the components follow those of the recipe's own sources.
    for (size_t i = 0; i < worker->source_directories.count; i++)
        if (i >= recipe->sources.count || !source_is_vendored(recipe, &recipe->sources.items[i]))
            string_list_add_unique(&directories, worker->source_directories.items[i]);
    string_list_add_unique(&directories, worker->start_directory);
    return directories;
}

// Two sources may each have a LICENSE. While the name of the copy is in `used_names`, the name of
// one more parent directory is prepended to it.
[[nodiscard]] static bool copy_license_file(struct worker *worker, const char *path,
                                            string_list *used_names, struct error *error)
{
    const char *name = path_basename(path), *parent = path_dirname(path);
    while (string_list_contains(*used_names, name) && !str_equal(parent, "/")) {
        name = str_format("%s-%s", path_basename(parent), name);
        parent = path_dirname(parent);
    }
    PUSH(*used_names, name);
    return worker_copy_path(worker, path, path_join(get_license_directory(worker), name), error);
}

[[nodiscard]] static bool copy_detected_files(struct worker *worker, struct error *error)
{
    if (worker_is_dry_run(worker)) {
        worker_log(worker, "copying the source's license files to %s",
                   get_license_directory(worker));
        return true;
    }
    string_list directories = list_search_directories(worker), used_names = {};
    EACH (directory, directories) {
        string_list paths = directory_glob(*directory, "*");
        EACH (path, paths)
            if (is_license_path(*path) && !copy_license_file(worker, *path, &used_names, error))
                return false;
    }
    if (!used_names.count && worker->source_directories.count &&
        value_is_true(worker_get_parameter(worker, "license")))
        worker_send_notice(worker, "the source has no license file with a standard name; list the "
                                   "file in license_files");
    return true;
}

// Returns the matches of `pattern` in the first of `directories` that has any, or else the file of
// that name in the recipe's directory. The result is empty if there is no such file either.
static string_list find_declared_files(const struct worker *worker, string_list directories,
                                       const char *pattern)
{
    if (worker_is_dry_run(worker))
        return STRING_LIST(pattern);
    EACH (directory, directories) {
        string_list paths = directory_glob(*directory, pattern);
        if (paths.count)
            return paths;
    }
    const char *sibling = recipe_find_sibling(worker->recipe, pattern);
    return sibling ? STRING_LIST(sibling) : (string_list){};
}

bool license_files_install(struct worker *worker, struct error *error)
{
    const struct value *declared = worker_get_parameter(worker, "license_files");
    if (declared->kind == VALUE_NONE)
        return copy_detected_files(worker, error);
    string_list patterns = value_to_strings(declared);
    string_list directories = list_search_directories(worker), used_names = {};
    EACH (pattern, patterns) {
        string_list paths = find_declared_files(worker, directories, *pattern);
        if (!paths.count) {
            error_set(
                error, STATUS_POSTPROC,
                "the license file '%s' is neither in the source nor in the recipe's directory",
                *pattern);
            return fail_with_parameter_location(worker->recipe, "license_files", *pattern, error);
        }
        EACH (path, paths)
            if (!copy_license_file(worker, *path, &used_names, error))
                return false;
    }
    return true;
}
