// Decides whether a package is kept or built, and finds its recipe.
#include "base/path.h"
#include "module/alias.h"
#include "module/modulefile_parser.h"
#include "module/naming_scheme.h"
#include "plan/resolver.h"
#include "plan/search.h"

[[nodiscard]] static bool fail_missing_recipe(const struct resolver *resolver,
                                              const struct package *package, struct error *error)
{
    const char *filename = str_format("%s-%s.eb", package->name, package->base_version);
    error_set(error, STATUS_DEPENDENCY,
              "Missing dependency: %s is not installed, and there is no %s on the robot path\n"
              "  needed by: %s",
              package->module, filename,
              resolver_format_dependency_chain(resolver, nullptr, package->module));
    string_list similar = search_find_similar(resolver->request->search_path, filename);
    if (similar.count)
        return fail_with_hint(error, "these recipes exist: %s", string_list_join(similar, ", "));
    return fail_with_hint(error, "the robot path is %s; add a directory with --robot DIR",
                          string_list_join(resolver->request->search_path, ":"));
}

[[nodiscard]] static bool attach_recipe(struct resolver *resolver, struct package *package,
                                        struct error *error)
{
    if (!package->recipe_path)
        return fail_missing_recipe(resolver, package, error);
    if (!catalog_load_recipe(resolver->catalog, package->recipe_path, &package->recipe, error))
        return false;
    const char *expected = format_module_name(package->name, package->base_version, false);
    if (str_equal(package->recipe->module, expected))
        return true;
    error_set(error, STATUS_BAD_RECIPE, "the recipe defines %s, but its file name implies %s",
              package->recipe->module, expected);
    return fail_with_parameter_location(package->recipe, "version", nullptr, error);
}

// For a plan that is never executed, but that looks below installed packages. Loads the recipe of
// `package`, and returns true if the resolver is to follow that instead of the modulefile.
static bool simulate_build(struct resolver *resolver, struct package *package)
{
    if (!package->recipe_path)
        return false;
    bool is_installed = package->modulefile && !package->is_requested;
    if (is_installed && !resolver->is_listing &&
        !modulefile_read_info(package->modulefile).is_managed)
        return false;
    struct error ignored_error; // the real plan reports it if the recipe is needed
    if (!attach_recipe(resolver, package, &ignored_error))
        return false;
    return !resolver->is_listing || package->recipe->easybuild_compat || !package->modulefile;
}

[[nodiscard]] static bool choose_action(struct resolver *resolver, struct package *package,
                                        struct error *error)
{
    const struct plan_request *request = resolver->request;
    if (package->is_external)
        return true;
    if (request->ignore_installed || resolver->is_listing) {
        package->action = simulate_build(resolver, package) ? ACTION_BUILD : ACTION_KEEP;
        return true;
    }
    if (request->action == ACTION_CHECK && package->is_requested) {
        package->action = ACTION_CHECK;
        if (!package->modulefile)
            return fail(error, STATUS_MODULE, "%s is not installed, so it cannot be checked",
                        package->module);
        return true;
    }
    if (package->modulefile && !(package->is_requested && request->rebuild))
        return true;
    if (!package->is_requested &&
        (!request->with_dependencies || request->action == ACTION_CHECK)) {
        PUSH(resolver->missing, package);
        return true;
    }
    package->action = request->action;
    return attach_recipe(resolver, package, error);
}

bool resolver_find_recipe(struct resolver *resolver, struct package *package, struct error *error)
{
    if (package->is_external || !package->version)
        return true;
    // A modulefile refers to a variant by its full version, so the suffix may have to be removed.
    const char *variant_suffix;
    const char *plus = strchr(package->base_version, '+');
    if (plus) {
        const char *version =
            str_ndup(package->base_version, (size_t)(plus - package->base_version));
        if (!resolver_get_variant_suffix(resolver, package->name, version, &variant_suffix, error))
            return false;
        if (str_equal(variant_suffix, plus))
            package->base_version = version;
    }

    package->recipe_path =
        catalog_find_recipe_path(resolver->catalog, package->name, package->base_version);
    package->recipe = map_get(&resolver->catalog->requested_recipes,
                              format_module_name(package->name, package->base_version, false));
    if (!resolver_get_variant_suffix(resolver, package->name, package->base_version,
                                     &variant_suffix, error))
        return false;
    // An installed module may load the default build, while the overrides would produce a variant.
    if (*variant_suffix && !str_ends_with(package->version, variant_suffix)) {
        package->recipe_path = nullptr;
        package->recipe = nullptr;
    }
    if (package->recipe) {
        bool is_hidden = resolver_is_request_hidden(resolver, package->recipe);
        package->is_requested = str_equal(
            package->module, format_module_name(package->name, package->version, is_hidden));
    }
    return true;
}

// Toolchains with the same compiler and MPI share a hierarchy level, in which two builds of one
// version would have the same module name.
[[nodiscard]] static bool check_module_path_collision(struct resolver *resolver,
                                                      const struct package *package,
                                                      struct error *error)
{
    if (!package->parent || resolver->is_listing)
        return true;
    const char *path = package_get_module_relative_path(package);
    const struct package *planned = map_get(&resolver->packages_by_module_path, path);
    const char *other_version = planned ? planned->version : nullptr;
    if (package->modulefile) {
        struct modulefile_info info = modulefile_read_info(package->modulefile);
        other_version = info.is_managed && info.root ? path_basename(info.root) : nullptr;
    }
    map_put(&resolver->packages_by_module_path, path, package);
    if (!other_version || str_equal(other_version, package->version))
        return true;
    error_set(error, STATUS_DEPENDENCY, "%s/%s and %s would both be the module %s", package->name,
              other_version, package->module, path);
    return fail_with_hint(error, "set a versionsuffix in one recipe, or use a flat naming scheme");
}

bool resolver_choose_action(struct resolver *resolver, struct package *package, struct error *error)
{
    string_list directories =
        scheme_get_level_directories(resolver->request->module_path, package->hierarchy_level);
    package->modulefile = catalog_find_modulefile(resolver->catalog, directories,
                                                  package->load_name, &package->alias);
    if (!choose_action(resolver, package, error))
        return false;
    package->is_alias = package_writes_module(package) ? recipe_is_alias(package->recipe)
                                                       : package->alias != nullptr;
    return check_module_path_collision(resolver, package, error);
}
