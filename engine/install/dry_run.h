// Dry runs: the steps of a package run in this process, and log each action without performing it.
#pragma once

#include "install/install.h"

// Appends to `log` one entry for each action that installing `package` with `settings` would
// perform. Fails if the recipe is invalid or cannot be built.
[[nodiscard]] bool dry_run_package(const struct package *package,
                                   const struct build_settings *settings, string_list *log,
                                   struct error *error);

// Runs the steps of `recipe` as a dry run, and fails on the errors that evaluation alone cannot
// find: those in example scripts and step functions. With `is_query` no build follows, so a call of
// b:refuse() is not an error.
[[nodiscard]] bool dry_run_check_recipe(struct recipe *recipe, bool is_query, struct error *error);
