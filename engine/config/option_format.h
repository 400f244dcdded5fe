// Formats the option table for --help, the manual page and the reference.
#pragma once

#include "config/option_table.h"

// An option, or the title that starts a group of options.
struct option_entry {
    const char *group_title; // nullptr for an option
    enum option_id id;       // OPTION_COUNT for a title
};

// The entries of the option table in order, and the end of that array.
extern const struct option_entry option_entries[], *const option_entries_end;

// Returns the flags of `option` with a placeholder for the value, such as "-s, --stop=CHOICE".
const char *option_format_usage(const struct option_definition *option);

// Returns the help text of `option`, followed by its choices and its default if it has any.
const char *option_format_help(const struct option_definition *option);
