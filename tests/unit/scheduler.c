// Tests of the scheduler's state machine, on plans that exist only in memory.
#include "base/interrupt.h"
#include "install/scheduler_state.h"
#include "support.h"

constexpr size_t MAX_PACKAGES = 12;

// A plan under construction, its state machine, and the callbacks that the state machine has made.
struct fixture {
    struct plan plan;
    struct scheduler_config config;
    struct scheduler_state state;
    long long priorities[MAX_PACKAGES];
    enum install_method methods[MAX_PACKAGES];
    size_t finish_counts[MAX_PACKAGES];
    size_t cancellation_count;
};

static void count_finish(const struct package *package, enum package_state final_state,
                         void *context)
{
    struct fixture *fixture = context;
    assert_true(final_state >= PACKAGE_KEPT);
    assert_int_equal(fixture->state.packages[package->index].state, final_state);
    fixture->finish_counts[package->index]++;
}

static void count_cancellation(void *context)
{
    struct fixture *fixture = context;
    fixture->cancellation_count++;
}

static struct fixture *create_fixture(void)
{
    struct fixture *fixture = NEW(struct fixture);
    fixture->config = (struct scheduler_config){.plan = &fixture->plan,
                                                .priorities = fixture->priorities,
                                                .methods = fixture->methods,
                                                .on_package_finished = count_finish,
                                                .on_fetches_cancelled = count_cancellation,
                                                .context = fixture};
    return fixture;
}

// Adds a package that is built from `source_count` sources. `dependency` may be nullptr.
static struct package *add_package(struct fixture *fixture, size_t source_count,
                                   struct package *dependency)
{
    struct recipe *recipe = NEW(struct recipe);
    for (size_t i = 0; i < source_count; i++)
        PUSH(recipe->sources, (struct source){});
    struct package *package = NEW(struct package);
    package->index = fixture->plan.packages.count;
    package->module = str_format("package/%zu", package->index);
    package->recipe = recipe;
    package->action = ACTION_BUILD;
    if (dependency)
        PUSH(package->runtime_dependencies, dependency);
    PUSH(fixture->plan.packages, package);
    return package;
}

static struct scheduler_state *start_scheduler(struct fixture *fixture)
{
    scheduler_state_init(&fixture->state, &fixture->config);
    return &fixture->state;
}

static enum package_state get_state(const struct scheduler_state *state,
                                    const struct package *package)
{
    return state->packages[package->index].state;
}

static struct fetch_task expect_fetch(struct scheduler_state *state, const struct package *expected)
{
    struct fetch_task task;
    assert_true(scheduler_state_start_fetch(state, &task));
    assert_ptr_equal(task.package, expected);
    return task;
}

static void expect_install(struct scheduler_state *state, const struct package *expected)
{
    assert_true(scheduler_state_can_start_install(state));
    assert_ptr_equal(scheduler_state_start_install(state), expected);
}

static void assert_nothing_can_start(struct scheduler_state *state)
{
    assert_false(scheduler_state_start_fetch(state, &(struct fetch_task){}));
    assert_false(scheduler_state_can_start_install(state));
}

static void test_package_waits_for_sources_and_dependencies(void **)
{
    struct fixture *fixture = create_fixture();
    struct package *library = add_package(fixture, 0, nullptr);
    struct package *application = add_package(fixture, 2, library);
    struct scheduler_state *state = start_scheduler(fixture);

    expect_install(state, library);
    struct fetch_task first = expect_fetch(state, application);
    struct fetch_task second = expect_fetch(state, application);
    assert_int_equal(first.source_index, 0);
    assert_int_equal(second.source_index, 1);
    scheduler_state_finish_fetch(state, &second, OUTCOME_FETCHED);
    scheduler_state_finish_install(state, library, true);
    assert_nothing_can_start(state);
    scheduler_state_finish_fetch(state, &first, OUTCOME_FETCHED);
    expect_install(state, application);
}

