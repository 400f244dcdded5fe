#include "module/loaded_modules.h"

#include "base/path.h"

static bool contains_file(string_list paths, const char *path)
{
    if (string_list_contains(paths, path))
        return true;
    EACH (candidate, paths)
        if (str_equal(path_realpath(*candidate), path_realpath(path)))
            return true;
    return false;
}

module_mismatch_list loaded_modules_find_mismatches(kv_list planned, kv_list environment)
{
    // Lmod keeps these two lists in the same order.
    string_list names = str_split(kv_list_get(environment, "LOADEDMODULES"), ":");
    string_list paths = str_split(kv_list_get(environment, "_LMFILES_"), ":");
    module_mismatch_list mismatches = {};
    for (size_t i = 0; i < names.count && i < paths.count; i++) {
        string_list acceptable = kv_list_get_all(planned, names.items[i]);
        if (acceptable.count && !contains_file(acceptable, paths.items[i]))
            PUSH(mismatches,
                 ((struct module_mismatch){names.items[i], acceptable.items[acceptable.count - 1],
                                           paths.items[i]}));
    }
    return mismatches;
}

bool loaded_modules_check_paths(kv_list planned, kv_list environment, struct error *error)
{
    module_mismatch_list mismatches = loaded_modules_find_mismatches(planned, environment);
    if (!mismatches.count)
        return true;
    const struct module_mismatch *first = mismatches.items;
    error_set(error, STATUS_MODULE, "Lmod loads %s from %s, but the plan has %s", first->name,
              first->loaded_path, first->planned_path);
    return fail_with_hint(error, "give one of the two builds a versionsuffix, or remove one");
}
