// Protects the installations that running eb-lite processes use. Each run declares the modules of
// its plan, so that no other run removes them. Each build also holds a shared lock on its
// dependencies, so that no other run replaces them.
#pragma once

#include "base/lock.h"
#include "store/store.h"

// Declares that this run uses `modules` in `store`, until the caller releases `lock`. Fails if the
// lock file cannot be written.
[[nodiscard]] bool active_runs_declare_modules(struct lock *lock, const struct store *store,
                                               string_list modules, struct error *error);
// Returns the modules that running processes have declared in `store`, and removes the declarations
// of processes that have died.
string_list active_runs_collect_and_prune(const struct store *store);

// Acquires `lock` as a shared lock on the installations in `directories` of `store`. The lock is
// valid only if the caller then finds no exclusive lock on any of them. Fails if the lock file
// cannot be written.
[[nodiscard]] bool shared_lock_acquire(struct lock *lock, const struct store *store,
                                       string_list directories, struct error *error);
// Waits until no shared lock in `store` covers the installation at `paths`, on which the caller
// holds the exclusive lock. `on_wait`, `context` and the failures are those of lock_acquire().
[[nodiscard]] bool shared_locks_wait(const struct store *store, const struct install_paths *paths,
                                     lock_wait_callback *on_wait, void *context,
                                     struct error *error);
