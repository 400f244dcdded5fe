// The options of EasyBuild 5 that eb-lite does not implement. Each is either harmless to ignore, or
// is accepted only with the values that describe what eb-lite does anyway. Any other value would
// change the result, so it is rejected.
#pragma once

#include "base/error.h"
#include "base/map.h"

struct unsupported_option {
    const char *accepted_values; // space-separated; nullptr if every value is harmless
    const char *advice;          // the hint for a rejected value, or what a harmless option affects
    bool needs_value;
    char short_flag; // 0 if there is none
};

// Returns a map from the name of each option to its struct unsupported_option.
const struct map *unsupported_options_get_all(void);

// Returns the unsupported option called `name`, or nullptr if there is none.
const struct unsupported_option *unsupported_option_find(const char *name);

// Fails if the unsupported option `name` is rejected with the value `text`, which is nullptr for a
// flag without a value. The caller must prefix the option's label to the message.
[[nodiscard]] bool unsupported_option_check(const char *name, const char *text,
                                            struct error *error);

// Prints the options as two tables of the reference: the ignored and the rejected ones.
void unsupported_options_print(void);
