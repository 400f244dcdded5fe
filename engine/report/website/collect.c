// Loads each recipe once, and keeps only the data that the website shows.
#include "report/website/model.h"

#include "plan/candidates.h"
#include "recipe/recipe_loader.h"
#include "recipe/template.h"
#include "recipe/validate_build.h"
#include "recipe/version_compare.h"

#include <stdlib.h>
#include <strings.h>

static struct toolchain_id copy_toolchain_id(struct toolchain_id id)
{
    return id.name ? (struct toolchain_id){str_dup(id.name), str_dup(id.version)} : id;
}

static const char *copy_optional_string(const char *text)
{
    return text ? str_dup(text) : nullptr;
}

// Fills `module` with copies in the persistent arena, so that the caller can release `recipe`.
static void copy_recipe_data(struct website_module *module, struct recipe *recipe)
{
    const char *license_html = website_render_license(recipe);
    const char *details_html = website_render_details(recipe);
    const char *description = recipe_get_expanded(recipe, "description")->text;
    const char *module_class = recipe_get_expanded(recipe, "moduleclass")->text;
    const char *load_name = format_module_name(recipe->name, recipe->full_version,
                                               value_is_true(recipe_get_value(recipe, "hidden")));
    string_list homepages = value_to_strings(recipe_get_expanded(recipe, "homepage"));

    struct error validation_error;
    bool is_valid = recipe_validate(recipe, &validation_error);

    struct arena *previous_arena = arena_select(arena_get_persistent());
    *module = (struct website_module){
        .name = str_dup(recipe->name),
        .version = str_dup(recipe->full_version),
        .is_listed = true,
        .path = str_dup(recipe->path),
        .base_version = str_dup(recipe->version),
        .load_name = str_dup(load_name),
        .toolchain = copy_toolchain_id(recipe->toolchain),
        .toolchain_definition = recipe->toolchain_definition,
        .description = str_trim(description ? description : ""),
        .homepage = str_dup(homepages.count ? homepages.items[0] : ""),
        .module_class = str_dup(module_class ? module_class : ""),
        .license_html = str_dup(license_html),
        .details_html = str_dup(details_html),
        .unbuildable_reason = is_valid ? nullptr : str_dup(validation_error.message),
    };
    RESERVE(module->dependencies, recipe->dependencies.count);
    EACH (original, recipe->dependencies) {
        struct dependency copy = *original;
        copy.name = copy_optional_string(copy.name);
        copy.version = copy_optional_string(copy.version);
        copy.suffix = copy_optional_string(copy.suffix);
        copy.toolchain = copy_toolchain_id(copy.toolchain);
        PUSH(module->dependencies, copy);
    }
    arena_restore(previous_arena);
}

[[nodiscard]] static bool load_module(struct site_config *site, const char *path,
                                      string_list search_path, struct website_module *module,
                                      struct error *error)
{
    struct arena_mark mark = arena_get_mark();
    struct recipe *recipe;
    bool is_loaded = recipe_load(site, path, search_path, &recipe, error);
    // A recipe can still be listed if its only error is a template that has no value on this host.
    if (!is_loaded && !(recipe && recipe->has_unresolved_templates))
        return false;
    copy_recipe_data(module, recipe);
    arena_release(mark);
    return true;
}

static struct website_module *get_or_create_module(struct map *modules, const char *name,
                                                   const char *version)
{
    struct website_module *module = map_get_or_create(
        modules, version ? format_module_name(name, version, false) : name, sizeof *module);
    module->name = name;
    module->version = version;
    return module;
}

// Returns `dependency` with its toolchain, and with the newest version that a range allows.
static struct dependency resolve_dependency(struct catalog *catalog, const struct recipe *dependent,
                                            struct dependency dependency)
{
    if (version_is_range(dependency.version)) {
        const char *newest = candidates_find_newest_in_range(catalog, dependent, &dependency);
        if (newest)
            dependency.version = newest;
    }
    return catalog_pin_toolchain(catalog, dependent, dependency);
}

// Sets the two dependency lists of `module`, and adds any unlisted dependency to `modules`.
static void link_dependencies(struct catalog *catalog, struct map *modules,
                              struct website_module *module)
{
    struct recipe dependent = {.site = catalog->request->site,
                               .toolchain = module->toolchain,
                               .toolchain_definition = module->toolchain_definition};
    if (!toolchain_is_system(module->toolchain))
        PUSH(module->runtime_dependencies,
             get_or_create_module(modules, module->toolchain.name, module->toolchain.version));
    EACH (dependency, module->dependencies) {
        struct dependency resolved = *dependency;
        const char *version = nullptr;
        if (!dependency->is_external) {
            resolved = resolve_dependency(catalog, &dependent, *dependency);
            version = dependency_format_full_version(&resolved);
        }
        struct website_module *target = get_or_create_module(modules, resolved.name, version);
        if (resolved.is_build_only)
            PUSH(module->build_dependencies, target);
        else
            PUSH(module->runtime_dependencies, target);
    }
}

static int compare_newest_first(const void *left, const void *right)
{
    const struct website_module *a = *(struct website_module *const *)left,
                                *b = *(struct website_module *const *)right;
    int order = version_compare(b->base_version, a->base_version);
    return order ? order : version_compare(b->version, a->version);
}

static int compare_package_names(const void *left, const void *right)
{
    const char *a = (*(struct website_package *const *)left)->name,
               *b = (*(struct website_package *const *)right)->name;
    int order = strcasecmp(a, b);
    return order ? order : strcmp(a, b);
}

website_package_list website_collect_packages(const struct plan_request *request,
                                              error_list *errors)
{
    struct map modules = {}, packages_by_name = {};
    EACH (path, request->recipe_paths) {
        struct website_module *module = NEW(struct website_module);
        struct error error;
        if (!load_module(request->site, *path, request->search_path, module, &error)) {
            PUSH(*errors, error);
            continue;
        }
        const char *module_name = format_module_name(module->name, module->version, false);
        if (map_get(&modules, module_name))
            continue;
        map_put(&modules, module_name, module);
        struct website_package *package =
            map_get_or_create(&packages_by_name, module->name, sizeof *package);
        package->name = module->name;
        PUSH(package->modules, module);
    }

    struct catalog catalog = {.request = request, .packages = &(struct map){}};
    website_package_list packages = {};
    EACH (entry, packages_by_name.entries) {
        struct website_package *package = entry->value;
        qsort(package->modules.items, package->modules.count, sizeof *package->modules.items,
              compare_newest_first);
        EACH (module, package->modules)
            link_dependencies(&catalog, &modules, *module);
        PUSH(packages, package);
    }
    if (packages.count)
        qsort(packages.items, packages.count, sizeof *packages.items, compare_package_names);
    return packages;
}

size_t website_count_recipes(website_package_list packages)
{
    size_t count = 0;
    EACH (package, packages)
        count += (*package)->modules.count;
    return count;
}
