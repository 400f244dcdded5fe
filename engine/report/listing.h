// Prints the results of queries about plans and recipes, in EasyBuild's line formats or as JSON.
#pragma once

#include "base/json.h"
#include "plan/build_check.h"

enum listing_style {
    LISTING_FULL,  // with full paths
    LISTING_SHORT, // with a variable in place of the files' common directory
    LISTING_TERSE, // without headings or decoration, for scripts
};

// Prints the build status of each of `packages` in `style`, for -D. `with_dependencies` selects the
// heading. An installed package that will be built again is marked with `rebuild_mark`.
void report_dry_run(package_list packages, bool with_dependencies, enum listing_style style,
                    char rebuild_mark);

// Prints the `missing` packages of a plan that has `required_count` packages, for -M. If
// `is_terse`, prints only the file names of their recipes.
void report_missing_modules(package_list missing, size_t required_count, bool is_terse);

// Prints `packages` as a JSON array, each with its error from `blockers` if it has one.
void report_packages_json(package_list packages, build_blocker_list blockers);

// Prints a warning for each of `blockers`.
void report_blockers(build_blocker_list blockers);

// Prints the `paths` that a search has found, in `style`.
void report_search_results(string_list paths, enum listing_style style);

// Returns a JSON object that describes each of a recipe's build `options`. The caller owns the
// reference.
json_t *recipe_options_to_json(recipe_option_list options);

// Prints the parameters that `recipe` assigns, with templates expanded, and its module name as one
// line of JSON. No other thread may use JSON values during the call.
void report_recipe_json(const struct recipe *recipe);
