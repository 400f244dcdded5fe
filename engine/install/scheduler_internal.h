// The state of the scheduler, and the functions that the scheduler*.c files share.
#pragma once

#include "base/message.h"
#include "install/install.h"
#include "install/jobserver.h"
#include "install/module_load_cache.h"
#include "install/scheduler_state.h"

#include <poll.h>
#include <sys/types.h>

enum child_kind { CHILD_FETCH, CHILD_INSTALLER };

struct child {
    enum child_kind kind;
    pid_t pid;
    int channel;
    const struct package *package;

    struct fetch_task fetch; // for CHILD_FETCH

    // For CHILD_INSTALLER.
    struct token_lease *lease;
    int load_cache_file;
    bool has_reported_success; // it is only removing its workspace
};

struct scheduler {
    const struct plan *plan;
    struct build_settings settings; // a copy, from which unreachable caches are removed
    struct build_host host;
    event_listener *listener;
    void *listener_context;

    struct scheduler_state state;
    struct jobserver jobserver;
    struct load_cache load_cache;
    LIST(struct child) children;
    LIST(struct pollfd) poll_descriptors;

    // These arrays are indexed by package index.
    struct build_result *results;
    double *start_times;           // 0 until a child has started for the package
    const char *const *cache_keys; // nullptr if the run uses no binary cache
};

// Returns the result of `package` in `scheduler`.
static inline struct build_result *scheduler_get_result(const struct scheduler *scheduler,
                                                        const struct package *package)
{
    return &scheduler->results[package->index];
}

// scheduler_child.c

// In the new process for `child`: runs its fetch or installation with the settings of `scheduler`,
// reports a failure on its channel, and exits. The process is terminated if `parent` exits first.
[[noreturn]] void scheduler_run_child(const struct scheduler *scheduler, const struct child *child,
                                      pid_t parent);

// scheduler_messages.c

// Passes an event of `type` about `package` to the listener of `scheduler`. `text` may be nullptr.
void scheduler_emit_event(const struct scheduler *scheduler, enum event_type type,
                          const struct package *package, const char *text);
// Completes `event` with the package and source of the fetch `child`, and passes it to the listener
// of `scheduler`.
void scheduler_emit_fetch_event(const struct scheduler *scheduler, const struct child *child,
                                struct event event);
// Applies `message` from `child` to the results, jobserver and state machine of `scheduler`, and
// emits its event. An installer's channel also carries what its worker sends from inside the
// sandbox, so a message for another kind of child is ignored.
void scheduler_handle_message(struct scheduler *scheduler, struct child *child,
                              const struct message *message);
