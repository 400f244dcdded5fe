#include "slurm/job_partition.h"

#include "base/map.h"
#include "install/priority_queue.h"

#include <stdint.h>
#include <stdlib.h>

// Costs are in bytes of source. A job of the default capacity takes some minutes.
constexpr long long DEFAULT_JOB_CAPACITY = 8 * 1024 * 1024;
constexpr long long PACKAGE_OVERHEAD = 512 * 1024; // even a tiny source has to be configured

// A package is huge if it costs this many times a job's capacity. Size predicts build time only
// roughly, so the finish time of a huge package cannot be estimated.
constexpr long long HUGE_PACKAGE_FACTOR = 4;
constexpr size_t MAX_HUGE_PACKAGES = 1024;

struct huge_package_set {
    uint64_t bits[MAX_HUGE_PACKAGES / 64];
};

// The schedule of one package, assuming a separate node for every package.
struct estimate {
    const struct package *package;
    long long cost, finish_time, critical_path_cost;
    long long time_slot;                   // `finish_time` in units of the job capacity
    bool is_large;                         // it fills a job by itself
    struct huge_package_set huge_packages; // those that it depends on, and itself if it is one
};
typedef LIST(struct estimate) estimate_list;

static int compare_huge_packages(const struct estimate *left, const struct estimate *right)
{
    return memcmp(&left->huge_packages, &right->huge_packages, sizeof left->huge_packages);
}

// This is a topological order. A package's set of huge packages is a superset of each dependency's,
// and a superset compares as greater. A large package lasts at least one time slot, so all its
// dependencies finish in an earlier one.
static int compare_estimates(const void *left_pointer, const void *right_pointer)
{
    const struct estimate *left = left_pointer, *right = right_pointer;
    int huge_package_order = compare_huge_packages(left, right);
    if (huge_package_order)
        return huge_package_order;
    if (left->time_slot != right->time_slot)
        return left->time_slot < right->time_slot ? -1 : 1;
    if (left->is_large != right->is_large)
        return left->is_large ? -1 : 1;
    if (left->critical_path_cost != right->critical_path_cost)
        return left->critical_path_cost > right->critical_path_cost ? -1 : 1;
    return left->package->index < right->package->index ? -1 : 1;
}

static void add_dependency_estimate(struct estimate *estimate, const struct estimate *dependency)
{
    if (estimate->finish_time < dependency->finish_time)
        estimate->finish_time = dependency->finish_time;
    for (size_t i = 0; i < COUNT_OF(estimate->huge_packages.bits); i++)
        estimate->huge_packages.bits[i] |= dependency->huge_packages.bits[i];
}

// Returns the estimates of the packages that need a job. The others still contribute their
// dependencies to the estimates of their dependents.
static estimate_list estimate_packages(const struct plan *plan, const long long *costs,
                                       long long capacity)
{
    struct estimate *estimates = arena_allocate(plan->packages.count * sizeof *estimates);
    long long *path_costs = arena_allocate(plan->packages.count * sizeof *path_costs);
    size_t huge_count = 0;
    for (size_t i = 0; i < plan->packages.count; i++) {
        struct estimate *estimate = &estimates[i];
        estimate->package = plan->packages.items[i];
        estimate->cost = path_costs[i] = costs[i] ? costs[i] + PACKAGE_OVERHEAD : 0;
        package_list dependencies = package_get_all_dependencies(estimate->package);
        EACH (dependency, dependencies)
            add_dependency_estimate(estimate, &estimates[(*dependency)->index]);
        if (estimate->cost / HUGE_PACKAGE_FACTOR >= capacity && huge_count < MAX_HUGE_PACKAGES) {
            estimate->huge_packages.bits[huge_count / 64] |= (uint64_t)1 << huge_count % 64;
            huge_count++;
        }
        estimate->finish_time += estimate->cost;
        estimate->time_slot = estimate->finish_time / capacity;
        estimate->is_large = estimate->cost >= capacity;
    }
    priority_add_critical_path_costs(plan, path_costs);
    estimate_list selected = {};
    for (size_t i = plan->packages.count; i-- > 0;) {
        estimates[i].critical_path_cost = path_costs[i];
        if (estimates[i].cost)
            PUSH(selected, estimates[i]);
    }
    return selected;
}

// Packages share a job only if they depend on the same huge packages and would finish at about the
// same time, so that none delays another for long.
static bool can_share_job(const struct estimate *previous, const struct estimate *next)
{
    return !next->is_large && next->time_slot == previous->time_slot &&
           compare_huge_packages(previous, next) == 0;
}

