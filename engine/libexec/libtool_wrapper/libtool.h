// The parts of eb-lite-libtool-wrapper. Its compile mode and its link mode each record one run of
// the package's own libtool script, and replay that run for later calls that differ only in
// filenames.
#pragma once

#include "base/key_value.h"

// A parsed command line of the libtool script.
struct libtool_call {
    const char *cache_directory; // contains the recordings
    const char *shell, *script;  // absolute paths
    const char *mode;
    string_list options; // libtool's own, except --mode and --silent
    string_list command; // the compiler and its arguments
    bool is_silent;
    // Starts the key of every recording: the script's hash, the mode, the options and the
    // environment.
    const char *context;
};

// Produces the files that libtool would for `call` in compile mode. Returns the exit status, which
// is LIBTOOL_WRAPPER_DECLINED if the script itself must run.
int libtool_compile(const struct libtool_call *call);

// Produces the files that libtool would for `call` in link mode, if they are a convenience library.
// Returns the exit status, which is LIBTOOL_WRAPPER_DECLINED if the script itself must run.
int libtool_archive(const struct libtool_call *call);

// Acts as the mock compiler while libtool_compile() records a run: stores `command` and the
// environment in the working directory, and writes a mock object. Returns the exit status.
int libtool_record_compiler_call(string_list command);

// Returns the command line that runs the script of `call` on `command`, bypassing the wrapper. With
// `is_silent`, the command line includes --silent.
string_list libtool_make_command(const struct libtool_call *call, string_list command,
                                 bool is_silent);

// Runs `command` in `environment`, with all descriptors of this process. `stdout_fd` and
// `stderr_fd` replace the output streams, unless they are -1. Returns the wait status, or -1 if the
// program cannot start or a bash function has its name.
int libtool_spawn(string_list command, kv_list environment, int stdout_fd, int stderr_fd);

// Returns true if the shell or make gives the variable `name` a different value in each directory.
// libtool only passes such a variable on, so a recording does not depend on its value.
bool libtool_is_per_directory_variable(const char *name);

// Returns the `recorded` environment with the current values of the per-directory variables.
kv_list libtool_update_environment(kv_list recorded);

// Returns the recording that is stored under `key` in the cache of `call`, or an empty list.
kv_list libtool_load_recording(const struct libtool_call *call, const char *key);

// Stores `recording` under `key` in the cache of `call`. After a failure, the next call records
// again.
void libtool_store_recording(const struct libtool_call *call, const char *key, kv_list recording);

// Returns `path` with its last component replaced by `name`. The directory is not normalized.
const char *libtool_get_sibling_path(const char *path, const char *name);

// Returns true if `argument` is not empty and has no character that is special to a shell.
bool libtool_is_shell_safe(const char *argument);

// Returns the whole content of the in-memory file at `descriptor`.
struct buffer libtool_read_memfd(int descriptor);
