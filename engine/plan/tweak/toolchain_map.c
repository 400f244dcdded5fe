#include "plan/tweak/toolchain_map.h"

#include "recipe/template.h"
// Bit flags for what a toolchain provides in addition to a compiler.
enum capability {
    CAPABILITY_MPI = 1,
    CAPABILITY_LIBRARIES = 2,
    CAPABILITY_UNKNOWN = 4, // a recipe is missing, or a component is an external module
};

struct subtoolchain {
    struct toolchain_id id;
    unsigned capabilities;
};
typedef LIST(struct subtoolchain) subtoolchain_list;

static const char *get_module_class(const struct recipe *recipe)
{
    return recipe ? recipe_get_expanded(recipe, "moduleclass")->text : "";
}

// Returns the capabilities of the recipe `toolchain`, which is nullptr if it is missing. `visited`
// contains the modules that were already examined.
static unsigned compute_capabilities(struct catalog *catalog, const struct recipe *toolchain,
                                     string_list *visited)
{
    if (!toolchain)
        return CAPABILITY_UNKNOWN;
    if (str_equal(get_module_class(toolchain), "compiler") ||
        string_list_contains(*visited, toolchain->module))
        return 0;
    PUSH(*visited, toolchain->module);
    unsigned capabilities = 0;
    EACH (dependency, toolchain->dependencies) {
        if (dependency->is_build_only)
            continue;
        struct dependency pinned = catalog_pin_toolchain(catalog, toolchain, *dependency);
        const struct recipe *component = nullptr;
        if (!pinned.is_external)
            component =
                catalog_find_recipe(catalog, pinned.name, dependency_format_full_version(&pinned));
        const char *module_class = get_module_class(component);
        if (!component || str_equal(module_class, "toolchain"))
            capabilities |= compute_capabilities(catalog, component, visited);
        else if (str_equal(module_class, "mpi"))
            capabilities |= CAPABILITY_MPI;
        else if (is_word_in(module_class, "lib numlib math"))
            capabilities |= CAPABILITY_LIBRARIES;
    }
    return capabilities;
}

// Appends `toolchain` and its subtoolchains to `subtoolchains`, from highest to lowest.
[[nodiscard]] static bool list_subtoolchains(struct catalog *catalog, struct toolchain_id toolchain,
                                             subtoolchain_list *subtoolchains, struct error *error)
{
    struct site_config *site = catalog->request->site;
    struct recipe dependent = {.site = site, .toolchain = toolchain};
    if (definition_exists(site, &toolchain_kind, toolchain.name) &&
        !toolchain_find(site, toolchain.name, &dependent.toolchain_definition, error))
        return false;
    const toolchain_list *ids = catalog_get_subtoolchains(catalog, &dependent);
    EACH (id, *ids) {
        const struct recipe *recipe = catalog_find_recipe(catalog, id->name, id->version);
        struct subtoolchain subtoolchain = {.id = *id};
        if (!toolchain_is_system(*id))
            subtoolchain.capabilities = compute_capabilities(catalog, recipe, &(string_list){});
        PUSH(*subtoolchains, subtoolchain);
    }
    return true;
}

// Returns the member of `targets` that replaces `source`, or nullptr if none has its capabilities.
static const struct subtoolchain *find_target(const struct subtoolchain *source,
                                              subtoolchain_list targets)
{
    EACH (target, targets)
        if (str_equal(target->id.name, source->id.name))
            return target;
    const struct subtoolchain *match = nullptr;
    EACH (target, targets) {
        bool is_sufficient = !(target->capabilities & CAPABILITY_UNKNOWN) &&
                             !(source->capabilities & ~target->capabilities);
        // The search stops at a plain compiler, such as GCC, since only its core is below it.
        if (is_sufficient && (!match || match->capabilities))
            match = target;
    }
    if (match || !targets.count)
        return match;
    // If the capabilities of either side are unknown, the highest target is the best guess.
    const struct subtoolchain *highest = &targets.items[0];
    return (source->capabilities | highest->capabilities) & CAPABILITY_UNKNOWN ? highest : nullptr;
}

// Adds the transitive runtime dependencies of `recipe`, which may be nullptr, to `components`.
static void add_components(struct catalog *catalog, const struct recipe *recipe,
                           struct map *components)
{
    if (!recipe)
        return;
    EACH (dependency, recipe->dependencies) {
        if (dependency->is_build_only || dependency->is_external ||
            map_get(components, dependency->name))
            continue;
        struct dependency *pinned = NEW(struct dependency);
        *pinned = catalog_pin_toolchain(catalog, recipe, *dependency);
        map_put(components, pinned->name, pinned);
        const char *version = dependency_format_full_version(pinned);
        add_components(catalog, catalog_find_recipe(catalog, pinned->name, version), components);
    }
}

bool toolchain_map_create(struct catalog *catalog, struct toolchain_id source,
                          struct toolchain_id target, struct toolchain_map *map,
                          struct error *error)
{
    subtoolchain_list sources = {}, targets = {};
    *map = (struct toolchain_map){};
    if (!list_subtoolchains(catalog, source, &sources, error) ||
        !list_subtoolchains(catalog, target, &targets, error))
        return false;
    EACH (subtoolchain, sources) {
        const struct subtoolchain *match = find_target(subtoolchain, targets);
        if (!match) {
            struct subtoolchain mpi_only = {.capabilities =
                                                subtoolchain->capabilities & CAPABILITY_MPI};
            error_set(error, STATUS_GENERAL, "%s/%s cannot replace %s/%s: %s does not provide %s",
                      target.name, target.version, subtoolchain->id.name, subtoolchain->id.version,
                      target.name, find_target(&mpi_only, targets) ? "numerical libraries" : "MPI");
            return fail_with_hint(error, "to use %s anyway, add --disable-map-toolchains",
                                  target.name);
        }
        PUSH(map->sources, subtoolchain->id);
        PUSH(map->targets, match->id);
    }
    add_components(catalog, catalog_find_recipe(catalog, source.name, source.version),
                   &map->source_components);
    add_components(catalog, catalog_find_recipe(catalog, target.name, target.version),
                   &map->target_components);
    return true;
}

const struct toolchain_id *toolchain_map_get_target(const struct toolchain_map *map,
                                                    struct toolchain_id toolchain)
{
    for (size_t i = 0; i < map->sources.count; i++) {
        const struct toolchain_id *source = &map->sources.items[i],
                                  *target = &map->targets.items[i];
        if (!str_equal(source->name, toolchain.name) ||
            !(str_equal(source->version, toolchain.version) || toolchain_is_system(toolchain)))
            continue;
        bool is_unchanged =
            str_equal(target->name, source->name) && str_equal(target->version, source->version);
        return is_unchanged ? nullptr : target;
    }
    return nullptr;
}

const char *toolchain_map_get_version(const struct toolchain_map *map,
                                      const struct dependency *dependency)
{
    const struct dependency *source = map_get(&map->source_components, dependency->name);
    const struct dependency *target = map_get(&map->target_components, dependency->name);
    if (!source || !target || !str_equal(source->version, dependency->version) ||
        !str_equal(source->suffix, target->suffix))
        return nullptr;
    bool changes_toolchain =
        !dependency->toolchain.name || toolchain_map_get_target(map, dependency->toolchain);
    return changes_toolchain ? target->version : nullptr;
}
