#include "base/cgroup.h"

#include "base/file.h"
#include "base/path.h"

#include <limits.h>
#include <stdlib.h>
#include <sys/sysinfo.h>

constexpr size_t MAX_CONTROL_FILE_BYTES = 8192;

// Version 1 represents "no limit" as a number near LLONG_MAX.
constexpr long long NO_LIMIT = LLONG_MAX / 4;

const char *cgroup_read_file(const char *directory, const char *name)
{
    return file_read_range(path_join(directory, name), 0, MAX_CONTROL_FILE_BYTES).bytes;
}

string_list cgroup_list_directories(const char *membership, const char *root,
                                    const char *controller)
{
    string_list directories = {}, lines = str_split_lines(membership);
    EACH (line, lines) { // number:controllers:path
        const char *controllers = strchr(*line, ':');
        const char *group = controllers ? strchr(++controllers, ':') : nullptr;
        if (!group)
            continue;
        controllers = str_ndup(controllers, (size_t)(group - controllers));
        if (*controllers && !string_list_contains(str_split(controllers, ","), controller))
            continue;
        const char *mount = path_join(root, controllers);
        for (const char *directory = str_format("%s%s", mount, group + 1);
             path_is_within(directory, mount); directory = path_dirname(directory))
            PUSH(directories, directory);
    }
    return directories;
}

static long long min_bytes(long long a, long long b)
{
    return a < b ? a : b;
}

static long long read_byte_count(const char *group, const char *name, long long default_value)
{
    long long number;
    return str_parse_integer(str_trim(cgroup_read_file(group, name)), &number)
               ? min_bytes(number, NO_LIMIT)
               : default_value;
}

// The rest of a cgroup's memory is page cache, which the kernel reclaims on demand.
static long long get_unreclaimable_bytes(const char *group)
{
    const char *statistics = str_format("\n%s", cgroup_read_file(group, "memory.stat"));
    string_list names = strstr(statistics, "\ntotal_rss ") ? STRING_LIST("total_rss", "total_shmem")
                                                           : STRING_LIST("anon", "shmem");
    long long used_bytes = 0;
    EACH (name, names) {
        const char *line = strstr(statistics, str_format("\n%s ", *name));
        used_bytes += line ? min_bytes(strtoll(strchr(line, ' '), nullptr, 10), NO_LIMIT) : 0;
    }
    return used_bytes;
}

long long cgroup_get_free_memory(const char *membership, const char *root, long long free_swap)
{
    long long memory = NO_LIMIT, swap = free_swap, memory_and_swap = NO_LIMIT;
    string_list groups = cgroup_list_directories(membership, root, "memory");
    EACH (group, groups) {
        long long limit = min_bytes(read_byte_count(*group, "memory.max", NO_LIMIT),
                                    read_byte_count(*group, "memory.limit_in_bytes", NO_LIMIT));
        swap = min_bytes(swap, read_byte_count(*group, "memory.swap.max", NO_LIMIT) -
                                   read_byte_count(*group, "memory.swap.current", 0));
        if (limit == NO_LIMIT)
            continue;
        long long used_bytes = get_unreclaimable_bytes(*group);
        memory = min_bytes(memory, limit - used_bytes);
        memory_and_swap = min_bytes(
            memory_and_swap,
            read_byte_count(*group, "memory.memsw.limit_in_bytes", NO_LIMIT) - used_bytes);
    }
    if (memory == NO_LIMIT)
        return LLONG_MAX;
    long long free_bytes = min_bytes(memory + (swap > 0 ? swap : 0), memory_and_swap);
    return free_bytes > 0 ? free_bytes : 0;
}

long long process_get_free_memory(void)
{
    struct sysinfo host = {};
    sysinfo(&host);
    return cgroup_get_free_memory(cgroup_read_file("/proc/self", "cgroup"), CGROUP_ROOT,
                                  (long long)host.freeswap * host.mem_unit);
}
