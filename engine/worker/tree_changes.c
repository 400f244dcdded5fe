#include "worker/tree_changes.h"

#include "base/directory.h"

static constexpr long POLL_NANOSECONDS = 250 * 1000;

struct change_search {
    struct timespec start;
    bool include_directories;
};

static bool is_earlier(struct timespec first, struct timespec second)
{
    return first.tv_sec != second.tv_sec ? first.tv_sec < second.tv_sec
                                         : first.tv_nsec < second.tv_nsec;
}

// The kernel stamps files with the coarse clock, which lags behind the exact one.
struct timespec changes_take_timestamp(void)
{
    struct timespec exact, coarse;
    clock_gettime(CLOCK_REALTIME, &exact);
    for (;;) {
        clock_gettime(CLOCK_REALTIME_COARSE, &coarse);
        if (is_earlier(exact, coarse))
            return coarse;
        nanosleep(&(struct timespec){.tv_nsec = POLL_NANOSECONDS}, nullptr);
    }
}

[[nodiscard]] static bool check_unchanged(const char *path, const struct stat *status,
                                          void *context, struct error *error)
{
    const struct change_search *search = context;
    struct timespec start = search->start;
    if (status->st_ctim.tv_nsec == 0) // Lustre stores whole seconds
        start.tv_nsec = 0;
    if (is_earlier(status->st_ctim, start) ||
        (S_ISDIR(status->st_mode) && !search->include_directories))
        return true;
    return fail(error, STATUS_GENERAL, "%s has changed", path);
}

bool changes_exist_since(const char *directory, struct timespec start, bool include_directories)
{
    struct error first_change;
    return !tree_walk(directory, check_unchanged,
                      &(struct change_search){start, include_directories}, &first_change);
}