static package_job_list fill_jobs(const struct plan *plan, const long long *costs,
                                  long long capacity)
{
    estimate_list estimates = estimate_packages(plan, costs, capacity);
    if (estimates.count)
        qsort(estimates.items, estimates.count, sizeof *estimates.items, compare_estimates);
    package_job_list jobs = {};
    long long job_cost = 0;
    EACH (estimate, estimates) {
        if (!jobs.count || !can_share_job(estimate - 1, estimate) ||
            job_cost + estimate->cost > capacity) {
            PUSH(jobs, ((struct package_job){}));
            job_cost = 0;
        }
        PUSH(jobs.items[jobs.count - 1].packages, estimate->package);
        job_cost += estimate->cost;
    }
    return jobs;
}

package_list jobs_find_pending_dependencies(const struct package *package)
{
    package_list queue = package_get_all_dependencies(package), pending = {};
    struct map visited = {};
    for (size_t i = 0; i < queue.count; i++) {
        const struct package *dependency = queue.items[i];
        if (map_get(&visited, dependency->module))
            continue;
        map_put(&visited, dependency->module, dependency);
        if (dependency->action != ACTION_KEEP) {
            PUSH(pending, dependency);
            continue;
        }
        EACH (indirect, dependency->runtime_dependencies)
            PUSH(queue, *indirect);
    }
    return pending;
}

const size_t *jobs_number_packages(const struct plan *plan, package_job_list jobs)
{
    size_t *job_numbers = arena_allocate(plan->packages.count * sizeof *job_numbers);
    for (size_t i = 0; i < jobs.count; i++)
        EACH (package, jobs.items[i].packages)
            job_numbers[(*package)->index] = i + 1;
    return job_numbers;
}

// A package of another job that a job depends on.
struct prerequisite {
    const struct package *package;
    size_t dependent_count; // among the job's packages
};

// Returns a map from module to struct prerequisite. A package of `job` also inherits the
// prerequisites of its dependencies within `job`.
static struct map find_prerequisites(const struct package_job *job, const size_t *job_numbers)
{
    struct map prerequisites = {};
    struct map sets_by_module = {}; // for each package of the job, a map from module to package
    EACH (package, job->packages) {
        struct map *set = map_get_or_create(&sets_by_module, (*package)->module, sizeof *set);
        package_list dependencies = jobs_find_pending_dependencies(*package);
        EACH (dependency, dependencies) {
            const struct map *inherited = map_get(&sets_by_module, (*dependency)->module);
            if (inherited) {
                EACH (entry, inherited->entries)
                    map_put(set, entry->key, entry->value);
            } else if (job_numbers[(*dependency)->index]) {
                map_put(set, (*dependency)->module, *dependency);
            }
        }
        EACH (entry, set->entries) {
            struct prerequisite *prerequisite =
                map_get_or_create(&prerequisites, entry->key, sizeof *prerequisite);
            prerequisite->package = entry->value;
            prerequisite->dependent_count++;
        }
    }
    return prerequisites;
}

// Returns true if every package of `job` depends on every package of `earlier_job`.
static bool depends_on_whole_job(const struct package_job *job,
                                 const struct package_job *earlier_job,
                                 const struct map *prerequisites)
{
    EACH (package, earlier_job->packages) {
        const struct prerequisite *prerequisite = map_get(prerequisites, (*package)->module);
        if (!prerequisite || prerequisite->dependent_count != job->packages.count)
            return false;
    }
    return true;
}

static void add_job_dependencies(struct package_job *job, package_job_list jobs,
                                 const size_t *job_numbers)
{
    struct map prerequisites = find_prerequisites(job, job_numbers);
    bool *is_added = arena_allocate(jobs.count * sizeof *is_added);
    EACH (entry, prerequisites.entries) {
        const struct prerequisite *prerequisite = entry->value;
        size_t job_index = job_numbers[prerequisite->package->index] - 1;
        if (is_added[job_index])
            continue;
        is_added[job_index] = true;
        if (depends_on_whole_job(job, &jobs.items[job_index], &prerequisites))
            PUSH(job->after_success, job_index);
        else
            PUSH(job->after_end, job_index);
    }
}

package_job_list jobs_partition_plan(const struct plan *plan, const long long *costs,
                                     size_t max_jobs)
{
    long long capacity = DEFAULT_JOB_CAPACITY;
    package_job_list jobs = fill_jobs(plan, costs, capacity);
    while (max_jobs && jobs.count > max_jobs) {
        capacity += capacity / 4;
        jobs = fill_jobs(plan, costs, capacity);
    }
    const size_t *job_numbers = jobs_number_packages(plan, jobs);
    EACH (job, jobs)
        add_job_dependencies(job, jobs, job_numbers);
    return jobs;
}
