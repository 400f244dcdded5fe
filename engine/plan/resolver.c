#include "plan/resolver.h"

#include "base/path.h"
#include "module/alias.h"
#include "module/modulefile_parser.h"
#include "module/naming_scheme.h"
#include "plan/hierarchy.h"
#include "recipe/compiler_flags.h"
#include "recipe/constants.h"
#include "recipe/naming.h"
#include "recipe/template.h"

constexpr size_t MAX_PLAN_PACKAGES = 50000;

// The index of a package until all of its dependencies are in the plan.
constexpr size_t INDEX_UNASSIGNED = SIZE_MAX;

// A package as a dependent refers to it. These are allocated from the arena instead of the stack,
// because the recursion can be MAX_DEPENDENCY_DEPTH packages deep.
struct package_spec {
    const char *name, *version, *base_version, *module, *load_name;
    struct toolchain_id toolchain; // unset if the reference comes from a modulefile
    const struct package *parent;  // set only if the reference comes from a modulefile
    bool is_external;
};

[[nodiscard]] static bool visit_package(struct resolver *resolver, const struct package_spec *spec,
                                        const struct package **result, struct error *error);

const char *resolver_format_dependency_chain(const struct resolver *resolver,
                                             const struct package *first, const char *last_module)
{
    string_list modules = {};
    EACH (package, resolver->dependency_stack)
        if (modules.count || !first || *package == first)
            PUSH(modules, (*package)->module);
    PUSH(modules, last_module);
    return string_list_join(modules, " -> ");
}

[[nodiscard]] static bool visit_by_name(struct resolver *resolver, const char *name,
                                        const char *base_version, struct toolchain_id toolchain,
                                        bool is_hidden, const struct package **package,
                                        struct error *error)
{
    const char *variant_suffix;
    if (!resolver_get_variant_suffix(resolver, name, base_version, &variant_suffix, error))
        return false;
    const char *version =
        *variant_suffix ? str_format("%s%s", base_version, variant_suffix) : base_version;
    struct package_spec *spec = NEW(struct package_spec);
    spec->name = name;
    spec->version = version;
    spec->base_version = base_version;
    spec->module = spec->load_name = format_module_name(name, version, is_hidden);
    spec->toolchain = toolchain;
    return visit_package(resolver, spec, package, error);
}

[[nodiscard]] static bool visit_toolchain(struct resolver *resolver, struct toolchain_id toolchain,
                                          const struct package **package, struct error *error)
{
    return visit_by_name(resolver, toolchain.name, toolchain.version,
                         (struct toolchain_id){SYSTEM_TOOLCHAIN, SYSTEM_TOOLCHAIN},
                         catalog_is_toolchain_hidden(resolver->catalog, toolchain), package, error);
}

static struct package_spec *parse_module_spec(const char *module, bool is_external)
{
    const char *slash = strchr(module, '/');
    struct package_spec *spec = NEW(struct package_spec);
    spec->name = str_ndup(module, strcspn(module, "/"));
    if (slash) // the version of a hidden module follows a dot
        spec->version = spec->base_version = slash + (slash[1] == '.' ? 2 : 1);
    spec->module = spec->load_name = module;
    spec->is_external = is_external;
    return spec;
}

bool resolver_is_request_hidden(const struct resolver *resolver, const struct recipe *recipe)
{
    return resolver->request->hide_requested || value_is_true(recipe_get_value(recipe, "hidden"));
}

static void link_dependency(struct package *package, const struct package *dependency,
                            bool is_build_only)
{
    PUSH(*(is_build_only ? &package->build_dependencies : &package->runtime_dependencies),
         dependency);
    if (!is_build_only)
        hierarchy_add_extending_modules(package, dependency->extending_modules);
}

