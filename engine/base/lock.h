// Exclusive locks on shared file systems, where fcntl locks may fail or silently apply to one node
// only. Each lock is therefore also a lease: a symlink that identifies the holder, who refreshes
// its time periodically. A lease is broken when its holder is known to be dead or it has expired.
#pragma once

#include "base/error.h"

#include <pthread.h>
#include <semaphore.h>

constexpr int LEASE_SECONDS = 90;

// A lock must stay at the same address while it is held.
struct lock {
    const char *path, *lease_path;
    const char *token; // the lease's target, which identifies this process
    int descriptor;    // a process that inherits it keeps the lock on this node
    int stop_pipe[2];  // closing the write end stops the heartbeat
    pthread_t heartbeat_thread;
    sem_t heartbeat_started;
};

// Is called once when another process holds a lock. Returns true to wait for the lock.
typedef bool lock_wait_callback(void *context);
// A callback that never waits.
lock_wait_callback lock_do_not_wait;

// Acquires `lock` on the file `path`, whose content is the caller's. If the lock is busy,
// `should_wait` is called with `context`; with nullptr, the call waits. Fails if the file cannot be
// written, `should_wait` returns false, or the wait is interrupted.
[[nodiscard]] bool lock_acquire(struct lock *lock, const char *path,
                                lock_wait_callback *should_wait, void *context,
                                struct error *error);
// Returns false if this process was suspended for so long that another one has taken over `lock`.
bool lock_is_held(const struct lock *lock);
// Releases `lock`. Removes its file unless `keep_file` is set, because quotas count files.
void lock_release(struct lock *lock, bool keep_file);
