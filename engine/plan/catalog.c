#include "plan/catalog.h"

#include "base/path.h"
#include "module/alias.h"
#include "module/modulefile_parser.h"
#include "module/naming_scheme.h"
#include "plan/hierarchy.h"
#include "recipe/naming.h"
#include "recipe/option_overrides.h"
#include "recipe/recipe_loader.h"
#include "recipe/recipe_search.h"

[[nodiscard]] static bool load_cached_recipe(struct catalog *catalog, const char *path,
                                             bool is_requested, struct recipe **recipe,
                                             struct error *error)
{
    *recipe = map_get(&catalog->loaded_recipes, path);
    if (*recipe)
        return true;
    const struct plan_request *request = catalog->request;
    struct recipe *base;
    if (!recipe_load(request->site, path, request->search_path, &base, error) ||
        !option_overrides_apply(request->option_overrides, base, is_requested, recipe, error))
        return false;
    map_put(&catalog->loaded_recipes, path, *recipe);
    return true;
}

bool catalog_load_recipe(struct catalog *catalog, const char *path, struct recipe **recipe,
                         struct error *error)
{
    return load_cached_recipe(catalog, path, false, recipe, error);
}

bool catalog_load_requested(struct catalog *catalog, struct error *error)
{
    EACH (path, catalog->request->recipe_paths) {
        struct recipe *recipe;
        if (!load_cached_recipe(catalog, *path, true, &recipe, error))
            return false;
        const struct recipe *previous = map_get(&catalog->requested_recipes, recipe->module);
        if (previous && !str_equal(path_realpath(previous->path), path_realpath(recipe->path)))
            return fail(error, STATUS_BAD_RECIPE, "both %s and %s define the module %s",
                        previous->path, recipe->path, recipe->module);
        map_put(&catalog->requested_recipes, recipe->module, recipe);
    }
    return true;
}

const char *format_module_name(const char *name, const char *version, bool is_hidden)
{
    return str_format(is_hidden ? "%s/.%s" : "%s/%s", name, version);
}

// Returns the same path as recipe_find, without testing four paths in each search directory.
static const char *find_indexed_recipe(struct directory_index *index, const char *name,
                                       const char *version)
{
    const char *found = nullptr;
    // After a match, a later relative path takes precedence only in an earlier directory.
    size_t directory_limit = index->directories.count;
    string_list relative_paths = recipe_list_candidate_paths(name, version);
    EACH (relative_path, relative_paths) {
        directory_index_list matches = directory_index_lookup(index, *relative_path);
        for (size_t i = 0; i < matches.count && matches.items[i] < directory_limit; i++) {
            const char *directory = index->directories.items[matches.items[i]];
            const char *path = str_join_pair(directory, "/", *relative_path);
            if (is_file(path)) {
                found = path;
                directory_limit = matches.items[i];
            }
        }
    }
    return found;
}

const char *catalog_find_recipe_path(struct catalog *catalog, const char *name, const char *version)
{
    const char *module = format_module_name(name, version, false);
    const struct recipe *requested = map_get(&catalog->requested_recipes, module);
    const char *path = requested ? requested->path : map_get(&catalog->recipe_paths, module);
    if (!path) {
        catalog->recipe_index.directories = catalog->request->search_path;
        path = find_indexed_recipe(&catalog->recipe_index, name, version);
        map_put(&catalog->recipe_paths, module, path ? path : "");
    }
    return str_is_nonempty(path) ? path : nullptr;
}

const struct recipe *catalog_find_recipe(struct catalog *catalog, const char *name,
                                         const char *version)
{
    const char *path = catalog_find_recipe_path(catalog, name, version);
    struct recipe *recipe;
    struct error ignored_error; // the resolver reports it if the package is to be built
    if (!path || !catalog_load_recipe(catalog, path, &recipe, &ignored_error))
        return nullptr;
    return recipe;
}

bool catalog_is_toolchain_hidden(const struct catalog *catalog, struct toolchain_id toolchain)
{
    return string_list_contains(catalog->request->hidden_toolchains, toolchain.name);
}

