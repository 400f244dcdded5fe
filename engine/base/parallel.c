#include "base/parallel.h"

#include "base/arena.h"
#include "base/cpu_count.h"

#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>

// A login node has many cores, but other users share them.
constexpr int MAX_THREADS = 8;
constexpr size_t STACK_BYTES = (size_t)8 * 1024 * 1024;

struct batch {
    atomic_size_t next_index;
    size_t count;
    parallel_job *job;
    void *context;
};

static atomic_int idle_cores;
static int max_threads = MAX_THREADS;

void parallel_set_max_threads(int thread_count)
{
    max_threads = thread_count < MAX_THREADS ? thread_count : MAX_THREADS;
}

static void initialize_idle_cores(void)
{
    int cores = cpu_count_usable();
    idle_cores = (cores < max_threads ? cores : max_threads) - 1;
}

static bool try_reserve_core(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, initialize_idle_cores);
    int idle = idle_cores;
    return idle > 0 && atomic_compare_exchange_strong(&idle_cores, &idle, idle - 1);
}

static void *run_jobs(void *context)
{
    struct batch *batch = context;
    for (size_t index; (index = batch->next_index++) < batch->count;)
        batch->job(index, batch->context);
    idle_cores++;
    return arena_detach_blocks();
}

bool thread_start(pthread_t *thread, void *(*function)(void *), void *argument)
{
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_BYTES); // the default depends on `ulimit -s`
    sigset_t all_signals, previous_mask;
    sigfillset(&all_signals);
    pthread_sigmask(SIG_BLOCK, &all_signals, &previous_mask);
    int result = pthread_create(thread, &attributes, function, argument);
    pthread_sigmask(SIG_SETMASK, &previous_mask, nullptr);
    pthread_attr_destroy(&attributes);
    return result == 0;
}

void parallel_for_each(size_t count, size_t max_extra_threads, parallel_job *job, void *context)
{
    struct batch batch = {.count = count, .job = job, .context = context};
    pthread_t threads[MAX_THREADS];
    size_t thread_count = 0;
    max_extra_threads = max_extra_threads < MAX_THREADS ? max_extra_threads : MAX_THREADS;
    for (size_t index; (index = batch.next_index++) < count;) {
        // Another batch may have released a core since the last job.
        while (thread_count < max_extra_threads && batch.next_index < count && try_reserve_core()) {
            if (thread_start(&threads[thread_count], run_jobs, &batch)) {
                thread_count++;
            } else {
                idle_cores++;
                max_extra_threads = thread_count;
            }
        }
        job(index, context);
    }
    if (!thread_count)
        return;
    idle_cores++; // this thread only waits
    for (size_t i = 0; i < thread_count; i++) {
        void *blocks = nullptr;
        pthread_join(threads[i], &blocks);
        arena_attach_blocks(blocks);
    }
    idle_cores--;
}
