// Caches the output of the host programs that every build would otherwise run. The scheduler runs
// them once and passes the results to each worker. A result is valid while the file that it depends
// on is unchanged.
#pragma once

#include "base/process.h"

// Runs the probes and caches their results in this process, from which its forks inherit them.
void host_probe_cache_populate(void);

// Makes the process `worker`, which has not started yet, inherit a private copy of the cache.
// Returns the descriptor of the copy, which the caller closes, or -1 if there is nothing to pass
// on.
int host_probe_cache_export(struct process *worker);

// Returns the output of `make_path` --version in `environment`, or "" if the program cannot run.
const char *host_get_make_version(const char *make_path, kv_list environment);

// Returns the output of `ldconfig -p`, or "" if the program cannot run.
const char *host_get_loader_cache(void);

// The settings that are compiled into the host's dynamic loader, or that it selects for this CPU.
struct loader_defaults {
    const char *lib, *platform; // the values of $LIB and $PLATFORM
    string_list subdirectories; // searched in every directory before the directory itself
    string_list directories;    // searched last
};

// Returns the settings of the host's loader. If the probe fails, the lists are empty and the tokens
// $LIB and $PLATFORM expand to themselves.
struct loader_defaults host_get_loader_defaults(void);
