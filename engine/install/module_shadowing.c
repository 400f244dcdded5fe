#include "install/module_shadowing.h"

#include "base/path.h"
#include "module/alias.h"
#include "module/modulefile_parser.h"
#include "module/naming_scheme.h"
#include "plan/load_commands.h"
#include "recipe/naming.h"
#include "store/closure.h"

#define SHADOWING_HINT "give one of the two builds a versionsuffix, or use a flat naming scheme"

// `written` contains the plan's new modules, by their paths below the module root.
static bool is_module_in_level(const char *level, const char *name, string_list module_path,
                               const struct map *written)
{
    string_list directories = scheme_get_level_directories(module_path, level);
    if (map_get(written, path_join(level, name)) || modulefile_find(directories, name))
        return true;
    const struct alias *alias = alias_find(directories, name);
    return alias && alias->directory;
}

// Returns the levels that are on MODULEPATH once `closure` is loaded. Lmod searches the last one
// first.
static string_list list_active_levels(package_list closure)
{
    string_list levels = {};
    EACH (dependency, closure)
        if ((*dependency)->modulepath_extension)
            string_list_add_unique(&levels, (*dependency)->modulepath_extension);
    return levels;
}

[[nodiscard]] static bool check_new_module(const struct package *package, string_list module_path,
                                           const struct map *written, struct error *error)
{
    string_list levels = list_active_levels(load_get_closure(package_make_singleton_list(package)));
    package_list dependencies = load_get_known_closure(package_make_singleton_list(package));
    EACH (entry, dependencies) {
        const struct package *dependency = *entry;
        if (!dependency->hierarchy_level)
            continue;
        for (size_t i = levels.count; i-- > 0;) {
            if (str_equal(levels.items[i], dependency->hierarchy_level))
                break;
            if (!is_module_in_level(levels.items[i], dependency->load_name, module_path, written))
                continue;
            error_set(error, STATUS_DEPENDENCY,
                      "the module of %s needs %s from %s, but Lmod would load the %s in %s",
                      package->module, dependency->load_name, dependency->hierarchy_level,
                      dependency->load_name, levels.items[i]);
            return fail_with_hint(error, "depend on the build in %s, " SHADOWING_HINT,
                                  levels.items[i]);
        }
    }
    return true;
}

// Returns the modulefiles that Lmod selects for the package's name until its own is written.
static string_list find_shadowed_modulefiles(const struct package *package, string_list module_path)
{
    string_list levels = STRING_LIST(CORE_LEVEL), paths = {};
    string_list_add_all(&levels, list_active_levels(load_get_closure(
                                     package_make_singleton_list(package->parent))));
    EACH (level, levels) {
        const char *path =
            modulefile_find(scheme_get_level_directories(module_path, *level), package->load_name);
        if (path)
            PUSH(paths, path);
    }
    return paths;
}

// Returns the name under which records list the module in `modulefile`: NAME/VERSION, as in the
// path of its install directory.
static const char *get_recorded_name(const char *modulefile, const struct package *package)
{
    const char *root = modulefile_read_info(modulefile).root;
    if (root && str_equal(path_basename(path_dirname(root)), package->name))
        return path_join(package->name, path_basename(root));
    return module_get_visible_name(package->load_name);
}

// Fails if `package` would shadow the module `shadowed` for an installed dependent. The modules in
// `written` are skipped, because the plan replaces them.
[[nodiscard]] static bool check_installed_dependents(const struct package *package,
                                                     const char *shadowed,
                                                     const struct build_settings *settings,
                                                     const struct map *written, struct error *error)
{
    installation_list installations = inventory_read(&settings->store);
    struct map by_module = inventory_index_by_module(installations);
    const char *root = store_get_module_root(&settings->store);
    EACH (entry, installations) {
        const struct installation *installation = *entry;
        const char *modulefile = installation->paths.modulefile;
        if (path_is_within(modulefile, root) &&
            map_get(written, str_remove_suffix(modulefile + strlen(root) + 1, ".lua")))
            continue;
        struct map closure = inventory_get_closure(installation, &by_module);
        const char *parent = module_get_visible_name(package->parent->module);
        bool sees_level = map_get(&closure, parent) ||
                          installation == map_get(&by_module, parent) ||
                          path_is_within(modulefile, path_join(root, package->hierarchy_level));
        if (!sees_level || !map_get(&closure, shadowed))
            continue;
        error_set(error, STATUS_DEPENDENCY,
                  "%s would be the module %s in %s, and the installed %s would load it instead "
                  "of %s",
                  package->module, package->load_name, package->hierarchy_level,
                  installation->module, shadowed);
        return fail_with_hint(error, "rebuild %s on the new build in the same run, " SHADOWING_HINT,
                              installation->module);
    }
    return true;
}

bool shadowing_check_plan(const struct plan *plan, const struct build_settings *settings,
                          struct error *error)
{
    struct map written = {};
    EACH (package, plan->packages)
        if ((*package)->hierarchy_level && package_writes_module(*package))
            map_put(&written, path_join((*package)->hierarchy_level, (*package)->load_name),
                    *package);
    EACH (entry, written.entries) {
        const struct package *package = entry->value;
        struct arena_mark mark = arena_get_mark();
        if (!check_new_module(package, settings->module_path, &written, error))
            return false;
        string_list shadowed = {};
        if (package->parent && !package->modulefile)
            shadowed = find_shadowed_modulefiles(package, settings->module_path);
        EACH (modulefile, shadowed)
            if (!check_installed_dependents(package, get_recorded_name(*modulefile, package),
                                            settings, &written, error))
                return false;
        arena_release(mark);
    }
    return true;
}
