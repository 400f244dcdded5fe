// Determines the subtoolchains of a toolchain, which a recipe's dependencies may be built with.
#include "plan/catalog.h"

#include "base/directory.h"
#include "base/path.h"
#include "module/modulefile_parser.h"
#include "plan/search.h"
#include "recipe/constants.h"
#include "recipe/naming.h"
#include "recipe/template.h"

// Returns the name and version of each runtime dependency of `toolchain`, from its recipe or else
// from its modulefile.
static toolchain_list get_toolchain_components(struct catalog *catalog,
                                               struct toolchain_id toolchain)
{
    toolchain_list components = {};
    const struct recipe *recipe = catalog_find_recipe(catalog, toolchain.name, toolchain.version);
    if (recipe) {
        EACH (dependency, recipe->dependencies) {
            if (dependency->is_external || dependency->is_build_only)
                continue;
            const char *version = str_format("%s%s", dependency->version, dependency->suffix);
            PUSH(components, ((struct toolchain_id){dependency->name, version}));
            if (dependency->toolchain.name && !toolchain_is_system(dependency->toolchain))
                PUSH(components, dependency->toolchain);
        }
        return components;
    }
    const char *path = modulefile_find(catalog->request->module_path,
                                       catalog_get_toolchain_module(catalog, toolchain));
    module_dependency_list loads =
        path ? modulefile_read_info(path).dependencies : (module_dependency_list){};
    EACH (load, loads)
        PUSH(components,
             ((struct toolchain_id){path_dirname(load->module),
                                    path_basename(module_get_visible_name(load->module))}));
    return components;
}

static bool contains_name(const char *name, toolchain_list list)
{
    EACH (member, list)
        if (str_equal(member->name, name))
            return true;
    return false;
}

// Adds to `versions` the version of each of `names` that is a component of `toolchain`, directly or
// through another of `names`.
static void find_versions(struct catalog *catalog, struct toolchain_id toolchain, string_list names,
                          kv_list *versions)
{
    toolchain_list components = get_toolchain_components(catalog, toolchain);
    EACH (component, components)
        if (string_list_contains(names, component->name) &&
            !kv_list_get(*versions, component->name)) {
            kv_list_add(versions, component->name, component->version);
            find_versions(catalog, *component, names, versions);
        }
}

// Adds the subtoolchains that the toolchain definition of `recipe` lists.
static void add_defined_subtoolchains(struct catalog *catalog, const struct recipe *recipe,
                                      toolchain_list *subtoolchains)
{
    string_list names = recipe->toolchain_definition->subtoolchains;
    kv_list versions = {};
    if (names.count)
        find_versions(catalog, recipe->toolchain, names, &versions);
    EACH (name, names) {
        struct toolchain_id subtoolchain = {*name, kv_list_get(versions, *name)};
        // If it is not a component, like gfbf in foss, it has the same version as the toolchain.
        struct toolchain_id peer = {*name, recipe->toolchain.version};
        if (subtoolchain.version)
            PUSH(*subtoolchains, subtoolchain);
        else if (catalog_find_recipe_path(catalog, peer.name, peer.version) ||
                 modulefile_find(catalog->request->module_path,
                                 catalog_get_toolchain_module(catalog, peer)))
            PUSH(*subtoolchains, peer);
    }
}

// Returns true if `component`, one of `components`, is itself a toolchain. Without a definition its
// moduleclass decides, and without a recipe, whether another component is built with it.
static bool is_toolchain(struct catalog *catalog, struct toolchain_id component,
                         toolchain_list components)
{
    const struct recipe *recipe = catalog_find_recipe(catalog, component.name, component.version);
    if (definition_exists(catalog->request->site, &toolchain_kind, component.name))
        return true;
    if (recipe)
        return is_word_in(recipe_get_expanded(recipe, "moduleclass")->text, "compiler toolchain");
    const char *infix = format_full_version("", component, "");
    EACH (other, components)
        if (strstr(other->version, infix))
            return true;
    return false;
}

// Appends the toolchains among the components of `toolchain` to `found`, each after its own
// subtoolchains.
static void collect_nested_toolchains(struct catalog *catalog, struct toolchain_id toolchain,
                                      string_list *visited_names, toolchain_list *found)
{
    toolchain_list components = get_toolchain_components(catalog, toolchain);
    EACH (component, components) {
        if (string_list_contains(*visited_names, component->name) ||
            !is_toolchain(catalog, *component, components))
            continue;
        PUSH(*visited_names, component->name);
        collect_nested_toolchains(catalog, *component, visited_names, found);
        PUSH(*found, *component);
    }
}

