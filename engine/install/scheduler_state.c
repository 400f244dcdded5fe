#include "install/scheduler_state.h"

#include "base/interrupt.h"

size_t package_count_sources(const struct package *package)
{
    return package->action == ACTION_BUILD ? package->recipe->sources.count : 0;
}

static void set_final_state(struct scheduler_state *state, const struct package *package,
                            enum package_state final_state)
{
    state->packages[package->index].state = final_state;
    state->config.on_package_finished(package, final_state, state->config.context);
}

static void fail_package(struct scheduler_state *state, const struct package *package,
                         enum package_state final_state)
{
    set_final_state(state, package, final_state);
    if (state->config.keep_going)
        return;
    state->are_installs_stopped = true;
    if (final_state == PACKAGE_INSTALL_FAILED) {
        state->are_fetches_stopped = true;
        state->config.on_fetches_cancelled(state->config.context);
    }
}

static void complete_package(struct scheduler_state *state, const struct package *package,
                             enum package_state final_state);

// Moves `package` out of PACKAGE_WAITING if it has nothing left to wait for.
static void update_readiness(struct scheduler_state *state, const struct package *package)
{
    struct package_progress *progress = &state->packages[package->index];
    if (progress->state != PACKAGE_WAITING || progress->pending_count)
        return;
    if (package->action == ACTION_KEEP) {
        complete_package(state, package, PACKAGE_KEPT);
    } else if (state->config.is_fetch_only) {
        complete_package(state, package, PACKAGE_FETCHED);
    } else {
        progress->state = PACKAGE_READY;
        priority_queue_push(&state->ready_queue, package);
    }
}

static void satisfy_prerequisite(struct scheduler_state *state, const struct package *package)
{
    state->packages[package->index].pending_count--;
    update_readiness(state, package);
}

static void complete_package(struct scheduler_state *state, const struct package *package,
                             enum package_state final_state)
{
    set_final_state(state, package, final_state);
    EACH (dependent, state->packages[package->index].dependents)
        satisfy_prerequisite(state, *dependent);
}

static void queue_sources(struct scheduler_state *state, const struct package *package)
{
    struct package_progress *progress = &state->packages[package->index];
    if (progress->has_queued_sources || !package_count_sources(package))
        return;
    progress->has_queued_sources = true;
    progress->pending_count += package_count_sources(package);
    priority_queue_push(&state->fetch_queue, package);
}

static void add_prerequisites(struct scheduler_state *state, const struct package *package)
{
    struct package_progress *progress = &state->packages[package->index];
    if (!state->config.is_fetch_only) {
        package_list dependencies = package_get_all_dependencies(package);
        EACH (dependency, dependencies)
            PUSH(state->packages[(*dependency)->index].dependents, package);
        progress->pending_count = dependencies.count;
    }
    enum install_method method = state->config.methods[package->index];
    if (method == METHOD_LOOK_UP_THEN_RESTORE) {
        progress->needs_cache_lookup = true;
        progress->pending_count++;
        priority_queue_push(&state->fetch_queue, package);
    } else {
        progress->is_restoring = method == METHOD_FETCH_THEN_RESTORE;
        queue_sources(state, package);
    }
}

void scheduler_state_init(struct scheduler_state *state, const struct scheduler_config *config)
{
    *state = (struct scheduler_state){
        .config = *config,
        .packages = arena_allocate(config->plan->packages.count * sizeof *state->packages),
        .fetch_queue.priorities = config->priorities,
        .ready_queue.priorities = config->priorities,
    };
    EACH (package, config->plan->packages)
        add_prerequisites(state, *package);
    EACH (package, config->plan->packages)
        update_readiness(state, *package);
}

bool scheduler_state_start_fetch(struct scheduler_state *state, struct fetch_task *task)
{
    if (state->are_fetches_stopped || !state->fetch_queue.packages.count ||
        state->running_fetch_count >= MAX_CONCURRENT_FETCHES)
        return false;
    const struct package *package = state->fetch_queue.packages.items[0];
    struct package_progress *progress = &state->packages[package->index];
    *task =
        (struct fetch_task){.package = package, .is_cache_lookup = progress->needs_cache_lookup};
    progress->needs_cache_lookup = false;
    if (!task->is_cache_lookup)
        task->source_index = progress->started_source_count++;
    // The package stays in the queue until its last source has started.
    if (task->is_cache_lookup || progress->started_source_count == package_count_sources(package))
        priority_queue_pop(&state->fetch_queue);
    state->running_fetch_count++;
    return true;
}

void scheduler_state_finish_fetch(struct scheduler_state *state, const struct fetch_task *task,
                                  enum fetch_outcome outcome)
{
    const struct package *package = task->package;
    struct package_progress *progress = &state->packages[package->index];
    state->running_fetch_count--;
    if (state->are_fetches_stopped)
        return;
    if (!task->is_cache_lookup)
        progress->finished_source_count++;

    if (outcome == OUTCOME_FAILED)
        progress->has_failed_fetch = true;
    else if (outcome == OUTCOME_CACHE_HIT)
        progress->is_restoring = true;
    else if (outcome == OUTCOME_CACHE_MISS)
        queue_sources(state, package);

    if (!progress->has_failed_fetch)
        satisfy_prerequisite(state, package);
    else if (task->is_cache_lookup ||
             progress->finished_source_count == package_count_sources(package))
        fail_package(state, package, PACKAGE_FETCH_FAILED);
}

bool scheduler_state_can_start_install(const struct scheduler_state *state)
{
    return !state->are_installs_stopped && state->ready_queue.packages.count;
}

const struct package *scheduler_state_start_install(struct scheduler_state *state)
{
    const struct package *package = priority_queue_pop(&state->ready_queue);
    state->packages[package->index].state = PACKAGE_RUNNING;
    return package;
}

void scheduler_state_finish_install(struct scheduler_state *state, const struct package *package,
                                    bool has_succeeded)
{
    if (has_succeeded)
        complete_package(state, package, PACKAGE_COMPLETED);
    else
        fail_package(state, package, PACKAGE_INSTALL_FAILED);
}

// Whatever is wrong with a cache entry, a build may still succeed. A failure to publish does not
// depend on where the files came from.
bool scheduler_state_can_retry(const struct scheduler_state *state, const struct package *package,
                               enum step_id failed_step)
{
    return state->packages[package->index].is_restoring && !state->is_interrupted &&
           failed_step != STEP_PUBLISH;
}

void scheduler_state_retry_from_source(struct scheduler_state *state, const struct package *package)
{
    struct package_progress *progress = &state->packages[package->index];
    progress->state = PACKAGE_WAITING;
    progress->is_restoring = false;
    queue_sources(state, package);
    update_readiness(state, package);
}

void scheduler_state_interrupt(struct scheduler_state *state)
{
    state->is_interrupted = true;
    state->are_installs_stopped = true;
    state->are_fetches_stopped = true;
}
