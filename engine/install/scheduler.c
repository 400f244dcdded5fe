// Runs a plan: forks a child process for each fetch and each installation when the state machine in
// scheduler_state.c allows it, and polls the children until all have exited.
#include "install/scheduler_internal.h"

#include "base/channel.h"
#include "base/clock.h"
#include "base/descriptor.h"
#include "base/interrupt.h"
#include "base/process.h"
#include "install/cache_key.h"
#include "install/installer.h"
#include "install/preflight.h"
#include "store/active_runs.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

// poll() needs a timeout because a signal may arrive just before the call.
constexpr int MAX_POLL_MILLISECONDS = 100;

// Starting children.

// Forks a process for `child` and adds it to the scheduler's children. On failure, sets the error
// in the result of the child's package.
[[nodiscard]] static bool start_child(struct scheduler *scheduler, struct child child)
{
    struct error *error = &scheduler_get_result(scheduler, child.package)->error;
    int ends[2];
    if (!channel_open(ends, error))
        return false;
    pid_t parent = getpid();
    fflush(nullptr);
    child.pid = fork();
    if (child.pid < 0) {
        error_set_system(error, "cannot start a process for %s", child.package->module);
        close(ends[0]);
        close(ends[1]);
        return false;
    }
    if (child.pid == 0) {
        close(ends[0]);
        child.channel = ends[1];
        scheduler_run_child(scheduler, &child, parent);
    }
    close(ends[1]);
    child.channel = ends[0];
    if (child.kind == CHILD_INSTALLER)
        child.lease->channel = child.channel;
    PUSH(scheduler->children, child);
    return true;
}

static void start_fetches(struct scheduler *scheduler)
{
    struct fetch_task task;
    while (scheduler_state_start_fetch(&scheduler->state, &task)) {
        double *start_time = &scheduler->start_times[task.package->index];
        if (*start_time <= 0)
            *start_time = get_monotonic_seconds();
        struct child child = {.kind = CHILD_FETCH, .package = task.package, .fetch = task};
        if (!start_child(scheduler, child))
            scheduler_state_finish_fetch(&scheduler->state, &task, OUTCOME_FAILED);
    }
}

static void start_installers(struct scheduler *scheduler)
{
    while (scheduler_state_can_start_install(&scheduler->state)) {
        struct token_lease *lease = jobserver_acquire_lease(&scheduler->jobserver);
        if (!lease)
            return;
        const struct package *package = scheduler_state_start_install(&scheduler->state);
        scheduler->start_times[package->index] = get_monotonic_seconds();
        scheduler_emit_event(scheduler, EVENT_START, package, nullptr);
        AUTO_CLOSE int load_cache_file = load_cache_take_file(
            &scheduler->load_cache, installer_get_lmod_commands(&scheduler->settings, package));
        struct child child = {.kind = CHILD_INSTALLER,
                              .package = package,
                              .lease = lease,
                              .load_cache_file = load_cache_file};
        if (!start_child(scheduler, child)) {
            jobserver_release_lease(&scheduler->jobserver, lease);
            scheduler_state_finish_install(&scheduler->state, package, false);
        }
    }
}

// Children that have exited.

static void register_module_loads(struct scheduler *scheduler, const struct package *package)
{
    load_cache_add_consumer(&scheduler->load_cache,
                            installer_get_lmod_commands(&scheduler->settings, package));
}

static void retry_from_source(struct scheduler *scheduler, const struct package *package)
{
    struct build_result *result = scheduler_get_result(scheduler, package);
    const char *command = result->command ? str_format(" (%s)", result->command) : "";
    scheduler_emit_event(
        scheduler, EVENT_NOTICE, package,
        str_format("building from source, because %s%s", result->error.message, command));
    *result = (struct build_result){.sources = result->sources, .step = STEP_NONE};
    register_module_loads(scheduler, package);
    scheduler_state_retry_from_source(&scheduler->state, package);
}

// Sets the error of `result` for a child that has failed without a MESSAGE_FAILED.
static void set_default_error(struct build_result *result, int wait_status)
{
    if (!result->error.message)
        error_set(&result->error, STATUS_GENERAL, "a child process of eb-lite %s",
                  wait_status ? format_wait_status(wait_status) : "exited without a result");
}

static enum fetch_outcome get_fetch_outcome(const struct fetch_task *task,
                                            const struct build_result *result)
{
    if (result->error.message)
        return OUTCOME_FAILED;
    if (!task->is_cache_lookup)
        return OUTCOME_FETCHED;
    return result->is_restoring ? OUTCOME_CACHE_HIT : OUTCOME_CACHE_MISS;
}

