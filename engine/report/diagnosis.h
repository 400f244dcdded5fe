// Recognizes common causes of build failures in the output, and suggests a fix for each.
#pragma once

#include "install/install.h"
#include "report/log_excerpt.h"

struct diagnosis {
    struct log_excerpt excerpt; // of the failed command's output; empty if no command failed
    const char *cause, *fix;    // both nullptr if no known cause matches
};

// Returns the diagnosis for the failed build `result` of `package`. The suggested fix depends on
// the sandbox, the job count and the installations in the store of `settings`.
struct diagnosis diagnose_failure(const struct package *package, const struct build_result *result,
                                  const struct build_settings *settings);
