#include "plan/range_solver.h"

#include "base/path.h"
#include "plan/candidates.h"
#include "recipe/version_compare.h"

// Selections change the constraints, which change the selections, so the passes may not converge.
constexpr int MAX_CONVERGENCE_PASSES = 3;

void range_solver_start_pass(struct range_solver *solver)
{
    solver->selections = solver->assignments = solver->constraints = (struct map){};
}

void range_solver_add_constraint(struct range_solver *solver, const char *name,
                                 const char *constraint)
{
    string_list *constraints = map_get_or_create(&solver->constraints, name, sizeof *constraints);
    string_list_add_unique(constraints, constraint);
}

static string_list get_constraints(const struct map *constraints, const char *name)
{
    const string_list *found = map_get(constraints, name);
    return found ? *found : (string_list){};
}

bool range_solver_update_constraints(struct range_solver *solver)
{
    bool has_changed = false;
    EACH (entry, solver->selections.entries) {
        const struct version_selection *selection = entry->value;
        string_list current = get_constraints(&solver->constraints, selection->name);
        string_list previous = get_constraints(&solver->previous_constraints, selection->name);
        has_changed |= (current.count > 1 || previous.count) &&
                       !str_equal(string_list_join(current, " "), string_list_join(previous, " "));
    }
    if (!has_changed || solver->convergence_pass_count == MAX_CONVERGENCE_PASSES)
        return false;
    solver->convergence_pass_count++;
    solver->previous_constraints = solver->constraints;
    return true;
}

static void add_assignment(struct conflict_clause *clause, struct solver_assignment assignment)
{
    EACH (existing, clause->assignments)
        if (str_equal(existing->key, assignment.key))
            return;
    PUSH(clause->assignments, assignment);
}

static const struct version_selection *find_edge_selection(const struct package *dependent,
                                                           const struct package *dependency)
{
    const struct version_selection *selection = nullptr;
    EACH (edge, dependent->edges)
        if (edge->selection && edge->package == dependency)
            selection = edge->selection;
    return selection;
}

void conflict_clause_add_edge(struct conflict_clause *clause, const struct package *dependent,
                              const struct package *dependency)
{
    const struct version_selection *selection = find_edge_selection(dependent, dependency);
    if (selection)
        add_assignment(clause, (struct solver_assignment){selection->edge_key, selection->module});
}

void conflict_clause_add_origin(struct conflict_clause *clause, const struct package *package)
{
    const struct version_selection *selection = nullptr;
    for (; package->first_dependent && !selection; package = package->first_dependent)
        selection = find_edge_selection(package->first_dependent, package);
    if (selection)
        add_assignment(clause, (struct solver_assignment){selection->module, selection->module});
}

void range_solver_learn_clause(struct range_solver *solver, struct conflict_clause clause)
{
    EACH (assignment, clause.assignments) {
        conflict_clause_list *clauses =
            map_get_or_create(&solver->learned_clauses, assignment->key, sizeof *clauses);
        PUSH(*clauses, clause);
    }
    solver->convergence_pass_count = 0;
}

// Returns true if making the `proposed` assignment determines whether `assignment` holds.
static bool is_decided_by(const struct solver_assignment *assignment,
                          struct solver_assignment proposed)
{
    return str_equal(assignment->key, proposed.key) || str_equal(assignment->key, proposed.module);
}

// Returns true if all assignments of `clause` would hold after making the `proposed` one.
static bool would_satisfy_clause(const struct range_solver *solver,
                                 const struct conflict_clause *clause,
                                 struct solver_assignment proposed)
{
    EACH (assignment, clause->assignments) {
        const char *module = is_decided_by(assignment, proposed)
                                 ? proposed.module
                                 : map_get(&solver->assignments, assignment->key);
        if (!str_equal(assignment->module, module))
            return false;
    }
    return true;
}

// Returns true if a clause that was learned for `key` forbids the `proposed` assignment. The other
// assignments and the reasons of that clause are then added to `conflict`.
static bool is_ruled_out(const struct range_solver *solver, const char *key,
                         struct solver_assignment proposed, struct conflict_clause *conflict)
{
    const conflict_clause_list *clauses = map_get(&solver->learned_clauses, key);
    for (size_t i = 0; clauses && i < clauses->count; i++) {
        const struct conflict_clause *clause = &clauses->items[i];
        if (!would_satisfy_clause(solver, clause, proposed))
            continue;
        EACH (assignment, clause->assignments)
            if (!is_decided_by(assignment, proposed))
                add_assignment(conflict, *assignment);
        EACH (reason, clause->reasons)
            if (!kv_list_get(conflict->reasons, kv_get_key(*reason)))
                PUSH(conflict->reasons, *reason);
        return true;
    }
    return false;
}

// Returns true if the module version `version`, ignoring a variant suffix, is that of `candidate`.
static bool is_candidate_version(const char *version, const struct candidate *candidate)
{
    const char *base_version = path_basename(candidate->module);
    if (!version || !str_starts_with(version, base_version))
        return false;
    char next = version[strlen(base_version)];
    return next == '\0' || next == '+';
}

// Returns a score that prefers, in this order, the version that the dependent is installed with, a
// version that satisfies all `constraints`, and an installed version.
static int score_candidate(const struct candidate *candidate, string_list constraints,
                           const char *installed_version)
{
    bool satisfies_all = true;
    EACH (constraint, constraints)
        satisfies_all &= version_is_range(*constraint)
                             ? version_range_contains(*constraint, candidate->version)
                             : is_candidate_version(*constraint, candidate);
    return 4 * is_candidate_version(installed_version, candidate) + 2 * satisfies_all +
           candidate->is_installed;
}

const struct version_selection *
range_solver_select_version(struct range_solver *solver, struct catalog *catalog,
                            const struct recipe *dependent, const struct dependency *dependency,
                            const char *installed_version, struct conflict_clause *conflict)
{
    const char *edge_key = dependency_format_edge_key(dependent->module, dependency);
    struct version_selection *selection = map_get(&solver->selections, edge_key);
    if (selection && str_equal(selection->range, dependency->version))
        return selection;
    if (selection) // the recipe lists the dependency twice, with different ranges
        edge_key = str_format("%s %s", edge_key, dependency->version);
    const struct candidate_set *candidates = candidates_find(catalog, dependent, dependency);
    string_list constraints = get_constraints(&solver->previous_constraints, dependency->name);
    const struct candidate *best = nullptr;
    int best_score = -1;
    *conflict = (struct conflict_clause){};
    struct arena_mark mark = arena_get_mark(); // version comparisons allocate, in every pass
    EACH (candidate, candidates->entries) {    // newest first, so the newest wins a tie
        if (!version_range_contains(dependency->version, candidate->version))
            continue;
        struct solver_assignment proposed = {edge_key, candidate->module};
        int score = score_candidate(candidate, constraints, installed_version);
        if (score <= best_score || is_ruled_out(solver, candidate->module, proposed, conflict) ||
            is_ruled_out(solver, edge_key, proposed, conflict))
            continue;
        best = candidate;
        best_score = score;
    }
    if (!best)
        return nullptr;
    *conflict = (struct conflict_clause){};
    arena_release(mark);
    selection = NEW(struct version_selection);
    *selection = (struct version_selection){.edge_key = edge_key,
                                            .name = dependency->name,
                                            .range = dependency->version,
                                            .version = best->version,
                                            .module = best->module,
                                            .available_versions = candidates->versions};
    map_put(&solver->selections, edge_key, selection);
    map_put(&solver->assignments, edge_key, selection->module);
    map_put(&solver->assignments, selection->module, selection->module);
    return selection;
}
