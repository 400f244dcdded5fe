// Converts the --job-* options into the request that slurm/ submits.
#pragma once

#include "config/options.h"
#include "slurm/submit.h"

// Stores the value of --job-max-jobs in `max_jobs`; 0 means no limit. Fails if the value in
// `options` is not a non-negative integer.
[[nodiscard]] bool job_settings_get_max_jobs(const struct options *options, size_t *max_jobs,
                                             struct error *error);

// Fills `request` from `options`, including the serialized options that the jobs run with. Queries
// Slurm for the partition's time limit. Fails if that query fails or a --job-* option is invalid.
[[nodiscard]] bool job_request_from_options(const struct options *options,
                                            struct job_request *request, struct error *error);
