// Runs independent jobs on idle cores.
#pragma once

#include <pthread.h>
#include <stddef.h>

// Starts a `thread` that calls `function` with `argument`. All signals are blocked in it, so that
// they interrupt the waits of the main thread. Returns false if the thread cannot be created.
[[nodiscard]] bool thread_start(pthread_t *thread, void *(*function)(void *), void *argument);

typedef void parallel_job(size_t index, void *context);

// Calls `job` with `context` for each index below `count`, in any order. It uses this thread and up
// to `max_extra_threads` more, as far as cores are idle. A job may call this function too. On
// return, all threads have exited, and the jobs' allocations are in the caller's arena.
void parallel_for_each(size_t count, size_t max_extra_threads, parallel_job *job, void *context);
// Limits this process to `thread_count` working threads. Call it before parallel_for_each().
void parallel_set_max_threads(int thread_count);
