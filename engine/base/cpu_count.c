#include "base/cpu_count.h"

#include "base/cgroup.h"

#include <sched.h>

constexpr int MAX_CORES = 8192;

// Version 2 has "quota period" in one file, and version 1 has a file for each.
static int read_quota(const char *directory)
{
    string_list words = str_split(str_format("%s %s %s", cgroup_read_file(directory, "cpu.max"),
                                             cgroup_read_file(directory, "cpu.cfs_quota_us"),
                                             cgroup_read_file(directory, "cpu.cfs_period_us")),
                                  " \n");
    long long quota, period;
    if (words.count < 2 || !str_parse_integer(words.items[0], &quota) ||
        !str_parse_integer(words.items[1], &period) || quota <= 0 || period <= 0)
        return 0;
    return quota / period >= MAX_CORES ? MAX_CORES : (int)((quota + period - 1) / period);
}

// Zero means no limit.
static int get_lower_limit(int a, int b)
{
    return a && (!b || a < b) ? a : b;
}

int cgroup_get_cpu_quota(const char *membership, const char *root)
{
    int lowest_quota = 0;
    string_list groups = cgroup_list_directories(membership, root, "cpu");
    EACH (group, groups)
        lowest_quota = get_lower_limit(lowest_quota, read_quota(*group));
    return lowest_quota;
}

int cpu_count_usable(void)
{
    cpu_set_t allowed[MAX_CORES / CPU_SETSIZE];
    int cores = sched_getaffinity(0, sizeof allowed, allowed) == 0
                    ? CPU_COUNT_S(sizeof allowed, allowed)
                    : 1;
    return get_lower_limit(
        cores, cgroup_get_cpu_quota(cgroup_read_file("/proc/self", "cgroup"), CGROUP_ROOT));
}
