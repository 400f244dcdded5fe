// --from-pr and --from-commit: use the files that pull requests or a commit change.
#pragma once

#include "config/options.h"

// Returns true if `options` specify a pull request or a commit.
bool pull_requests_are_requested(const struct options *options);

// Fetches the files that the pull requests and the commit in `options` change, and adds their paths
// to `options->changed_files`. Fails if the repository, a pull request or the commit is invalid or
// cannot be fetched.
[[nodiscard]] bool pull_requests_fetch(struct options *options, struct error *error);

// Appends the recipes among the changed files of `options` to `paths`; of several with the same
// file name, only the first. Fails if there are none.
[[nodiscard]] bool pull_requests_list_recipes(const struct options *options, string_list *paths,
                                              struct error *error);
