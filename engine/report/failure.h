// The report about a failed package.
#pragma once

#include "install/install.h"

// Prints to standard error why `package` failed: the error and the command of its `result`, an
// excerpt of the output, the diagnosis under `settings`, and the paths of the recipe and the log.
void report_failure(const struct package *package, const struct build_result *result,
                    const struct build_settings *settings);
