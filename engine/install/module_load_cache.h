// Shares the result of Lmod between the builds of a run that load the same modules, because Lmod is
// slow. The first such build stores the environment in an in-memory file, which each of them
// inherits from the scheduler.
#pragma once

#include "base/key_value.h"
#include "base/map.h"

struct load_cache {
    struct map entries; // by the Lmod commands
    int open_file_count;
};

// In the scheduler: records in `cache` that one more build will run the Lmod `commands`.
void load_cache_add_consumer(struct load_cache *cache, string_list commands);
// In the scheduler: returns a descriptor of the file in `cache` for the next build that runs
// `commands`, or -1 if the result is not shared. The caller closes it.
int load_cache_take_file(struct load_cache *cache, string_list commands);

// In an installer: applies `commands` to `environment` and fails as lmod_run_commands() does, but
// reuses or stores the result in `file`, unless that is -1. The initial environments of the
// builds that share `file` may differ only in HOME and TMPDIR.
[[nodiscard]] bool load_cache_run_lmod(int file, string_list commands, kv_list *environment,
                                       struct error *error);
