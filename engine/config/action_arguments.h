// Rejects the parts of a command line that the selected command would silently ignore.
#pragma once

#include "config/options.h"

// Fails if the command line in `options` has an argument or a flag that the command would ignore.
// `selected` is the option that selects the command, or OPTION_COUNT for the default command.
[[nodiscard]] bool action_check_arguments(const struct options *options, enum option_id selected,
                                          struct error *error);