const char *catalog_get_toolchain_module(const struct catalog *catalog,
                                         struct toolchain_id toolchain)
{
    return format_module_name(toolchain.name, toolchain.version,
                              catalog_is_toolchain_hidden(catalog, toolchain));
}

const char *dependency_format_full_version(const struct dependency *pinned)
{
    return format_full_version(pinned->version, pinned->toolchain, pinned->suffix);
}

string_list catalog_get_module_directories(const struct catalog *catalog,
                                           struct toolchain_id toolchain)
{
    if (!catalog->request->hierarchical || toolchain_is_system(toolchain))
        return catalog->request->module_path;
    const struct package *package =
        map_get(catalog->packages, catalog_get_toolchain_module(catalog, toolchain));
    const struct package *parent =
        package ? hierarchy_find_parent(catalog->request->site, package) : nullptr;
    if (!parent)
        return (string_list){};
    return scheme_get_level_directories(catalog->request->module_path,
                                        parent->modulepath_extension);
}

// Returns those of `directories` that may contain `module`. Only the request's module path is
// indexed, so any other list is returned unchanged.
static string_list filter_module_directories(struct catalog *catalog, string_list directories,
                                             const char *module)
{
    struct directory_index *index = &catalog->module_index;
    index->directories = catalog->request->module_path;
    if (!directories.items || directories.items != index->directories.items ||
        !strchr(module, '/') || *module == '/')
        return directories;
    string_list matches = {};
    directory_index_list match_indexes = directory_index_lookup(index, module);
    EACH (match_index, match_indexes)
        PUSH(matches, directories.items[*match_index]);
    return matches;
}

const char *catalog_find_modulefile(struct catalog *catalog, string_list directories,
                                    const char *module, const struct alias **alias)
{
    string_list matches = filter_module_directories(catalog, directories, module);
    const char *path = modulefile_find(matches, module);
    *alias = path ? nullptr : alias_find_among(directories, matches, module);
    return *alias ? (*alias)->file : path;
}

bool catalog_is_installed(struct catalog *catalog, const struct dependency *pinned)
{
    const char *module =
        format_module_name(pinned->name, dependency_format_full_version(pinned), pinned->is_hidden);
    string_list directories = catalog_get_module_directories(catalog, pinned->toolchain);
    if (catalog->request->hierarchical)
        module = hierarchy_get_load_name(module, pinned->toolchain);
    const struct alias *alias;
    return catalog_find_modulefile(catalog, directories, module, &alias) != nullptr;
}

// Sets the toolchain of `dependency` to the first of `toolchains` for which it is installed.
[[nodiscard]] static bool pin_to_module(struct catalog *catalog, const toolchain_list *toolchains,
                                        struct dependency *dependency)
{
    EACH (toolchain, *toolchains) {
        dependency->toolchain = *toolchain;
        if (catalog_is_installed(catalog, dependency))
            return true;
    }
    return false;
}

// Sets the toolchain of `dependency` to the first of `toolchains` for which it has a recipe, or to
// the last with --minimal-toolchains.
[[nodiscard]] static bool pin_to_recipe(struct catalog *catalog, const toolchain_list *toolchains,
                                        struct dependency *dependency)
{
    for (size_t i = 0; i < toolchains->count; i++) {
        dependency->toolchain =
            toolchains->items[catalog->request->minimal_toolchains ? toolchains->count - 1 - i : i];
        if (catalog_find_recipe_path(catalog, dependency->name,
                                     dependency_format_full_version(dependency)))
            return true;
    }
    return false;
}

struct dependency catalog_pin_toolchain(struct catalog *catalog, const struct recipe *dependent,
                                        struct dependency dependency)
{
    if (dependency.toolchain.name)
        return dependency;
    const toolchain_list *toolchains = catalog_get_subtoolchains(catalog, dependent);
    if (toolchains->count > 1) {
        bool prefers_modules = catalog->request->use_existing_modules;
        if (prefers_modules && pin_to_module(catalog, toolchains, &dependency))
            return dependency;
        if (pin_to_recipe(catalog, toolchains, &dependency))
            return dependency;
        if (!prefers_modules && pin_to_module(catalog, toolchains, &dependency))
            return dependency;
    }
    dependency.toolchain = dependent->toolchain;
    return dependency;
}