static void test_kept_package_forwards_the_wait_for_its_dependencies(void **)
{
    struct fixture *fixture = create_fixture();
    struct package *library = add_package(fixture, 0, nullptr);
    struct package *kept = add_package(fixture, 0, library);
    kept->action = ACTION_KEEP;
    struct package *application = add_package(fixture, 0, kept);
    struct scheduler_state *state = start_scheduler(fixture);

    expect_install(state, library);
    assert_nothing_can_start(state);
    scheduler_state_finish_install(state, library, true);
    assert_int_equal(get_state(state, kept), PACKAGE_KEPT);
    expect_install(state, application);
}

static void test_order_is_by_priority_then_by_index(void **)
{
    struct fixture *fixture = create_fixture();
    const long long priorities[] = {1, 5, 9, 5, 0};
    for (size_t i = 0; i < COUNT_OF(priorities); i++)
        fixture->priorities[add_package(fixture, 0, nullptr)->index] = priorities[i];
    struct scheduler_state *state = start_scheduler(fixture);

    const size_t expected_order[] = {2, 1, 3, 0, 4};
    for (size_t i = 0; i < COUNT_OF(expected_order); i++)
        expect_install(state, fixture->plan.packages.items[expected_order[i]]);
}

static void test_concurrent_fetches_are_limited(void **)
{
    struct fixture *fixture = create_fixture();
    struct package *package = add_package(fixture, MAX_CONCURRENT_FETCHES + 1, nullptr);
    struct scheduler_state *state = start_scheduler(fixture);

    struct fetch_task task;
    for (size_t i = 0; i < MAX_CONCURRENT_FETCHES; i++)
        task = expect_fetch(state, package);
    assert_nothing_can_start(state);
    scheduler_state_finish_fetch(state, &task, OUTCOME_FETCHED);
    assert_int_equal(expect_fetch(state, package).source_index, MAX_CONCURRENT_FETCHES);
}

static void test_failed_install_stops_the_run_and_cancels_fetches(void **)
{
    struct fixture *fixture = create_fixture();
    struct package *failing = add_package(fixture, 0, nullptr);
    struct package *running = add_package(fixture, 0, nullptr);
    add_package(fixture, 0, nullptr);
    struct package *fetching = add_package(fixture, 2, nullptr);
    struct scheduler_state *state = start_scheduler(fixture);

    expect_install(state, failing);
    expect_install(state, running);
    struct fetch_task task = expect_fetch(state, fetching);
    scheduler_state_finish_install(state, failing, false);
    assert_int_equal(fixture->cancellation_count, 1);
    assert_nothing_can_start(state);

    scheduler_state_finish_fetch(state, &task, OUTCOME_FAILED);
    scheduler_state_finish_install(state, running, true);
    assert_int_equal(get_state(state, failing), PACKAGE_INSTALL_FAILED);
    assert_int_equal(get_state(state, fetching), PACKAGE_WAITING);
    assert_int_equal(get_state(state, running), PACKAGE_COMPLETED);
}

static void test_failed_fetch_stops_installs_but_not_fetches(void **)
{
    struct fixture *fixture = create_fixture();
    struct package *failing = add_package(fixture, 2, nullptr);
    struct package *other = add_package(fixture, 1, nullptr);
    struct scheduler_state *state = start_scheduler(fixture);

    struct fetch_task task = expect_fetch(state, failing);
    scheduler_state_finish_fetch(state, &task, OUTCOME_FAILED);
    assert_int_equal(get_state(state, failing), PACKAGE_WAITING);
    task = expect_fetch(state, failing);
    scheduler_state_finish_fetch(state, &task, OUTCOME_FETCHED);
    assert_int_equal(get_state(state, failing), PACKAGE_FETCH_FAILED);

    task = expect_fetch(state, other);
    scheduler_state_finish_fetch(state, &task, OUTCOME_FETCHED);
    assert_int_equal(fixture->cancellation_count, 0);
    assert_nothing_can_start(state);
}

