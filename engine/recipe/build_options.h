// The build options that a recipe or easyblock declares, and the suffix that non-default option
// values add to a module's version.
#pragma once

#include "base/key_value.h"
#include "recipe/value.h"

struct recipe_option {
    const char *name, *help;
    const char *default_value, *value; // "true" or "false" for a boolean option
    string_list allowed_values;        // empty for a boolean option, or if any string is allowed
    bool is_boolean;
};
typedef LIST(struct recipe_option) recipe_option_list;

// Implements option(`name`, `declaration`): appends the option to `options` and copies it to
// `option`. Its value is the entry for `name` in `option_values`, or else its default. If `options`
// already has `name`, that option is returned and `declaration` is ignored. Fails if the
// declaration or the value is invalid.
[[nodiscard]] bool recipe_option_declare(recipe_option_list *options, const char *name,
                                         const struct value *declaration, kv_list option_values,
                                         struct recipe_option *option, struct error *error);
// Returns NAME=VALUE, in sorted order, for each of `options` that differs from its default.
kv_list recipe_options_get_changed(recipe_option_list options);
// Returns a line that describes `option`, such as
// "debug = true (true or false; the default is false): Build with assertions".
const char *recipe_option_describe(const struct recipe_option *option);

// Returns a sorted list with a label, such as "debug" or "device-ofi", for each of `options` that
// differs from its default.
string_list variant_get_labels(recipe_option_list options);
// Returns the module version suffix for `labels`, such as "+debug+device-ofi". The suffix is empty
// if there are no labels, and contains a hash of the labels if they are too long.
const char *variant_format_suffix(string_list labels);
