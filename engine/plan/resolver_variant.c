// Computes variant suffixes. A package with overridden options is a different build, and so is each
// of its dependents, so they all need distinct module names.
#include "plan/resolver.h"
#include "recipe/option_overrides.h"
#include "recipe/recipe_loader.h"

struct variant {
    string_list own_labels; // one for each overridden option of the package
    // The labels of its dependencies, each prefixed with the package name, as in OpenMPI.debug.
    string_list inherited_labels;
};

[[nodiscard]] static bool find_variant(struct resolver *resolver, const char *name,
                                       const char *version, int depth,
                                       const struct variant **result, struct error *error);

[[nodiscard]] static bool inherit_labels(struct resolver *resolver, struct variant *variant,
                                         const char *name, const char *version, int depth,
                                         struct error *error)
{
    const struct variant *dependency;
    if (!find_variant(resolver, name, version, depth + 1, &dependency, error))
        return false;
    EACH (label, dependency->own_labels)
        string_list_add_unique(&variant->inherited_labels, str_format("%s.%s", name, *label));
    EACH (label, dependency->inherited_labels)
        string_list_add_unique(&variant->inherited_labels, *label);
    return true;
}

// Stores the variant of the package `name` in `result`. The search also descends below installed
// packages, whose recipes may be missing or invalid. Those errors and dependency cycles are ignored
// here, since the resolver reports them if they affect the plan.
[[nodiscard]] static bool find_variant(struct resolver *resolver, const char *name,
                                       const char *version, int depth,
                                       const struct variant **result, struct error *error)
{
    const char *module = format_module_name(name, version, false);
    *result = map_get(&resolver->variants, module);
    if (*result)
        return true;
    struct variant *variant = NEW(struct variant);
    map_put(&resolver->variants, module, variant);
    *result = variant;

    const char *path = catalog_find_recipe_path(resolver->catalog, name, version);
    struct recipe *recipe;
    if (!path || depth > MAX_DEPENDENCY_DEPTH)
        return true;
    if (!catalog_load_recipe(resolver->catalog, path, &recipe, error)) {
        // If the recipe is valid without the option overrides, an override caused the error.
        struct recipe *base;
        struct error ignored_error;
        return !recipe_load(resolver->request->site, path, resolver->request->search_path, &base,
                            &ignored_error);
    }
    variant->own_labels = variant_get_labels(recipe->options);
    if (!toolchain_is_system(recipe->toolchain) &&
        !inherit_labels(resolver, variant, recipe->toolchain.name, recipe->toolchain.version, depth,
                        error))
        return false;
    EACH (dependency, recipe->dependencies) {
        if (dependency->is_external || resolver_is_filtered(resolver, recipe, dependency))
            continue;
        struct dependency_edge edge;
        struct conflict_clause conflict;
        if (!resolver_pin_dependency(resolver, recipe, dependency, nullptr, &edge, &conflict,
                                     error) ||
            conflict.reasons.count)
            continue;
        if (!inherit_labels(resolver, variant, dependency->name,
                            dependency_format_full_version(&edge.dependency), depth, error))
            return false;
    }

    string_list_sort(&variant->inherited_labels);
    return true;
}

bool resolver_get_variant_suffix(struct resolver *resolver, const char *name,
                                 const char *base_version, const char **suffix, struct error *error)
{
    const struct variant *variant;
    *suffix = "";
    if (!resolver->request->option_overrides.count)
        return true;
    if (!find_variant(resolver, name, base_version, 0, &variant, error))
        return false;
    string_list labels = {};
    string_list_add_all(&labels, variant->own_labels);
    string_list_add_all(&labels, variant->inherited_labels);
    *suffix = variant_format_suffix(labels);
    return true;
}