[[nodiscard]] static bool follow_dependency(struct resolver *resolver, struct package *package,
                                            const struct dependency *dependency,
                                            struct error *error)
{
    const struct package *resolved;
    if (dependency->is_external) {
        if (!visit_package(resolver, parse_module_spec(dependency->name, true), &resolved, error))
            return false;
    } else {
        struct dependency_edge *edge;
        if (!resolver_add_edge(resolver, package, dependency, &edge, error))
            return false;
        if (!edge)
            return true;
        const struct dependency *pinned = &edge->dependency;
        if (!visit_by_name(resolver, dependency->name, dependency_format_full_version(pinned),
                           pinned->toolchain, pinned->is_hidden, &edge->package, error))
            return false;
        resolved = edge->package;
    }
    link_dependency(package, resolved, dependency->is_build_only);
    if (dependency->is_build_only)
        PUSH(package->build_pass_numbers, dependency->pass_number);
    return true;
}

// Adds the external module that selects the CPU target, if the toolchain uses one for optarch.
[[nodiscard, gnu::noinline]] static bool
follow_target_module(struct resolver *resolver, struct package *package, struct error *error)
{
    const struct recipe *recipe = package->recipe;
    struct dependency target = {
        .name = toolchain_get_target_module(recipe->site, recipe->toolchain_definition,
                                            recipe_get_expanded(recipe, "toolchainopts")),
        .is_build_only = true,
        .is_external = true};
    if (!target.name)
        return true;
    return module_name_check(target.name, "module that optarch specifies", error) &&
           follow_dependency(resolver, package, &target, error);
}

// Visits the toolchain and the dependencies that the recipe of `package` declares.
[[nodiscard]] static bool follow_recipe(struct resolver *resolver, struct package *package,
                                        struct error *error)
{
    const struct recipe *recipe = package->recipe;
    const struct package *toolchain;
    package->family = recipe_get_expanded(recipe, "module_family")->text;
    package->unloads = value_to_strings(recipe_get_expanded(recipe, "unload_modules"));

    if (!toolchain_is_system(recipe->toolchain)) {
        if (!visit_toolchain(resolver, recipe->toolchain, &toolchain, error))
            return false;
        link_dependency(package, toolchain, false);
    }
    if (package->action == ACTION_BUILD && recipe->toolchain_definition &&
        !follow_target_module(resolver, package, error))
        return false;
    EACH (dependency, recipe->dependencies)
        if ((!dependency->is_build_only || package->action == ACTION_BUILD) &&
            !follow_dependency(resolver, package, dependency, error))
            return false;
    if (package->hierarchy_level && !package->is_alias)
        package->modulepath_extension =
            hierarchy_get_modulepath_extension(resolver->request->site, package);
    if (!package->is_alias || resolver->is_listing || resolver->conflicts.count)
        return true;
    return resolver_check_alias(package, error);
}

// Returns true if a modulefile or an alias exists for `spec`, which the modulefile of `dependent`
// loads. In a hierarchy, the module is in a level that is on MODULEPATH by then. This sets the
// parent of `spec`, and its full version from the name of its installation directory.
static bool locate_dependency(const struct resolver *resolver, const struct package *dependent,
                              struct package_spec *spec)
{
    string_list module_path = resolver->request->module_path;
    for (size_t i = dependent->extending_modules.count; i-- > 0;) {
        const struct package *parent = dependent->extending_modules.items[i];
        string_list directories =
            scheme_get_level_directories(module_path, parent->modulepath_extension);
        const char *path = modulefile_find(directories, spec->load_name);
        const char *root = path ? modulefile_read_info(path).root : nullptr;
        if (root && str_equal(path_basename(path_dirname(root)), spec->name)) {
            bool is_hidden = strstr(spec->load_name, "/.") != nullptr;
            spec->version = spec->base_version = path_basename(root);
            spec->module = format_module_name(spec->name, spec->version, is_hidden);
        }
        if (path || alias_find(directories, spec->load_name)) {
            spec->parent = parent;
            return true;
        }
    }
    return modulefile_find(module_path, spec->load_name) ||
           alias_find(module_path, spec->load_name);
}

