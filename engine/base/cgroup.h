// The resource limits that a batch system sets through control groups, version 1 or 2. In each
// function, `membership` is the content of /proc/self/cgroup and `root` is the directory under
// which the hierarchies are mounted.
#pragma once

#include "base/string.h"

#define CGROUP_ROOT "/sys/fs/cgroup"

// Returns the directories of the process's cgroup for `controller` and of all its ancestors.
string_list cgroup_list_directories(const char *membership, const char *root,
                                    const char *controller);
// Returns the content of the file `name` in `directory`, or "" if it cannot be read.
const char *cgroup_read_file(const char *directory, const char *name);
// Returns how many more bytes fit under the lowest memory limit, or LLONG_MAX if there is no limit.
// Files in a tmpfs count as used. The part of the host's `free_swap` bytes that the cgroups may use
// counts as free.
long long cgroup_get_free_memory(const char *membership, const char *root, long long free_swap);
// Returns cgroup_get_free_memory() for this process.
long long process_get_free_memory(void);
