// Calls the Lua functions that recipes, easyblocks and site hooks define for the build steps.
//
// It is not an error if a function is not defined. Each call fails if the function raises an error;
// `status` is the exit status for a Lua error that has none of its own. A dry run has no files and
// no command output, so it only logs an error, unless the recipe or an option is the cause.
#pragma once

#include "worker/worker.h"

enum function_origin {
    ORIGIN_RECIPE,    // the recipe's `steps` table, which does not apply to subpackages
    ORIGIN_EASYBLOCK, // the `steps` table of the easyblock, or else of its nearest ancestor
    ORIGIN_HOOKS,     // every hooks file in order; hooks do not apply to subpackages
};

// Calls the step function `name` of `origin` for `worker`. Stores in `is_defined`, unless that is
// nullptr, whether such a function exists.
[[nodiscard]] bool step_function_call(struct worker *worker, enum function_origin origin,
                                      const char *name, enum status status, bool *is_defined,
                                      struct error *error);

// Calls the step function `name` of the easyblock of `worker`, with STATUS_GENERAL as the status.
[[nodiscard]] bool step_function_call_easyblock(struct worker *worker, const char *name,
                                                struct error *error);

// Calls the function `name` at the top level of the easyblock of `worker`, and stores its return
// value in `result`. The result is `&value_none` if no such function exists.
[[nodiscard]] bool step_function_query_easyblock(struct worker *worker, const char *name,
                                                 const struct value **result, struct error *error);

// Passes the generated modulefile `text` through the `module` hook of each hooks file, and replaces
// `text` with the result.
[[nodiscard]] bool step_function_call_module_hooks(struct worker *worker, const char **text,
                                                   struct error *error);
