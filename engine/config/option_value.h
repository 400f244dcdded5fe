// The value of one option, and the parsing of its text according to the option's type.
#pragma once

#include "base/error.h"
#include "config/option_table.h"

// Where a value comes from, in order of increasing precedence. Slurm plans store these numbers.
enum option_origin {
    ORIGIN_DEFAULT,
    ORIGIN_EASYBUILD_FILE, // also a file that --configfiles specifies
    ORIGIN_EBLITE_FILE,
    ORIGIN_EASYBUILD_VARIABLE,
    ORIGIN_EBLITE_VARIABLE,
    ORIGIN_FLAG
};

struct option_value {
    enum option_origin origin;
    const char *label; // the flag, variable or config file line that set the value, for messages
    bool is_enabled;   // the value of a boolean; for other types, whether the option is set
    int number;        // the value of an OPTION_TYPE_NUMBER
    string_list items; // a single value is the only item; paths are absolute
    // Why a value from EasyBuild's settings was rejected. The option then has its default value.
    const struct error *deferred_error;
};

// Returns true if `origin` is one of EasyBuild's variables or config files.
bool option_origin_is_easybuild(enum option_origin origin);

// Returns the space-separated keywords that EasyBuild allows after the flag of the action `id`, or
// nullptr if there are none. eb-lite accepts the keywords, and they have no effect.
const char *option_get_action_keywords(enum option_id id);

// Returns true if the empty string is a valid value of the option `id`.
bool option_allows_empty_value(enum option_id id);

// Parses `text` as a value of the option `id` into `value`; a list is appended to the existing
// items. `text` is nullptr for a flag without a value. Fails if `text` is invalid, with a message
// to which the caller must prefix the option's label.
[[nodiscard]] bool option_value_parse(struct option_value *value, enum option_id id,
                                      const char *text, struct error *error);

// Appends the colon-separated directories and repository URLs in `text` to `value`, which belongs
// to the option `id`. Directories become absolute, and duplicates are skipped.
void option_value_add_paths(struct option_value *value, enum option_id id, const char *text);

// Parses `text` as a boolean into `is_enabled`; nullptr, for a flag without a value, means true.
// Returns false if `text` is not a boolean.
[[nodiscard]] bool option_parse_boolean(const char *text, bool *is_enabled);
