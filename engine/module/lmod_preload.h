// Speeds up Lmod. An Lmod call spends most of its time on compiling its own Lua code and on listing
// modules that it will not load. lmod_preload.lua avoids both, using the data that this file
// prepares once per run.
#pragma once

#include "base/key_value.h"
#include "base/process.h"

// Limits Lmod's listing of a directory on the module path.
struct lmod_directory_filter {
    const char *directory;
    string_list visible_names; // the entries that can affect the loading of any module
};

struct lmod_preload {
    const char *script;      // the text of lmod_preload.lua; nullptr if preloading is unavailable
    int bytecode_descriptor; // a memfd with Lmod's bytecode, sealed so that no build can change it
    LIST(struct lmod_directory_filter) filters;
};

// Runs Lmod once in `environment`, which must have LMOD_CMD, to record its bytecode, and creates a
// filter for each of `directories`, which are on its MODULEPATH. If that fails, the result has no
// `script`, and Lmod runs unmodified.
struct lmod_preload lmod_preload_create(kv_list environment, string_list directories);
// Makes lmod_run_commands() use `preload` in this process. Lmod falls back to an unmodified run if
// it needs a module that is not among `modules`.
void lmod_preload_enable(const struct lmod_preload *preload, string_list modules);
// Makes lmod_run_commands() use the enabled preload in the `helper` program too.
void lmod_preload_export_to_helper(struct process *helper);
// Makes `process` inherit the descriptors of the enabled preload, and returns the value for
// LUA_INIT. Returns nullptr if no preload is enabled.
const char *lmod_preload_inherit_descriptors(struct process *process);
