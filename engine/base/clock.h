// The clock for durations and timeouts.
#pragma once

#include <time.h>

// Returns the time of the monotonic clock in seconds.
static inline double get_monotonic_seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}