static void handle_fetch_exit(struct scheduler *scheduler, const struct child *child,
                              int wait_status)
{
    struct build_result *result = scheduler_get_result(scheduler, child->package);
    scheduler_emit_fetch_event(scheduler, child, (struct event){.type = EVENT_FETCH_END});
    if (wait_status && !scheduler->state.are_fetches_stopped)
        set_default_error(result, wait_status);
    scheduler_state_finish_fetch(&scheduler->state, &child->fetch,
                                 get_fetch_outcome(&child->fetch, result));
}

static void handle_installer_failure(struct scheduler *scheduler, const struct child *child,
                                     int wait_status)
{
    struct build_result *result = scheduler_get_result(scheduler, child->package);
    jobserver_release_lease(&scheduler->jobserver, child->lease);
    set_default_error(result, wait_status);
    if (is_interrupted()) // the signal may have arrived since the main loop checked
        scheduler_state_interrupt(&scheduler->state);
    if (scheduler_state_can_retry(&scheduler->state, child->package, result->step))
        retry_from_source(scheduler, child->package);
    else
        scheduler_state_finish_install(&scheduler->state, child->package, false);
}

static void reap_child(struct scheduler *scheduler, size_t child_index)
{
    struct child child = scheduler->children.items[child_index];
    scheduler->children.items[child_index] = scheduler->children.items[--scheduler->children.count];
    int wait_status = 0;
    close(child.channel);
    TEMP_FAILURE_RETRY(waitpid(child.pid, &wait_status, 0));
    if (child.kind == CHILD_FETCH)
        handle_fetch_exit(scheduler, &child, wait_status);
    else if (!child.has_reported_success)
        handle_installer_failure(scheduler, &child, wait_status);
}

// The state machine's callbacks.

static void handle_package_finished(const struct package *package, enum package_state final_state,
                                    void *context)
{
    struct scheduler *scheduler = context;
    if (final_state == PACKAGE_KEPT)
        return;
    struct build_result *result = scheduler_get_result(scheduler, package);
    if (final_state == PACKAGE_FETCH_FAILED || final_state == PACKAGE_INSTALL_FAILED)
        result->status = BUILD_FAILED;
    else if (final_state == PACKAGE_FETCHED || installer_stops_early(&scheduler->settings, package))
        result->status = BUILD_STOPPED;
    else
        result->status = BUILD_SUCCEEDED;
    if (final_state == PACKAGE_FETCH_FAILED)
        result->step = STEP_FETCH;
    double start_time = scheduler->start_times[package->index];
    result->elapsed_seconds = start_time > 0 ? get_monotonic_seconds() - start_time : 0;
    scheduler_emit_event(scheduler, EVENT_END, package, nullptr);
}

static void terminate_fetches(void *context)
{
    const struct scheduler *scheduler = context;
    EACH (child, scheduler->children)
        if (child->kind == CHILD_FETCH)
            kill(child->pid, SIGTERM);
}

// Initialization and the main loop.

static bool can_restore_package(const struct scheduler *scheduler, const struct package *package)
{
    const struct build_settings *settings = &scheduler->settings;
    if ((package->is_requested && settings->rebuild) || install_has_last_step(settings, package))
        return false;
    return scheduler->cache_keys && package->action == ACTION_BUILD && !package->is_alias &&
           !package_needs_network(package);
}

// Returns the method for `package`, and stores in its result what that method already determines.
static enum install_method select_install_method(struct scheduler *scheduler,
                                                 const struct package *package)
{
    if (!can_restore_package(scheduler, package))
        return METHOD_BUILD;
    struct build_result *result = scheduler_get_result(scheduler, package);
    string_list digests;
    if (!scheduler->cache_keys[package->index] ||
        !cache_key_predict_source_digests(package->recipe, &scheduler->settings.fetch, &digests)) {
        result->is_restoring = true;
        return METHOD_FETCH_THEN_RESTORE;
    }
    for (size_t i = 0; i < digests.count; i++)
        result->sources[i].sha256 = digests.items[i];
    return METHOD_LOOK_UP_THEN_RESTORE;
}

