// Converts the --try-* options into a tweak request, and applies it to a plan request.
#pragma once

#include "config/options.h"
#include "plan/plan.h"

// Returns true if `options` contains a --try-* option.
bool tweak_options_are_set(const struct options *options);

// For a command line without a recipe: if `options` specifies a software name to try, appends the
// best base recipe on the search path of `request` to `paths`. Returns false and sets `error` if a
// --try-* value is invalid, or if there is no unambiguous base recipe.
[[nodiscard]] bool tweak_options_find_recipe(const struct options *options,
                                             const struct plan_request *request, string_list *paths,
                                             struct error *error);

// Replaces the recipes of `request` with the tweaked recipes that `options` specifies, if any, and
// prints the warnings about them. Returns false and sets `error` if a --try-* value is invalid, or
// if a tweaked recipe cannot be created or written.
[[nodiscard]] bool tweak_options_apply(const struct options *options, struct plan_request *request,
                                       struct error *error);
