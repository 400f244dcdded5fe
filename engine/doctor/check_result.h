// The result of one of --doctor's checks.
#pragma once

#include "base/arena.h"

enum check_severity { SEVERITY_OK, SEVERITY_WARNING, SEVERITY_ERROR };

struct check_result {
    const char *check_name;
    enum check_severity severity;
    const char *message;
    const char *hint; // how to fix the problem; may be nullptr
};
typedef LIST(struct check_result) check_result_list;

// Appends to `results` the result of the check `check_name`, with `severity` and `message`. `hint`
// is dropped for SEVERITY_OK.
static inline void doctor_add_result(check_result_list *results, const char *check_name,
                                     enum check_severity severity, const char *message,
                                     const char *hint)
{
    PUSH(*results, ((struct check_result){check_name, severity, message,
                                          severity == SEVERITY_OK ? nullptr : hint}));
}
