// The default command, which installs recipes, and the stages of it that other commands reuse.
#pragma once

#include "config/options.h"
#include "install/install.h"
#include "report/progress.h"

// Runs the plan of `report` and prints its progress. Stores one result per package in `results`,
// unless no build could start. If a package fails or the run is interrupted, which the report has
// shown already, fails with a status but no message.
[[nodiscard]] bool install_run_plan(const struct run_report *report, struct build_result **results,
                                    struct error *error);

// Calls install_run_plan() for `report`, then updates the records and the spider cache, pushes to
// the binary cache, and prints the summary in the format that `options` selects. Fails if the run
// or the push fails.
[[nodiscard]] bool install_run_and_summarize(const struct options *options,
                                             const struct run_report *report, struct error *error);

// Marks the existing installations of the requested packages of `plan` as requested, so that --gc
// keeps those that were installed as dependencies. Prints a warning for each that cannot be marked.
// Does nothing if `settings` specify a rebuild or a last step.
void install_mark_requested(const struct plan *plan, const struct build_settings *settings);

// Updates the spider cache for the module path of `settings`, after modulefiles were written or the
// `removed_modulefiles` were deleted. Returns the number of packages in the cache. A failure is
// reported only with --debug.
size_t install_update_spider_cache(const struct build_settings *settings,
                                   string_list removed_modulefiles);
