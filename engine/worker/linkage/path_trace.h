// Resolves a path one component at a time, to show what it depends on besides its final target.
#pragma once

#include "base/string.h"

struct path_trace {
    string_list visited; // the canonical path of every directory, symlink and file on the way
    const char *target;  // components that do not exist are resolved lexically
};

// Returns the trace of the absolute `path`, which need not exist.
struct path_trace path_trace_resolve(const char *path);

// Returns true if `trace` visits one of the canonical `directories`, or anything below one.
bool path_trace_enters(struct path_trace trace, string_list directories);