static void test_keep_going_blocks_only_the_dependents_of_a_failure(void **)
{
    struct fixture *fixture = create_fixture();
    fixture->config.keep_going = true;
    struct package *failing = add_package(fixture, 0, nullptr);
    struct package *dependent = add_package(fixture, 0, failing);
    struct package *independent = add_package(fixture, 0, nullptr);
    struct scheduler_state *state = start_scheduler(fixture);

    expect_install(state, failing);
    scheduler_state_finish_install(state, failing, false);
    expect_install(state, independent);
    assert_nothing_can_start(state);
    assert_int_equal(get_state(state, dependent), PACKAGE_WAITING);
    assert_int_equal(fixture->cancellation_count, 0);
}

static void test_cache_miss_fetches_the_sources(void **)
{
    struct fixture *fixture = create_fixture();
    struct package *package = add_package(fixture, 1, nullptr);
    fixture->methods[package->index] = METHOD_LOOK_UP_THEN_RESTORE;
    struct scheduler_state *state = start_scheduler(fixture);

    struct fetch_task task = expect_fetch(state, package);
    assert_true(task.is_cache_lookup);
    assert_nothing_can_start(state);
    scheduler_state_finish_fetch(state, &task, OUTCOME_CACHE_MISS);
    task = expect_fetch(state, package);
    assert_false(task.is_cache_lookup);
    scheduler_state_finish_fetch(state, &task, OUTCOME_FETCHED);
    expect_install(state, package);
    assert_false(scheduler_state_can_retry(state, package, STEP_BUILD));
}

static void test_cache_hit_defers_the_sources_until_the_restore_fails(void **)
{
    struct fixture *fixture = create_fixture();
    struct package *package = add_package(fixture, 1, nullptr);
    fixture->methods[package->index] = METHOD_LOOK_UP_THEN_RESTORE;
    struct scheduler_state *state = start_scheduler(fixture);

    struct fetch_task task = expect_fetch(state, package);
    scheduler_state_finish_fetch(state, &task, OUTCOME_CACHE_HIT);
    expect_install(state, package);
    assert_nothing_can_start(state);
    assert_false(scheduler_state_can_retry(state, package, STEP_PUBLISH));
    assert_true(scheduler_state_can_retry(state, package, STEP_SANITY_CHECK));

    scheduler_state_retry_from_source(state, package);
    assert_false(scheduler_state_can_start_install(state));
    task = expect_fetch(state, package);
    scheduler_state_finish_fetch(state, &task, OUTCOME_FETCHED);
    expect_install(state, package);
    assert_false(scheduler_state_can_retry(state, package, STEP_SANITY_CHECK));
}

static void test_interruption_starts_and_retries_nothing(void **)
{
    struct fixture *fixture = create_fixture();
    fixture->config.keep_going = true;
    struct package *restoring = add_package(fixture, 0, nullptr);
    fixture->methods[restoring->index] = METHOD_FETCH_THEN_RESTORE;
    add_package(fixture, 0, nullptr);
    add_package(fixture, 1, nullptr);
    struct scheduler_state *state = start_scheduler(fixture);

    expect_install(state, restoring);
    assert_true(scheduler_state_can_retry(state, restoring, STEP_PREPARE));
    scheduler_state_interrupt(state);
    assert_false(scheduler_state_can_retry(state, restoring, STEP_PREPARE));
    assert_nothing_can_start(state);
}

static void test_fetch_only_run_ignores_dependencies(void **)
{
    struct fixture *fixture = create_fixture();
    fixture->config.is_fetch_only = true;
    struct package *library = add_package(fixture, 1, nullptr);
    struct package *application = add_package(fixture, 1, library);
    struct scheduler_state *state = start_scheduler(fixture);

    expect_fetch(state, library);
    struct fetch_task task = expect_fetch(state, application);
    scheduler_state_finish_fetch(state, &task, OUTCOME_FETCHED);
    assert_int_equal(get_state(state, application), PACKAGE_FETCHED);
    assert_nothing_can_start(state);
}

