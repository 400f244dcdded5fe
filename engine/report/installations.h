// Prints lists of installations: their sizes, their dependents, and those that are out of date.
#pragma once

#include "base/json.h"
#include "install/outdated.h"
#include "store/inventory.h"

#include <stdio.h>

// Prints a line for each of `installations`, and their total disk usage.
void report_installations(installation_list installations);

// Returns `installations` as the array of the --json output. The caller owns the reference.
json_t *installations_to_json(installation_list installations);

// Prints, as text or `as_json`, the modules that depend on `installation` at run time, and those of
// `all_installations` that were built with it. inventory_find_dependents() must have been called.
void report_dependents(const struct installation *installation, installation_list all_installations,
                       bool as_json);

// Prints the result of --outdated: a line for each of `outdated`, and the commands to rebuild them.
void report_outdated(outdated_list outdated);

// Returns `outdated` as the array of the --json output. The caller owns the reference.
json_t *outdated_to_json(outdated_list outdated);

// Prints a notice to `stream` for each of `outdated`, and the commands to rebuild them. Prints
// nothing if the list is empty.
void report_outdated_notices(FILE *stream, outdated_list outdated);
