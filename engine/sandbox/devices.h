// The device nodes that a build may open.
#pragma once

#include "base/string.h"

constexpr char BASIC_DEVICES[] =
    "/dev/null /dev/zero /dev/full /dev/random /dev/urandom /dev/tty /dev/ptmx /dev/pts";

// Returns this host's device nodes, and directories of nodes, for GPUs, RDMA and MPI's shared
// memory.
string_list devices_find_accelerators(void);
// Returns true if the canonical `path` is such an accelerator device, or is below one.
bool devices_is_accelerator(const char *path);