// A random run. It tracks what has happened independently of the state machine.
struct simulation {
    struct fixture *fixture;
    LIST(struct fetch_task) fetches;
    LIST(const struct package *) installs;
    struct {
        unsigned started_sources; // one bit for each source
        size_t fetched_count, install_count;
        bool is_restoring, has_failed, has_completed;
    } packages[MAX_PACKAGES];
    bool is_interrupted;
};

static struct fixture *create_random_fixture(void)
{
    struct fixture *fixture = create_fixture();
    fixture->config.keep_going = get_random_below(2);
    size_t package_count = 1 + get_random_below(MAX_PACKAGES);
    for (size_t i = 0; i < package_count; i++) {
        struct package *package = add_package(fixture, get_random_below(4), nullptr);
        for (size_t j = 0; j < i; j++) {
            size_t choice = get_random_below(8);
            if (choice == 0)
                PUSH(package->runtime_dependencies, fixture->plan.packages.items[j]);
            else if (choice == 1)
                PUSH(package->build_dependencies, fixture->plan.packages.items[j]);
        }
        fixture->priorities[i] = (long long)get_random_below(4);
        if (get_random_below(4) == 0)
            package->action = ACTION_KEEP;
        else
            fixture->methods[i] = (enum install_method)get_random_below(3);
    }
    return fixture;
}

// Returns true if all direct and indirect dependencies of `package` are installed.
static bool has_all_dependencies(const struct simulation *simulation, const struct package *package)
{
    package_list dependencies = package_get_all_dependencies(package);
    EACH (dependency, dependencies) {
        bool is_installed = (*dependency)->action == ACTION_KEEP
                                ? has_all_dependencies(simulation, *dependency)
                                : simulation->packages[(*dependency)->index].has_completed;
        if (!is_installed)
            return false;
    }
    return true;
}

static bool has_reported_failure(const struct simulation *simulation)
{
    for (size_t i = 0; i < MAX_PACKAGES; i++)
        if (simulation->packages[i].has_failed && simulation->fixture->finish_counts[i])
            return true;
    return false;
}

static void start_simulated_tasks(struct simulation *simulation)
{
    struct scheduler_state *state = &simulation->fixture->state;
    struct fetch_task task;
    while (scheduler_state_start_fetch(state, &task)) {
        unsigned *started_sources = &simulation->packages[task.package->index].started_sources;
        unsigned source_bit = task.is_cache_lookup ? 0 : 1U << task.source_index;
        assert_false(*started_sources & source_bit);
        *started_sources |= source_bit;
        PUSH(simulation->fetches, task);
        assert_true(simulation->fetches.count <= MAX_CONCURRENT_FETCHES);
        assert_false(simulation->is_interrupted);
    }
    while (simulation->installs.count < 2 && scheduler_state_can_start_install(state)) {
        const struct package *package = scheduler_state_start_install(state);
        auto observed = &simulation->packages[package->index];
        assert_true(has_all_dependencies(simulation, package));
        assert_true(observed->is_restoring ||
                    observed->fetched_count == package_count_sources(package));
        assert_true(++observed->install_count <= 2);
        assert_true(state->config.keep_going || !has_reported_failure(simulation));
        assert_false(simulation->is_interrupted);
        PUSH(simulation->installs, package);
    }
}

static void finish_simulated_fetch(struct simulation *simulation, size_t index)
{
    struct fetch_task task = simulation->fetches.items[index];
    simulation->fetches.items[index] = simulation->fetches.items[--simulation->fetches.count];
    auto observed = &simulation->packages[task.package->index];
    enum fetch_outcome outcome = OUTCOME_FETCHED;
    if (get_random_below(30) == 0) {
        outcome = OUTCOME_FAILED;
        observed->has_failed = true;
    } else if (task.is_cache_lookup) {
        observed->is_restoring = get_random_below(2);
        outcome = observed->is_restoring ? OUTCOME_CACHE_HIT : OUTCOME_CACHE_MISS;
    } else {
        observed->fetched_count++;
    }
    scheduler_state_finish_fetch(&simulation->fixture->state, &task, outcome);
}

