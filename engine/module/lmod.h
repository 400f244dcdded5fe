// Runs Lmod to load modules.
#pragma once

#include "base/key_value.h"

// Sets `program` to the path of Lmod's `lmod` executable: LMOD_CMD if that is set, or else the one
// in a standard location. Fails with STATUS_MODULE if there is no such executable.
[[nodiscard]] bool lmod_find_program(const char **program, struct error *error);
// Runs `module` with each of `commands` in `environment`, which must have LMOD_CMD, and replaces
// `environment` by the result. A command is shell text, such as "load a/1 b/2". Fails with
// STATUS_MODULE and Lmod's message if a command fails.
[[nodiscard]] bool lmod_run_commands(string_list commands, kv_list *environment,
                                     struct error *error);
// Adds the exported bash function `module` to `environment`.
void lmod_add_shell_function(kv_list *environment);
// Removes the user's spider caches, which would hide a new module for up to a day.
void lmod_remove_user_cache(void);
