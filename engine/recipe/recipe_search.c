#include "recipe/recipe_search.h"

#include "base/path.h"
#include "recipe/naming.h"

string_list recipe_list_candidate_paths(const char *name, const char *version)
{
    const char *filename = str_format("%s-%s.eb", name, version);
    return STRING_LIST(str_format("%s/%s.eb", name, version), str_format("%s/%s", name, filename),
                       str_format("%s/%s/%s", name_get_initial(name), name, filename), filename);
}

static bool is_eligible_file(const char *path, string_list excluded_paths)
{
    if (!is_file(path))
        return false;
    return !excluded_paths.count || !string_list_contains(excluded_paths, path_realpath(path));
}

static const char *find_in_directory(const char *directory, const char *name, const char *version,
                                     string_list excluded_paths)
{
    string_list relative_paths = recipe_list_candidate_paths(name, version);
    EACH (relative_path, relative_paths) {
        const char *path = str_join_pair(directory, "/", *relative_path);
        if (is_eligible_file(path, excluded_paths))
            return path;
    }
    return nullptr;
}

const char *recipe_find(string_list search_path, const char *name, const char *version)
{
    EACH (directory, search_path) {
        const char *path = find_in_directory(*directory, name, version, (string_list){});
        if (path)
            return path;
    }
    return nullptr;
}

const char *recipe_find_file(string_list search_path, const char *filename,
                             string_list excluded_paths)
{
    EACH (directory, search_path) {
        const char *path = path_join(*directory, filename);
        if (is_eligible_file(path, excluded_paths))
            return path;
        if (!str_ends_with(filename, ".eb") || strchr(filename, '/'))
            continue;
        for (const char *dash = strchr(filename, '-'); dash; dash = strchr(dash + 1, '-')) {
            const char *name = str_ndup(filename, (size_t)(dash - filename));
            const char *version = str_remove_suffix(dash + 1, ".eb");
            path = find_in_directory(*directory, name, version, excluded_paths);
            if (path)
                return path;
        }
    }
    return nullptr;
}
