// Converts the options into a plan that is ready to run, with its settings and its report.
#pragma once

#include "config/options.h"
#include "install/install.h"
#include "report/progress.h"

// A plan that is ready to run. `report` points at the other members, so the struct must not be
// copied.
struct prepared_install {
    struct plan_request request;
    struct plan plan;
    struct build_settings settings;
    struct run_report report;
};

// Fills `prepared` from `options`: recovers the store, creates the plan, and checks the
// installations that the plan keeps, with a notice for each that is out of date. Fails if no plan
// can be made or plan_state_check() rejects an installation.
[[nodiscard]] bool install_prepare_plan(const struct options *options,
                                        struct prepared_install *prepared, struct error *error);

// Returns a report for running `plan` with `settings`. It prints to standard output, or to standard
// error if `options` has --json.
struct run_report install_create_report(const struct options *options, const struct plan *plan,
                                        const struct build_settings *settings);
