// A lockfile records every decision of the resolver, so that a plan can be reproduced exactly. It
// contains one plan for each batch of an easystack, and a single plan otherwise.
#pragma once

#include "plan/plan.h"
#include "recipe/option_overrides.h"

// The hint for a lockfile that does not match the recipes.
#define STALE_LOCKFILE_HINT "to resolve from scratch, remove the lockfile"

struct locked_package {
    const char *recipe_hash;    // nullptr for a module that the site provides
    string_list loaded_modules; // the module names of its runtime dependencies
};

struct locked_plan {
    string_list recipes;              // in the form of command-line arguments
    string_list option_overrides;     // in the syntax of --set
    string_list repository_locations; // of git repositories with recipes
    string_list repository_commits;   // one for each location
    struct map pinned_dependencies;   // struct dependency by edge key
    struct map packages;              // struct locked_package by module name
};
typedef LIST(struct locked_plan) locked_plan_list;

// Reads the lockfile at `path` into `plans`, which is empty if the file does not exist. Returns
// false and sets `error` if the file is unreadable or invalid.
[[nodiscard]] bool lockfile_read(const char *path, locked_plan_list *plans, struct error *error);

// Writes `plans` to the lockfile at `path`. Returns false and sets `error` on failure.
[[nodiscard]] bool lockfile_write(const char *path, locked_plan_list plans, struct error *error);

// Records the dependencies and packages of `plan`, which was created with `ignore_installed`, in
// `locked`. Returns false and sets `error` if a recipe cannot be hashed.
[[nodiscard]] bool lockfile_capture_plan(const struct plan *plan, struct locked_plan *locked,
                                         struct error *error);

// Returns false and sets `error` unless each package that `plan` builds has the recipe recorded in
// `locked`, and each package that it keeps has the recorded dependencies.
[[nodiscard]] bool lockfile_check_plan(const struct plan *plan, const struct locked_plan *locked,
                                       struct error *error);
