// The scheduler's state machine. It decides which fetch or installation starts next, and what the
// end of one means for the other packages. It starts no process and does no I/O.
//
// After a failure no installation starts, unless `keep_going` is set; those that are running
// finish. A failed installation also cancels the fetches. A failed fetch does not, so that one run
// reports every missing source. The dependents of a failed package stay in PACKAGE_WAITING.
#pragma once

#include "base/interrupt.h"
#include "base/step.h"
#include "install/priority_queue.h"

constexpr size_t MAX_CONCURRENT_FETCHES = 4;

enum package_state {
    PACKAGE_WAITING, // for a cache lookup, a source or a dependency
    PACKAGE_READY,   // for a job token
    PACKAGE_RUNNING,

    // The final states.
    PACKAGE_KEPT,    // its action is ACTION_KEEP, and its dependencies have completed
    PACKAGE_FETCHED, // in a fetch-only run
    PACKAGE_COMPLETED,
    PACKAGE_FETCH_FAILED,
    PACKAGE_INSTALL_FAILED,
};

// Where the files of a package come from. A failed restore falls back to METHOD_BUILD.
enum install_method {
    METHOD_BUILD,
    METHOD_LOOK_UP_THEN_RESTORE, // the sources are fetched only after a cache miss
    METHOD_FETCH_THEN_RESTORE,   // the cache key is not known until the sources are fetched
};

// The inputs of the state machine.
struct scheduler_config {
    const struct plan *plan;
    const long long *priorities;        // by package index
    const enum install_method *methods; // by package index
    bool keep_going, is_fetch_only;

    // Is called once for each package that reaches a final state.
    void (*on_package_finished)(const struct package *package, enum package_state final_state,
                                void *context);
    // Is called when a failure has made the running fetches useless.
    void (*on_fetches_cancelled)(void *context);
    void *context;
};

struct package_progress {
    enum package_state state;
    size_t pending_count; // of the cache lookups, sources and dependencies that it waits for
    size_t started_source_count, finished_source_count;
    bool needs_cache_lookup, has_queued_sources, has_failed_fetch;
    bool is_restoring; // its next or current installation is from a binary cache
    LIST(const struct package *) dependents;
};

struct scheduler_state {
    struct scheduler_config config;
    struct package_progress *packages; // by package index
    struct priority_queue fetch_queue, ready_queue;
    size_t running_fetch_count;
    bool are_installs_stopped, are_fetches_stopped, is_interrupted;
};

// The download of one source of `package`, or the lookup of `package` in the binary caches.
struct fetch_task {
    const struct package *package;
    bool is_cache_lookup;
    size_t source_index; // 0 for a cache lookup
};

enum fetch_outcome { OUTCOME_FETCHED, OUTCOME_CACHE_HIT, OUTCOME_CACHE_MISS, OUTCOME_FAILED };

// Returns the number of sources that must be fetched to install `package` from source.
size_t package_count_sources(const struct package *package);

// Initializes `state` from `config`. Packages that have nothing to wait for become ready or finish,
// so this may call `config->on_package_finished`.
void scheduler_state_init(struct scheduler_state *state, const struct scheduler_config *config);

// Sets `task` to the next fetch of `state`, which then counts as running. Returns false if no fetch
// may start now.
[[nodiscard]] bool scheduler_state_start_fetch(struct scheduler_state *state,
                                               struct fetch_task *task);
// Records in `state` that `task` has ended with `outcome`. A package with a failed source fails
// once all its sources have ended. The outcome is ignored if the fetches have been stopped.
void scheduler_state_finish_fetch(struct scheduler_state *state, const struct fetch_task *task,
                                  enum fetch_outcome outcome);

// Returns true if an installation of `state` may start now.
bool scheduler_state_can_start_install(const struct scheduler_state *state);
// Returns the ready package of `state` with the highest priority, which then counts as running.
// scheduler_state_can_start_install() must be true.
const struct package *scheduler_state_start_install(struct scheduler_state *state);
// Records in `state` that the installation of the running `package` has ended, with success if
// `has_succeeded` is true.
void scheduler_state_finish_install(struct scheduler_state *state, const struct package *package,
                                    bool has_succeeded);

// Returns true if the running `package` of `state`, which has failed in `failed_step`, should be
// built from source because the failure was that of a restore.
bool scheduler_state_can_retry(const struct scheduler_state *state, const struct package *package,
                               enum step_id failed_step);
// Queues the running `package` of `state` again, for a build from source.
void scheduler_state_retry_from_source(struct scheduler_state *state,
                                       const struct package *package);

// Records in `state` that the run was interrupted: nothing starts or is retried after this.
void scheduler_state_interrupt(struct scheduler_state *state);
