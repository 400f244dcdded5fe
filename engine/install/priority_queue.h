// Orders packages by critical path: a package goes first if it starts the longest chain of
// remaining work. Short branches of the graph then fill the cores that the long ones cannot use.
#pragma once

#include "plan/plan.h"
#include "source/fetch.h"

// A binary max-heap. Packages of equal priority are ordered by their index in the plan.
struct priority_queue {
    const long long *priorities;           // by package index
    LIST(const struct package *) packages; // the first has the highest priority
};

// Returns the estimated cost of `package` in bytes of source, which is the best predictor that is
// available before a build. `settings` locates the sources. A package that is kept costs 0.
long long package_estimate_cost(const struct package *package,
                                const struct fetch_settings *settings);
// Returns package_estimate_cost() for each package of `plan`, by package index.
long long *plan_estimate_costs(const struct plan *plan, const struct fetch_settings *settings);
// Adds to each entry of `costs`, which is indexed like the packages of `plan`, the cost of the most
// expensive chain of that package's dependents.
void priority_add_critical_path_costs(const struct plan *plan, long long *costs);
// Returns the priority of each package of `plan`, by package index: its critical path cost.
// `settings` locates the sources.
const long long *priority_compute_all(const struct plan *plan,
                                      const struct fetch_settings *settings);

// Adds `package` to `queue`.
void priority_queue_push(struct priority_queue *queue, const struct package *package);
// Removes and returns the package with the highest priority. `queue` must not be empty.
const struct package *priority_queue_pop(struct priority_queue *queue);
