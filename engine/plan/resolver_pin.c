// Resolves a dependency, as a recipe declares it, to an exact version and a toolchain.
#include "base/path.h"
#include "module/modulefile_parser.h"
#include "plan/candidates.h"
#include "plan/dependency_filter.h"
#include "plan/lockfile.h"
#include "plan/resolver.h"
#include "recipe/naming.h"
#include "recipe/version_compare.h"

static void add_empty_range_reason(const struct resolver *resolver, const struct recipe *dependent,
                                   const struct dependency *dependency,
                                   struct conflict_clause *conflict)
{
    if (conflict->reasons.count) // learned clauses excluded the versions, and supplied the reasons
        return;
    const char *name = dependency->name;
    string_list versions = candidates_find(resolver->catalog, dependent, dependency)->versions;
    const char *detail =
        versions.count
            ? str_format("the versions of %s are: %s", name, string_list_join(versions, ", "))
            : str_format("%s has no recipe and no module for that toolchain and suffix", name);
    kv_list_add(&conflict->reasons, name,
                str_format("no version of %s is in the range %s\n  needed by: %s\n  %s", name,
                           dependency->version,
                           resolver_format_dependency_chain(resolver, nullptr, name), detail));
}

bool resolver_is_filtered(struct resolver *resolver, const struct recipe *dependent,
                          const struct dependency *dependency)
{
    kv_list filter = resolver->catalog->filter;
    if (!str_is_nonempty(kv_list_get(filter, dependency->name)) ||
        !version_is_range(dependency->version))
        return dependency_filter_matches(filter, dependency->name, dependency->version);
    const char *newest = candidates_find_newest_in_range(resolver->catalog, dependent, dependency);
    return newest && dependency_filter_matches(filter, dependency->name, newest);
}

bool resolver_pin_dependency(struct resolver *resolver, const struct recipe *dependent,
                             const struct dependency *dependency, const char *installed_version,
                             struct dependency_edge *edge, struct conflict_clause *conflict,
                             struct error *error)
{
    const struct plan_request *request = resolver->request;
    *conflict = (struct conflict_clause){};
    *edge = (struct dependency_edge){.dependency = *dependency};
    edge->dependency.is_hidden |= string_list_contains(request->hidden_names, dependency->name);
    if (request->pinned_dependencies) {
        const char *key = dependency_format_edge_key(dependent->module, dependency);
        const struct dependency *pinned = map_get(request->pinned_dependencies, key);
        if (!pinned) {
            error_set(error, STATUS_DEPENDENCY, "the lockfile has no entry '%s'", key);
            return fail_with_hint(error, STALE_LOCKFILE_HINT);
        }
        edge->dependency = *pinned;
        edge->dependency.name = dependency->name;
        edge->dependency.is_build_only = dependency->is_build_only;
        edge->dependency.pass_number = dependency->pass_number;
        return true;
    }
    if (version_is_range(dependency->version)) {
        edge->selection =
            range_solver_select_version(resolver->solver, resolver->catalog, dependent,
                                        &edge->dependency, installed_version, conflict);
        if (!edge->selection) {
            add_empty_range_reason(resolver, dependent, dependency, conflict);
            return true;
        }
        edge->dependency.version = edge->selection->version;
    }
    edge->dependency = catalog_pin_toolchain(resolver->catalog, dependent, edge->dependency);
    return true;
}

// When a lockfile is being written, returns the version of `dependency` that `package` was
// installed with. Returns nullptr otherwise.
static const char *get_installed_version(const struct resolver *resolver,
                                         const struct package *package,
                                         const struct dependency *dependency)
{
    if (!resolver->request->ignore_installed || !package->modulefile || dependency->is_build_only ||
        (package->is_requested && resolver->request->rebuild))
        return nullptr;
    module_dependency_list loads = modulefile_read_info(package->modulefile).dependencies;
    EACH (load, loads)
        if (str_equal(path_dirname(load->module), dependency->name))
            return path_basename(module_get_visible_name(load->module));
    return nullptr;
}

bool resolver_add_edge(struct resolver *resolver, struct package *package,
                       const struct dependency *dependency, struct dependency_edge **edge,
                       struct error *error)
{
    struct dependency_edge resolved;
    struct conflict_clause conflict;
    *edge = nullptr;
    if (resolver_is_filtered(resolver, package->recipe, dependency))
        return true;
    if (!resolver_pin_dependency(resolver, package->recipe, dependency,
                                 get_installed_version(resolver, package, dependency), &resolved,
                                 &conflict, error))
        return false;
    if (conflict.reasons.count) {
        conflict_clause_add_origin(&conflict, package);
        PUSH(resolver->conflicts, conflict);
        return true;
    }
    range_solver_add_constraint(resolver->solver, dependency->name,
                                resolved.selection
                                    ? resolved.selection->range
                                    : dependency_format_full_version(&resolved.dependency));
    PUSH(package->edges, resolved);
    *edge = &package->edges.items[package->edges.count - 1];
    return true;
}