static void finish_simulated_install(struct simulation *simulation, size_t index)
{
    struct scheduler_state *state = &simulation->fixture->state;
    const struct package *package = simulation->installs.items[index];
    simulation->installs.items[index] = simulation->installs.items[--simulation->installs.count];
    auto observed = &simulation->packages[package->index];
    bool has_succeeded = get_random_below(8) != 0;
    if (!has_succeeded && scheduler_state_can_retry(state, package, STEP_INSTALL)) {
        observed->is_restoring = false;
        scheduler_state_retry_from_source(state, package);
        return;
    }
    observed->has_completed = has_succeeded;
    observed->has_failed = !has_succeeded;
    scheduler_state_finish_install(state, package, has_succeeded);
}

static void assert_final_states(const struct simulation *simulation)
{
    const struct fixture *fixture = simulation->fixture;
    bool was_stopped = simulation->is_interrupted ||
                       (!fixture->config.keep_going && has_reported_failure(simulation));
    EACH (entry, fixture->plan.packages) {
        const struct package *package = *entry;
        enum package_state actual = get_state(&fixture->state, package);
        assert_int_equal(fixture->finish_counts[package->index], actual >= PACKAGE_KEPT);
        assert_int_equal(actual == PACKAGE_COMPLETED,
                         simulation->packages[package->index].has_completed);
        if (was_stopped)
            assert_int_not_equal(actual, PACKAGE_RUNNING);
        else if (simulation->packages[package->index].has_failed)
            assert_true(actual == PACKAGE_FETCH_FAILED || actual == PACKAGE_INSTALL_FAILED);
        else if (has_all_dependencies(simulation, package))
            assert_true(actual == PACKAGE_COMPLETED || actual == PACKAGE_KEPT);
        else
            assert_int_equal(actual, PACKAGE_WAITING);
    }
}

// In any order of events, a package starts only when it has its inputs, finishes at most once, and
// is left out only because of a failure or an interruption.
static void test_random_runs_are_safe_and_complete(void **)
{
    for (int trial = 0; trial < PROPERTY_TRIALS; trial++) {
        struct arena_mark mark = arena_get_mark();
        struct simulation simulation = {.fixture = create_random_fixture()};
        struct scheduler_state *state = start_scheduler(simulation.fixture);
        for (;;) {
            start_simulated_tasks(&simulation);
            size_t running_count = simulation.fetches.count + simulation.installs.count;
            if (!running_count)
                break;
            if (get_random_below(200) == 0) {
                simulation.is_interrupted = true;
                scheduler_state_interrupt(state);
            }
            size_t index = get_random_below(running_count);
            if (index < simulation.fetches.count)
                finish_simulated_fetch(&simulation, index);
            else
                finish_simulated_install(&simulation, index - simulation.fetches.count);
        }
        assert_final_states(&simulation);
        arena_release(mark);
    }
}

TEST_GROUP("scheduler", TEST(test_package_waits_for_sources_and_dependencies),
           TEST(test_kept_package_forwards_the_wait_for_its_dependencies),
           TEST(test_order_is_by_priority_then_by_index), TEST(test_concurrent_fetches_are_limited),
           TEST(test_failed_install_stops_the_run_and_cancels_fetches),
           TEST(test_failed_fetch_stops_installs_but_not_fetches),
           TEST(test_keep_going_blocks_only_the_dependents_of_a_failure),
           TEST(test_cache_miss_fetches_the_sources),
           TEST(test_cache_hit_defers_the_sources_until_the_restore_fails),
           TEST(test_interruption_starts_and_retries_nothing),
           TEST(test_fetch_only_run_ignores_dependencies),
           TEST(test_random_runs_are_safe_and_complete))
