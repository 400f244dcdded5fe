// Applies the site's configuration before any recipe is read. The functions are called in the order
// of their declarations.
#pragma once

#include "config/options.h"

// Reloads the module eb-lite-user in this process's environment, if the stack, partition or prefix
// has changed since it was loaded; Lmod does not do that by itself. Fails if Lmod fails.
[[nodiscard]] bool site_setup_environment(struct error *error);

// Adds the toolchains and easyblocks that `options` include to `options->site`. Fails if a file
// cannot be included.
[[nodiscard]] bool site_setup_definitions(const struct options *options, struct error *error);

// Fills in the rest of `options->site`, including the hooks and the external module metadata. Reads
// the lockfile, replaces each git URL on the robot path with its checkout, and fetches the pull
// requests. Fails if a value in `options` is invalid, or a file or repository cannot be read.
[[nodiscard]] bool site_setup_engine(struct options *options, struct error *error);
