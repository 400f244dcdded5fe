// The state of one depth-first pass over the dependency graph, shared by the resolver*.c files.
#pragma once

#include "plan/range_solver.h"

constexpr int MAX_DEPENDENCY_DEPTH = 5000;

struct resolver {
    const struct plan_request *request;
    struct catalog *catalog;            // shared by all passes
    struct range_solver *solver;        // shared by all passes
    struct map packages;                // by module name
    struct map packages_by_module_path; // in a hierarchy, by the modulefile's relative path
    struct map variants;                // by module name without the variant suffix
    package_list dependency_stack;      // from a requested recipe to the current package
    package_list missing;               // dependencies that are neither installed nor to be built
    conflict_clause_list conflicts;     // a pass continues after a conflict, so it can find several
    struct plan *plan;
    // The pass is for the dry-run list. It follows the easyconfigs of installed modules, and
    // tolerates missing recipes.
    bool is_listing;
};

// Traverses the dependencies of the requested recipes and fills `resolver->plan`. Ranges without a
// usable version are added to `resolver->conflicts`. For any other failure, returns false and sets
// `error`.
[[nodiscard]] bool resolver_run_pass(struct resolver *resolver, struct error *error);

// Returns "a -> b -> `last_module`" for the dependency stack from `first` on, or for the whole
// stack if `first` is nullptr.
const char *resolver_format_dependency_chain(const struct resolver *resolver,
                                             const struct package *first, const char *last_module);

// Returns true if the module of the requested `recipe` is hidden.
bool resolver_is_request_hidden(const struct resolver *resolver, const struct recipe *recipe);

// Sets the `recipe_path`, `base_version` and `is_requested` of `package`; a missing recipe is not
// an error. Returns false and sets `error` if an option override is invalid for a recipe.
[[nodiscard]] bool resolver_find_recipe(struct resolver *resolver, struct package *package,
                                        struct error *error);

// Finds the modulefile of `package`, sets its action, and loads its recipe if the action needs it.
// Returns false and sets `error` if a required recipe or module is missing, the recipe is invalid,
// or another build has the same module path.
[[nodiscard]] bool resolver_choose_action(struct resolver *resolver, struct package *package,
                                          struct error *error);

// Returns true if `recipe` defines a module alias instead of an installation.
bool recipe_is_alias(const struct recipe *recipe);

// Sets the `alias_target` of `package`, whose dependencies must be resolved. Returns false and sets
// `error` unless the only runtime dependency is a matching version of the same software.
[[nodiscard]] bool resolver_check_alias(struct package *package, struct error *error);

// Returns true if --filter-deps removes `dependency` from the recipe `dependent`. For a range, the
// newest available version in the range decides.
bool resolver_is_filtered(struct resolver *resolver, const struct recipe *dependent,
                          const struct dependency *dependency);

// Pins `dependency`, appends its edge to `package`, and stores that in `edge`. The edge is added
// before the dependency is visited, so that a conflict below it can be traced to its selection.
// `edge` is set to nullptr for a filtered dependency or a range without a usable version. Fails
// like resolver_pin_dependency.
[[nodiscard]] bool resolver_add_edge(struct resolver *resolver, struct package *package,
                                     const struct dependency *dependency,
                                     struct dependency_edge **edge, struct error *error);

// Resolves `dependency` of the recipe `dependent` to an exact version and a toolchain, in `edge`.
// A range prefers `installed_version`, which may be nullptr. If a range has no usable version, the
// call succeeds without pinning, and `conflict` has the reasons. Returns false and sets `error` if
// the request's lockfile has no entry for the dependency.
[[nodiscard]] bool resolver_pin_dependency(struct resolver *resolver,
                                           const struct recipe *dependent,
                                           const struct dependency *dependency,
                                           const char *installed_version,
                                           struct dependency_edge *edge,
                                           struct conflict_clause *conflict, struct error *error);

// Stores in `suffix` what the overridden options of the package `name` and of all its dependencies
// append to `base_version`; that is empty if they have their defaults. Returns false and sets
// `error` if an option override is invalid for one of those recipes.
[[nodiscard]] bool resolver_get_variant_suffix(struct resolver *resolver, const char *name,
                                               const char *base_version, const char **suffix,
                                               struct error *error);
