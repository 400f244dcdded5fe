#include "config/option_format.h"

#include "base/string.h"

#define OPTION_ENTRY(identifier, ...) {nullptr, OPTION_##identifier},
#define GROUP_ENTRY(title) {title, OPTION_COUNT},
const struct option_entry option_entries[] = {OPTION_TABLE(OPTION_ENTRY, GROUP_ENTRY)};
const struct option_entry *const option_entries_end = option_entries + COUNT_OF(option_entries);

const char *option_format_usage(const struct option_definition *option)
{
    struct buffer usage = {};
    if (option->short_flag)
        buffer_format(&usage, "-%c, ", option->short_flag);
    buffer_format(&usage, "--%s", option->name);
    if (option->type == OPTION_TYPE_CHOICE)
        buffer_add(&usage, "=CHOICE");
    else if (option->type == OPTION_TYPE_BOOLEAN_OR_PATHS)
        buffer_format(&usage, "[=%s]", option->argument);
    else if (option->argument)
        buffer_format(&usage, "=%s", option->argument);
    return buffer_get_string(&usage);
}

const char *option_format_help(const struct option_definition *option)
{
    struct buffer help = {};
    buffer_add(&help, option->help);
    if (option->type == OPTION_TYPE_CHOICE)
        buffer_format(&help, " One of: %s.", str_replace(option->argument, " ", ", "));
    if (option->default_value)
        buffer_format(&help, " Default: %s.", option->default_value);
    return buffer_get_string(&help);
}