static void initialize_state(struct scheduler *scheduler)
{
    const struct plan *plan = scheduler->plan;
    const struct build_settings *settings = &scheduler->settings;
    if (settings->cache.locations.count && scheduler->host.sandbox.name)
        scheduler->cache_keys = cache_key_precompute_all(plan, settings);
    enum install_method *methods = arena_allocate(plan->packages.count * sizeof *methods);
    EACH (entry, plan->packages) {
        const struct package *package = *entry;
        if (package->action != ACTION_KEEP)
            register_module_loads(scheduler, package);
        scheduler_get_result(scheduler, package)->sources =
            arena_allocate(package_count_sources(package) * sizeof(struct fetched_source));
        methods[package->index] = select_install_method(scheduler, package);
    }
    struct scheduler_config config = {
        .plan = plan,
        .priorities = priority_compute_all(plan, &settings->fetch),
        .methods = methods,
        .keep_going = settings->keep_going,
        .is_fetch_only = install_is_fetch_only(settings),
        .on_package_finished = handle_package_finished,
        .on_fetches_cancelled = terminate_fetches,
        .context = scheduler,
    };
    scheduler_state_init(&scheduler->state, &config);
}

// Handles one message from each child that has sent any, and reaps those that have exited.
static void poll_children(struct scheduler *scheduler, int timeout_milliseconds)
{
    size_t child_count = scheduler->children.count;
    scheduler->poll_descriptors.count = 0;
    EACH (child, scheduler->children)
        PUSH(scheduler->poll_descriptors,
             ((struct pollfd){.fd = child->channel, .events = POLLIN}));
    struct pollfd *descriptors = scheduler->poll_descriptors.items;
    if (poll(descriptors, child_count, timeout_milliseconds) <= 0)
        return;
    // The order is reversed because reap_child() moves the last child into the freed position.
    for (size_t i = child_count; i-- > 0;) {
        if (!descriptors[i].revents)
            continue;
        struct child *child = &scheduler->children.items[i];
        struct message message;
        enum receive_result result = channel_receive(child->channel, &message);
        if (result == RECEIVE_OK)
            scheduler_handle_message(scheduler, child, &message);
        else if (result == RECEIVE_CLOSED)
            reap_child(scheduler, i);
    }
}

static void run_event_loop(struct scheduler *scheduler)
{
    struct scheduler_state *state = &scheduler->state;
    for (;;) {
        if (is_interrupted()) {
            scheduler_state_interrupt(state);
            EACH (child, scheduler->children)
                kill(child->pid, SIGTERM);
        }
        start_fetches(scheduler);
        jobserver_reclaim_idle_tokens(&scheduler->jobserver,
                                      scheduler_state_can_start_install(state));
        start_installers(scheduler);
        bool is_contended = jobserver_distribute_tokens(&scheduler->jobserver,
                                                        scheduler_state_can_start_install(state));
        if (!scheduler->children.count)
            return;
        scheduler->listener(&(struct event){.type = EVENT_TICK}, scheduler->listener_context);
        poll_children(scheduler,
                      is_contended ? JOBSERVER_TICK_MILLISECONDS : MAX_POLL_MILLISECONDS);
    }
}

static bool will_write_modules(const struct plan *plan, const struct build_settings *settings)
{
    if (install_is_fetch_only(settings))
        return false;
    EACH (package, plan->packages)
        if (package_writes_module(*package))
            return true;
    return false;
}

bool install_plan(const struct plan *plan, const struct build_settings *settings,
                  event_listener *listener, void *context, struct build_result **results,
                  struct error *error)
{
    struct scheduler scheduler = {
        .plan = plan,
        .settings = *settings,
        .listener = listener,
        .listener_context = context,
        .jobserver = {.total_tokens = settings->jobs, .free_tokens = settings->jobs},
        .results = arena_allocate(plan->packages.count * sizeof *scheduler.results),
        .start_times = arena_allocate(plan->packages.count * sizeof *scheduler.start_times),
    };
    for (size_t i = 0; i < plan->packages.count; i++)
        scheduler.results[i].step = STEP_NONE;
    *results = scheduler.results;
    if (!preflight_check_plan(plan, settings, &scheduler.host, error))
        return false;
    if (scheduler.host.sandbox.name)
        listener(&(struct event){.type = EVENT_SANDBOX, .text = scheduler.host.sandbox.name},
                 context);

    struct lock run_lock;
    bool writes_modules = will_write_modules(plan, settings);
    if (writes_modules &&
        !active_runs_declare_modules(&run_lock, &settings->store,
                                     package_list_get_modules(plan->packages), error))
        return false;
    install_interrupt_handlers();
    initialize_state(&scheduler);
    run_event_loop(&scheduler);
    descriptor_close(&scheduler.host.lmod_preload.bytecode_descriptor);
    if (writes_modules)
        lock_release(&run_lock, false);
    return true;
}
