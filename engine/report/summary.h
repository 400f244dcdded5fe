// Prints the summary at the end of a run, as text and as JSON.
#pragma once

#include "report/progress.h"

// Prints to the stream of `report` the result of each package that was not kept, the totals, and
// the commands that load the requested modules. `results` is indexed by package.
void report_summary(const struct run_report *report, const struct build_result *results);

// Prints the `results` of the plan of `report`, and the same commands, as JSON to standard output.
void report_results_json(const struct run_report *report, const struct build_result *results);
