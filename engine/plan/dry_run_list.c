#include "plan/dry_run_list.h"

#include "plan/resolver.h"

// External modules are not listed, nor are packages that are neither installed nor buildable.
static void add_if_listable(package_list *list, const struct package *package)
{
    if (package->is_requested ||
        (!package->is_external && (package->modulefile || package->action != ACTION_KEEP)))
        PUSH(*list, package);
}

// Returns a plan that also follows the easyconfigs of the installed packages in `plan`, or an empty
// plan if there are none to follow.
static struct plan resolve_full_plan(const struct plan *plan, struct catalog *catalog,
                                     struct range_solver *solver)
{
    bool has_installed_recipe = false;
    EACH (package, plan->packages)
        has_installed_recipe |= (*package)->modulefile && (*package)->recipe_path;
    struct plan full_plan = {};
    if (!has_installed_recipe || !catalog->request->with_dependencies)
        return full_plan;
    struct resolver resolver = {.request = catalog->request,
                                .catalog = catalog,
                                .solver = solver,
                                .plan = &full_plan,
                                .is_listing = true};
    struct error ignored_error; // an error below an installed module does not affect the plan
    (void)resolver_run_pass(&resolver, &ignored_error);
    return full_plan;
}

static struct map index_by_module(package_list packages)
{
    struct map by_module = {};
    EACH (package, packages)
        map_put(&by_module, (*package)->module, *package);
    return by_module;
}

package_list plan_create_dry_run_list(const struct plan *plan, struct catalog *catalog,
                                      struct range_solver *solver)
{
    struct plan full_plan = resolve_full_plan(plan, catalog, solver);
    struct map in_plan = index_by_module(plan->packages);
    struct map in_full_plan = index_by_module(full_plan.packages);
    package_list list = {};
    size_t next_index = 0;
    for (size_t i = 0; i < full_plan.packages.count; i++) {
        struct package *package = plan_get_mutable_package(&full_plan, i);
        const struct package *planned = map_get(&in_plan, package->module);
        // A package that only a modulefile loads must still precede its dependent.
        for (; planned && next_index < planned->index; next_index++)
            if (!map_get(&in_full_plan, plan->packages.items[next_index]->module))
                add_if_listable(&list, plan->packages.items[next_index]);
        bool is_planned = planned && (planned->action != ACTION_KEEP || planned->modulefile);
        add_if_listable(&list, is_planned ? planned : package);
        package->action = ACTION_KEEP; // the builds of the full plan are only simulated
    }
    for (; next_index < plan->packages.count; next_index++)
        if (!map_get(&in_full_plan, plan->packages.items[next_index]->module))
            add_if_listable(&list, plan->packages.items[next_index]);
    return list;
}
