// Converts the options into the settings and requests that the lower layers take.
#pragma once

#include "config/options.h"
#include "install/install.h"
#include "report/listing.h"

// Fails if a subdirectory option in `options` leaves its parent directory, or if --lock or
// --inject-checksums is combined with temporary recipes.
[[nodiscard]] bool settings_validate(const struct options *options, struct error *error);

// Returns the directories in which `options` make eb-lite search for recipes, in order: those of
// the changed files, of --robot and of --robot-paths. The caller may modify the list.
string_list settings_get_search_path(const struct options *options);

// Returns the style of a listing under `options`. `short_option` is the option that selects
// LISTING_SHORT for the current command.
enum listing_style settings_get_listing_style(const struct options *options,
                                              enum option_id short_option);

// Returns the build settings for `options`. Also limits the threads of parallel_for_each() to the
// number of jobs.
struct build_settings build_settings_from_options(const struct options *options);

// Fills `request` from `options`: finds the recipes that the arguments specify, and applies the
// --try-* options to them. Fails if no recipe is given, one cannot be found or tweaked, or a value
// of --set is malformed.
[[nodiscard]] bool plan_request_from_options(const struct options *options,
                                             struct plan_request *request, struct error *error);

// Applies the group and the umask in `options` to all files that this process creates. Fails if
// either is invalid.
[[nodiscard]] bool settings_apply_sharing(const struct options *options, struct error *error);

// Prepares the store of `options` for a command that modifies it: calls settings_apply_sharing(),
// and recovers what killed runs have left behind. Fails if that call fails.
[[nodiscard]] bool settings_open_store(const struct options *options, struct error *error);
