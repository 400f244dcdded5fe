// Accessors for plans and their packages.
#include "plan/plan.h"

#include "base/path.h"
#include "module/alias.h"

void plan_add_package(struct plan *plan, struct package *package)
{
    package->index = plan->packages.count;
    PUSH(plan->packages, package);
    PUSH(plan->mutable_packages, package);
}

struct package *plan_get_mutable_package(struct plan *plan, size_t index)
{
    return plan->mutable_packages.items[index];
}

package_list package_get_all_dependencies(const struct package *package)
{
    // Of two versions, Lmod keeps the one that is loaded last. An easyconfig in EasyBuild's syntax
    // therefore gets EasyBuild's order: toolchain, build dependencies, runtime dependencies.
    const struct recipe *recipe = package->recipe;
    package_list runtime = package->runtime_dependencies;
    size_t leading_count = runtime.count;
    if (recipe && recipe->easybuild_compat && runtime.count)
        leading_count = toolchain_is_system(recipe->toolchain) ? 0 : 1;
    package_list dependencies = {};
    for (size_t i = 0; i < leading_count; i++)
        PUSH(dependencies, runtime.items[i]);
    EACH (dependency, package->build_dependencies)
        PUSH(dependencies, *dependency);
    for (size_t i = leading_count; i < runtime.count; i++)
        PUSH(dependencies, runtime.items[i]);
    return dependencies;
}

const struct package *package_select_pass(const struct package *package, size_t pass)
{
    struct package *selected = NEW(struct package);
    *selected = *package;
    selected->build_dependencies = (package_list){};
    selected->build_pass_numbers.count = 0;
    for (size_t i = 0; i < package->build_dependencies.count; i++) {
        int pass_number =
            i < package->build_pass_numbers.count ? package->build_pass_numbers.items[i] : 0;
        if (!pass_number || (size_t)pass_number == pass + 1)
            PUSH(selected->build_dependencies, package->build_dependencies.items[i]);
    }
    return selected;
}

package_list package_make_singleton_list(const struct package *package)
{
    package_list list = {};
    PUSH(list, package);
    return list;
}

string_list package_list_get_modules(package_list packages)
{
    struct map modules = {};
    EACH (package, packages)
        map_put(&modules, (*package)->module, *package);
    return map_list_keys(&modules);
}

const char *package_get_module_relative_path(const struct package *package)
{
    const char *file = package->is_alias ? str_format("%s" ALIAS_FILE_SUFFIX, package->load_name)
                                         : package->load_name;
    return package->hierarchy_level ? path_join(package->hierarchy_level, file) : file;
}

bool package_writes_module(const struct package *package)
{
    return package->action == ACTION_BUILD || package->action == ACTION_WRITE_MODULE;
}

bool package_needs_network(const struct package *package)
{
    return package->action == ACTION_BUILD &&
           value_is_true(recipe_get_value(package->recipe, "network"));
}

const char *dependency_format_edge_key(const char *dependent_module,
                                       const struct dependency *dependency)
{
    if (dependency->pass_number)
        return str_format("%s builds with %s in pass %d", dependent_module, dependency->name,
                          dependency->pass_number);
    return str_format("%s %s %s", dependent_module,
                      dependency->is_build_only ? "builds with" : "needs", dependency->name);
}
