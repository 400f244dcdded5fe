// Pushes the installations of a plan to the binary cache that --cache-push specifies.
#pragma once

#include "install/install.h"

// The attempt to push one installation.
struct push_attempt {
    const char *module, *directory;
    struct cache_push_result result;
    struct error error; // has a message only if the push failed
};
typedef LIST(struct push_attempt) push_attempt_list;

// Pushes the packages of `plan` that are installed in this prefix, given their build `results`, and
// all the dependencies that their records list. A Slurm job pushes only the packages that it has
// built. An installation that is out of date is skipped, and one that is damaged fails. Returns one
// attempt for each installation.
push_attempt_list cache_push_plan(const struct plan *plan, const struct build_result *results,
                                  const struct build_settings *settings);