// An installed package depends on what its modulefile loads, even if its recipe has changed. The
// function is not inlined, so that its variables do not enlarge each frame of a long recipe chain.
[[nodiscard, gnu::noinline]] static bool
follow_modulefile(struct resolver *resolver, struct package *package, struct error *error)
{
    struct modulefile_info info = modulefile_read_info(package->modulefile);
    if (package->alias) { // the file that defines an alias may contain unrelated statements
        info = (struct modulefile_info){.is_managed = info.is_managed};
        PUSH(info.dependencies,
             ((struct module_dependency){.module = package->alias->target, .is_certain = true}));
    }
    package->is_third_party = !info.is_managed;
    package->family = info.family;
    package->unloads = info.unloads;
    package->modulepath_extension = package->hierarchy_level ? info.modulepath_extension : nullptr;
    if (package->parent)
        link_dependency(package, package->parent, false);
    EACH (load, info.dependencies) {
        struct package_spec *spec =
            parse_module_spec(load->module, load->is_external || package->is_external);
        if ((!load->is_certain || package->hierarchy_level) && !spec->is_external) {
            bool is_found = locate_dependency(resolver, package, spec);
            spec->is_external = !is_found && !load->is_certain;
        }
        const struct package *visited = map_get(&resolver->packages, spec->module);
        if (visited && visited->index == INDEX_UNASSIGNED && visited->action == ACTION_KEEP)
            continue; // installed modules may load each other
        if (spec->version)
            range_solver_add_constraint(resolver->solver, spec->name, spec->version);
        const struct package *dependency;
        if (!visit_package(resolver, spec, &dependency, error))
            return false;
        link_dependency(package, dependency, false);
        package->alias_target = package->alias ? dependency : nullptr;
    }
    return true;
}

// A dependency may declare the system toolchain and include the real one in its version. Only its
// recipe then tells which toolchain it has.
[[gnu::noinline]] static struct toolchain_id get_actual_toolchain(struct resolver *resolver,
                                                                  const struct package *package,
                                                                  struct toolchain_id declared)
{
    if (!declared.name || !toolchain_is_system(declared) || !package->recipe_path ||
        !strchr(package->base_version, '-'))
        return declared;
    struct recipe *recipe;
    struct error ignored_error; // reported later if the package is to be built
    if (!catalog_load_recipe(resolver->catalog, package->recipe_path, &recipe, &ignored_error))
        return declared;
    return recipe->toolchain;
}

[[nodiscard]] static bool assign_hierarchy_level(struct resolver *resolver, struct package *package,
                                                 struct toolchain_id toolchain_id,
                                                 struct error *error)
{
    if (!resolver->request->hierarchical || package->is_external || package->hierarchy_level)
        return true;
    package->hierarchy_level = CORE_LEVEL;
    toolchain_id = get_actual_toolchain(resolver, package, toolchain_id);
    if (!toolchain_id.name || toolchain_is_system(toolchain_id))
        return true;
    const struct package *toolchain;
    PUSH(resolver->dependency_stack, package);
    if (!visit_toolchain(resolver, toolchain_id, &toolchain, error))
        return false;
    resolver->dependency_stack.count--;
    package->load_name = hierarchy_get_load_name(package->module, toolchain_id);
    package->parent = hierarchy_find_parent(resolver->request->site, toolchain);
    package->hierarchy_level = package->parent ? package->parent->modulepath_extension
                                               : path_join("Compiler", toolchain->module);
    if (package->parent || resolver->missing.count || resolver->request->ignore_installed ||
        resolver->is_listing)
        return true;
    error_set(error, STATUS_DEPENDENCY,
              "%s has no level in the module hierarchy: its toolchain %s loads no compiler or MPI "
              "that extends MODULEPATH",
              package->module, toolchain->module);
    return fail_with_hint(error, "the compiler and MPI in the toolchain definition must have the "
                                 "moduleclass 'compiler' or 'mpi'");
}

