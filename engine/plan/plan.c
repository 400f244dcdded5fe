// Runs resolver passes until one produces a plan without conflicts.
#include "plan/conflict.h"
#include "plan/dependency_filter.h"
#include "plan/dry_run_list.h"
#include "plan/resolver.h"

// Resolving version ranges can take exponential time, so the search is bounded.
constexpr int MAX_RESOLVER_PASSES = 2000;
constexpr size_t MAX_VISITED_PACKAGES = 400000; // summed over all passes
constexpr size_t MAX_REPORTED_REASONS = 3;

[[nodiscard]] static bool fail_with_conflict(kv_list reasons, bool tried_other_versions,
                                             struct error *error)
{
    string_list messages = {};
    EACH (reason, reasons)
        if (messages.count < MAX_REPORTED_REASONS)
            PUSH(messages, kv_get_value(*reason));
    error_set(error, STATUS_DEPENDENCY, "%s",
              string_list_join(messages, "\nand with other versions, "));
    if (tried_other_versions)
        return fail_with_hint(error,
                              "no other choice within the ranges avoids this conflict; widen a "
                              "range, or add a compatible recipe");
    return fail_with_hint(error,
                          "change the dependencies so that they agree, or add a compatible recipe");
}

[[nodiscard]] static bool finalize_plan(const struct resolver *resolver, struct error *error)
{
    if (resolver->missing.count && !resolver->request->tolerate_missing) {
        error_set(error, STATUS_DEPENDENCY, "Missing modules for dependencies (use --robot?): %s",
                  string_list_join(package_list_get_modules(resolver->missing), ", "));
        return fail_with_hint(error, "add -r to build them too");
    }
    if (!option_overrides_check_used(resolver->request->option_overrides, error))
        return false;
    if (resolver->request->with_dry_run_list)
        resolver->plan->dry_run_list =
            plan_create_dry_run_list(resolver->plan, resolver->catalog, resolver->solver);
    return true;
}

bool plan_create(const struct plan_request *request, struct plan *plan, struct error *error)
{
    struct catalog catalog = {.request = request};
    struct range_solver solver = {};
    *plan = (struct plan){};
    if (!dependency_filter_parse(request->filtered_dependencies, &catalog.filter, error) ||
        !catalog_load_requested(&catalog, error))
        return false;
    size_t visited_count = 0;
    for (int pass = 0; pass < MAX_RESOLVER_PASSES && visited_count < MAX_VISITED_PACKAGES; pass++) {
        struct resolver resolver = {
            .request = request, .catalog = &catalog, .solver = &solver, .plan = plan};
        *plan = (struct plan){};
        bool is_complete = resolver_run_pass(&resolver, error);
        visited_count += resolver.packages.entries.count;

        // After a conflict, an error is ignored: other selections may avoid the failed package.
        conflict_clause_list conflicts = resolver.conflicts;
        if (!conflicts.count) {
            if (!is_complete)
                return false;
            if (range_solver_update_constraints(&solver))
                continue;
            conflicts = plan_find_conflicts(plan);
        }
        if (!conflicts.count)
            return finalize_plan(&resolver, error);
        EACH (conflict, conflicts) {
            if (!conflict->assignments.count)
                return fail_with_conflict(conflict->reasons,
                                          pass > 0 && solver.learned_clauses.entries.count, error);
            range_solver_learn_clause(&solver, *conflict);
        }
    }
    error_set(error, STATUS_DEPENDENCY,
              "the version ranges were not resolved within the limit of %d passes or %zu visited "
              "packages",
              MAX_RESOLVER_PASSES, MAX_VISITED_PACKAGES);
    return fail_with_hint(error, "replace some ranges with exact versions");
}
