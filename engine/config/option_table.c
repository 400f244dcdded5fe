#include "config/option_table.h"

#define OPTION_DEFINITION(identifier, name, short_flag, type, argument, default_value, help)       \
    {name, argument, default_value, help, OPTION_TYPE_##type, short_flag},
const struct option_definition option_definitions[OPTION_COUNT] = {
    OPTION_TABLE(OPTION_DEFINITION, OPTION_SKIP_GROUP)};
