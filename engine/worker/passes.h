// The build environment of each pass, for a recipe whose builddependencies has one list per pass.
#pragma once

#include "worker/worker_request.h"

// Stores `environment` in `request` as the build environment of `pass`, which counts from 0.
void passes_add_environment(struct worker_request *request, size_t pass, kv_list environment);

// Returns a copy of `request` whose build_environment is that of `pass`, or `request` itself if all
// passes share one environment.
const struct worker_request *passes_select_request(const struct worker_request *request,
                                                   size_t pass);

// Returns the paths of the modulefiles that any pass of `request` loads.
string_list passes_list_modulefiles(const struct worker_request *request);
