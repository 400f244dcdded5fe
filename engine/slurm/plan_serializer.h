// Serializes a plan for its Slurm jobs. The result contains the recipes' text and the digests of
// the fetched sources, so a job resolves nothing. Queued jobs depend on the keys, which must not
// change.
#pragma once

#include "install/install.h"
#include "slurm/job_partition.h"

struct deserialized_plan {
    struct plan plan; // the action of a package that is not in the job is ACTION_KEEP
    const struct fetched_source **sources; // by package index
};

// Appends `plan`, its partition into `jobs`, and the sources in `fetch_results` (by package index)
// to `pairs`. Copies the recipes' auxiliary files into `directory`, and fails if it cannot.
[[nodiscard]] bool plan_serialize(const struct plan *plan, package_job_list jobs,
                                  const struct build_result *fetch_results, const char *directory,
                                  kv_list *pairs, struct error *error);
// Returns the items of `pairs` that precede the plan.
kv_list plan_get_serialized_header(kv_list pairs);
// Sets `result` to the plan in `pairs` as the job `job_number` runs it, and evaluates that job's
// recipes for `site`. `directory` is the one that plan_serialize() was given. Sets the environment
// variables that the recipes had read. Fails if a recipe is invalid or its hash has changed.
[[nodiscard]] bool plan_deserialize(struct site_config *site, kv_list pairs, int job_number,
                                    const char *directory, struct deserialized_plan *result,
                                    struct error *error);
