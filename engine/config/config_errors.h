// Finds the settings that eb-lite must reject: invalid values, and EasyBuild settings that would
// change the result but that eb-lite does not support, such as Python hooks.
#pragma once

#include "config/options.h"

// Returns an error for each invalid value in `options`. If `includes_unsupported`, also returns one
// for each unsupported setting; those matter only to commands that evaluate or build recipes.
error_list config_collect_errors(const struct options *options, bool includes_unsupported);

// Returns the file and class names of the Python files that --include-easyblocks in `options`
// specifies.
string_list config_list_python_easyblocks(const struct options *options);
