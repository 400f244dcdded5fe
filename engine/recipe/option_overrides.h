// The arguments of --set, which override the defaults of recipes' build options.
#pragma once

#include "recipe/recipe.h"

struct option_override {
    const char *package; // nullptr if the override applies to the requested recipes
    const char *name, *value;
    bool is_matched; // it has applied to a recipe
    bool is_used;    // one of those recipes declares the option
    // It is configured for many runs, so `package` need not be in this run's plan.
    bool is_persistent;
    string_list available_names; // the options of the recipes that it has applied to
};
typedef LIST(struct option_override) option_override_list;

// Parses `arguments` of the form [PACKAGE:]NAME=VALUE into `overrides`. Fails with STATUS_OPTION if
// an argument has another form.
[[nodiscard]] bool option_overrides_parse(string_list arguments, option_override_list *overrides,
                                          struct error *error);
// Sets `result` to `base` with the applicable `overrides`, and records in them which were used.
// `is_requested` is true if the user requested `base` itself. Fails as recipe_apply_option_values()
// does.
[[nodiscard]] bool option_overrides_apply(option_override_list overrides, struct recipe *base,
                                          bool is_requested, struct recipe **result,
                                          struct error *error);
// Fails with STATUS_OPTION if no recipe has used one of `overrides`. Such an override is probably
// misspelled, and ignoring it would produce the wrong build.
[[nodiscard]] bool option_overrides_check_used(option_override_list overrides, struct error *error);
