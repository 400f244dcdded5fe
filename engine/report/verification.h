// Prints the result of --verify for one installation.
#pragma once

#include "base/json.h"
#include "install/integrity_check.h"

// Prints whether `verification` has passed, and a line for each difference.
void report_verification(const struct verification *verification);

// Returns `verification` as an object of the --json output. The caller owns the reference.
json_t *verification_to_json(const struct verification *verification);
