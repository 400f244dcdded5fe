// Runs one build step of a package or subpackage. A step consists of, in this order:
//
// 1. the before_STEP functions of the hooks, the recipe and the easyblock;
// 2. the recipe's STEP function, or else the easyblock's, or else the default action;
// 3. the after_STEP functions of the easyblock, the recipe and the hooks.
#pragma once

#include "worker/worker.h"

typedef bool step_action(struct worker *worker, struct error *error);

// The engine's contributions to a step. Each may be nullptr.
struct step_actions {
    step_action *default_action;
    step_action *after_main;      // runs between 2 and 3, even if a Lua function is the main action
    step_action *after_easyblock; // runs after the easyblock's after_STEP function
};

// Runs `step` for `worker` with the engine's `actions`, unless the recipe or an option skips the
// step. Fails if any part of the step fails; an error with STATUS_GENERAL gets the step's status.
[[nodiscard]] bool step_run(struct worker *worker, enum step_id step,
                            const struct step_actions *actions, struct error *error);

// Logs the start of `step` under `title`. In a real build, also reports the step to the scheduler.
void step_report_start(struct worker *worker, enum step_id step, const char *title,
                       bool is_skipped);
