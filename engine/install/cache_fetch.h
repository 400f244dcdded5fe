// Downloads the archive that a worker restores from a binary cache.
#pragma once

#include "install/install.h"
#include "store/record.h"
#include "worker/worker_request.h"

// Downloads the archive for the cache key of `record` from the caches in `settings` into
// `directory`, and turns `request` into a request to restore it. Fails if there is no key or no
// valid entry, or if the entry needs other modules or newer host libraries than this host has.
[[nodiscard]] bool cache_fetch_archive(const struct cache_settings *settings, const char *directory,
                                       struct installation_record *record,
                                       struct worker_request *request, struct error *error);