// Returns true if `subset` is not empty and all of its members are in `superset`.
static bool is_subset(toolchain_list subset, toolchain_list superset)
{
    EACH (component, subset) {
        bool found = false;
        EACH (other, superset)
            found |= str_equal(component->name, other->name) &&
                     str_equal(component->version, other->version);
        if (!found)
            return false;
    }
    return subset.count > 0;
}

static string_list list_names_with_version(const struct catalog *catalog, const char *version)
{
    string_list names = {};
    const char *suffix = str_format("-%s.eb", version);
    EACH (directory, catalog->request->search_path) {
        string_list files = directory_glob(*directory, str_format("{,*/,?/*/}*%s", suffix));
        EACH (file, files)
            string_list_add_unique(&names, str_remove_suffix(path_basename(*file), suffix));
    }
    return names;
}

// Adds the toolchains of the same version whose components are a proper subset of those of
// `toolchain`.
static void add_peer_toolchains(struct catalog *catalog, struct toolchain_id toolchain,
                                toolchain_list *subtoolchains)
{
    toolchain_list components = get_toolchain_components(catalog, toolchain);
    string_list names = list_names_with_version(catalog, toolchain.version);
    EACH (name, names) {
        struct toolchain_id peer = {*name, toolchain.version};
        if (contains_name(*name, *subtoolchains) || contains_name(*name, components) ||
            search_get_name_length(str_format("%s-%s", *name, peer.version)) != strlen(*name))
            continue;
        const struct recipe *recipe = catalog_find_recipe(catalog, peer.name, peer.version);
        if (recipe && str_equal(recipe_get_expanded(recipe, "moduleclass")->text, "toolchain") &&
            is_subset(get_toolchain_components(catalog, peer), components) &&
            !is_subset(components, get_toolchain_components(catalog, peer)))
            PUSH(*subtoolchains, peer);
    }
}

static void add_unique_toolchain(toolchain_list *subtoolchains, struct toolchain_id subtoolchain)
{
    if (!contains_name(subtoolchain.name, *subtoolchains))
        PUSH(*subtoolchains, subtoolchain);
}

// Adds the subtoolchains that the recipe of `toolchain` implies. If `with_peers` is set, its peers
// are inserted after the leading subtoolchains that have the same version.
static void add_inferred_subtoolchains(struct catalog *catalog, struct toolchain_id toolchain,
                                       bool with_peers, toolchain_list *subtoolchains)
{
    toolchain_list found = {};
    string_list visited_names = STRING_LIST(toolchain.name);
    collect_nested_toolchains(catalog, toolchain, &visited_names, &found);
    size_t remaining_count = found.count;
    while (remaining_count &&
           str_equal(found.items[remaining_count - 1].version, toolchain.version))
        add_unique_toolchain(subtoolchains, found.items[--remaining_count]);
    if (with_peers)
        add_peer_toolchains(catalog, toolchain, subtoolchains);
    while (remaining_count)
        add_unique_toolchain(subtoolchains, found.items[--remaining_count]);
}

const toolchain_list *catalog_get_subtoolchains(struct catalog *catalog,
                                                const struct recipe *recipe)
{
    const char *key = format_module_name(recipe->toolchain.name, recipe->toolchain.version, false);
    toolchain_list *subtoolchains = map_get(&catalog->subtoolchains, key);
    if (subtoolchains)
        return subtoolchains;
    subtoolchains = NEW(toolchain_list);
    map_put(&catalog->subtoolchains, key, subtoolchains);
    PUSH(*subtoolchains, recipe->toolchain);
    const struct toolchain *definition = recipe->toolchain_definition;
    if (definition)
        add_defined_subtoolchains(catalog, recipe, subtoolchains);
    // Some versions of a toolchain use a different compiler than the definition lists.
    if (!definition || subtoolchains->count <= definition->subtoolchains.count)
        add_inferred_subtoolchains(catalog, recipe->toolchain, !definition, subtoolchains);
    if (catalog->request->fall_back_to_system && !toolchain_is_system(recipe->toolchain))
        PUSH(*subtoolchains, ((struct toolchain_id){SYSTEM_TOOLCHAIN, SYSTEM_TOOLCHAIN}));
    return subtoolchains;
}
