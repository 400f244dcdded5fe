// Starts a program without copying this process's address space.
#pragma once

#include "base/key_value.h"

#include <sys/types.h>

typedef LIST(int) descriptor_list;

struct spawn_request {
    string_list arguments; // the first is the program's path
    kv_list environment;
    const char *directory; // nullptr for the current directory
    const int *streams;    // the three standard streams
    descriptor_list inherited_descriptors;
    bool starts_session; // with streams[0] as its controlling terminal, if that is a terminal
};

// Starts the program of `request` with default signal handling, and sets `child` to its process ID.
// Fails if the directory cannot be entered or the program cannot be executed.
[[nodiscard]] bool spawn_program(const struct spawn_request *request, pid_t *child,
                                 struct error *error);