[[nodiscard]] static bool check_limits(const struct resolver *resolver, const char *module,
                                       struct error *error)
{
    if (resolver->dependency_stack.count >= MAX_DEPENDENCY_DEPTH)
        return fail(error, STATUS_DEPENDENCY,
                    "the chain of dependencies to %s is longer than the limit of %d", module,
                    MAX_DEPENDENCY_DEPTH);
    if (resolver->packages.entries.count >= MAX_PLAN_PACKAGES)
        return fail(error, STATUS_DEPENDENCY, "the plan has more than the limit of %zu packages",
                    MAX_PLAN_PACKAGES);
    return true;
}

// A site's toolchain may have loaded `package` first, without marking it as external.
static void update_external_flag(struct package *package, const struct package_spec *spec)
{
    if (spec->is_external && package->action == ACTION_KEEP && !package->is_requested &&
        package->first_dependent && package->first_dependent->is_third_party)
        package->is_external = true;
}

// Returns true if the visited `package` can serve `spec`. A recipe's reference to a regular
// dependency is never external, whichever other packages load the same module.
static bool can_reuse_package(const struct package *package, const struct package_spec *spec)
{
    if (spec->is_external || !package->is_external)
        return true;
    bool is_from_recipe = spec->toolchain.name != nullptr;
    return package->modulefile && !is_from_recipe;
}

static struct package *create_package(struct resolver *resolver, const struct package_spec *spec)
{
    struct package *package = NEW(struct package);
    package->name = spec->name;
    package->version = spec->version;
    package->base_version = spec->base_version;
    package->module = spec->module;
    package->load_name = spec->load_name;
    package->is_external = spec->is_external;
    package->parent = spec->parent;
    package->hierarchy_level = spec->parent ? spec->parent->modulepath_extension : nullptr;
    package->index = INDEX_UNASSIGNED;
    const package_list *stack = &resolver->dependency_stack;
    package->first_dependent = stack->count ? stack->items[stack->count - 1] : nullptr;
    map_put(&resolver->packages, spec->module, package);
    return package;
}

// Stores the package for `spec` in `result`. A new package is added to the plan after all of its
// dependencies.
[[nodiscard]] static bool visit_package(struct resolver *resolver, const struct package_spec *spec,
                                        const struct package **result, struct error *error)
{
    struct package *package = map_get(&resolver->packages, spec->module);
    *result = package;
    if (package) {
        if (package->index == INDEX_UNASSIGNED)
            return fail(error, STATUS_DEPENDENCY, "dependency cycle: %s",
                        resolver_format_dependency_chain(resolver, package, spec->module));
        update_external_flag(package, spec);
        if (can_reuse_package(package, spec))
            return true;
    }
    if (!check_limits(resolver, spec->module, error))
        return false;

    package = create_package(resolver, spec);
    *result = package;
    if (!resolver_find_recipe(resolver, package, error) ||
        !assign_hierarchy_level(resolver, package, spec->toolchain, error) ||
        !resolver_choose_action(resolver, package, error))
        return false;

    PUSH(resolver->dependency_stack, package);
    if (package_writes_module(package)) {
        if (!follow_recipe(resolver, package, error))
            return false;
    } else if (package->modulefile && !follow_modulefile(resolver, package, error)) {
        return false;
    }
    resolver->dependency_stack.count--;
    if (package->modulepath_extension)
        PUSH(package->extending_modules, package);
    plan_add_package(resolver->plan, package);
    return true;
}

bool resolver_run_pass(struct resolver *resolver, struct error *error)
{
    resolver->catalog->packages = &resolver->packages;
    range_solver_start_pass(resolver->solver);
    EACH (entry, resolver->catalog->requested_recipes.entries) {
        const struct recipe *recipe = entry->value;
        const struct package *package;
        range_solver_add_constraint(resolver->solver, recipe->name, recipe->full_version);
        if (!visit_by_name(resolver, recipe->name, recipe->full_version, recipe->toolchain,
                           resolver_is_request_hidden(resolver, recipe), &package, error))
            return false;
    }
    return true;
}
