// The number of cores that this process may use.
#pragma once

// Returns the number of cores that this process's CPU affinity and cgroup quotas allow.
int cpu_count_usable(void);
// Returns the lowest CPU quota in cores, rounded up, or 0 if there is none. `membership` is the
// content of /proc/self/cgroup, and `root` is the directory of the cgroup mounts.
int cgroup_get_cpu_quota(const char *membership, const char *root);
