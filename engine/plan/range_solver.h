// Selects a version for each dependency that specifies a range. The resolver builds a plan from the
// selections and reports each conflict as a clause. Later passes avoid all learned clauses, so the
// search finds a plan whenever one exists.
#pragma once

#include "plan/catalog.h"

struct version_selection {
    const char *edge_key, *name, *range, *version;
    const char *module; // the module that the selection adds to the plan
    string_list available_versions;
};

// States that the edge `key` selected `module`, or, if `key` equals `module`, that some edge did.
// The second form lets one conflict exclude a version for all of its dependents.
struct solver_assignment {
    const char *key;
    const char *module;
};

// A set of assignments that cannot all hold.
struct conflict_clause {
    LIST(struct solver_assignment) assignments;
    kv_list reasons; // the error messages, by package name
};

typedef LIST(struct conflict_clause) conflict_clause_list;

struct range_solver {
    struct map selections;  // of the current pass, by edge key
    struct map assignments; // of the current pass: module names by assignment key
    // The ranges and versions that dependents request, by package name. The current pass collects
    // `constraints`, and selects versions according to `previous_constraints`.
    struct map constraints, previous_constraints;
    struct map learned_clauses; // conflict_clause_list by the key of each assignment
    int convergence_pass_count; // the passes repeated for changed constraints since the last clause
};

// Clears the selections, assignments and constraints of the previous pass from `solver`.
void range_solver_start_pass(struct range_solver *solver);

// Records that a dependent requests the package `name` with `constraint`, which is a range or a
// version with its toolchain and suffix.
void range_solver_add_constraint(struct range_solver *solver, const char *name,
                                 const char *constraint);

// Selects and returns a version for `dependency`, a range in the recipe `dependent`. Prefers
// `installed_version`, which the installation of `dependent` uses and which may be nullptr. If no
// version remains, returns nullptr and stores the assignments that excluded them in `conflict`.
const struct version_selection *
range_solver_select_version(struct range_solver *solver, struct catalog *catalog,
                            const struct recipe *dependent, const struct dependency *dependency,
                            const char *installed_version, struct conflict_clause *conflict);

// Returns true if the current pass found constraints that its selections did not consider, and
// makes `solver` use them in the next pass. After a few repetitions it always returns false.
bool range_solver_update_constraints(struct range_solver *solver);

// Makes the later passes of `solver` avoid the assignments of `clause`.
void range_solver_learn_clause(struct range_solver *solver, struct conflict_clause clause);

// Adds to `clause` the selection, if any, by which `dependent` depends on `dependency`.
void conflict_clause_add_edge(struct conflict_clause *clause, const struct package *dependent,
                              const struct package *dependency);

// Adds to `clause` the assignment that brought `package` into the plan. Adds nothing if the package
// is in the plan regardless of the selections.
void conflict_clause_add_origin(struct conflict_clause *clause, const struct package *package);
