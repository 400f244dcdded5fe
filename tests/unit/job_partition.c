// Partitioning a plan into Slurm jobs.
#include "slurm/job_partition.h"
#include "support.h"

static constexpr int PLAN_COUNT = 400;
static constexpr size_t MAX_PACKAGES = 40;

// Returns a plan with random dependencies, and stores a random cost for each package in `costs`.
static struct plan generate_plan(long long *costs)
{
    struct plan plan = {};
    for (size_t i = 0, count = 1 + get_random_below(MAX_PACKAGES); i < count; i++) {
        struct package *package = NEW(struct package);
        *package = (struct package){.module = str_format("p%zu/1", i),
                                    .index = i,
                                    .action = get_random_below(6) ? ACTION_BUILD : ACTION_KEEP};
        for (size_t edge_count = i ? get_random_below(4) : 0; edge_count; edge_count--)
            PUSH(package->runtime_dependencies, plan.packages.items[get_random_below(i)]);
        costs[i] = package->action == ACTION_KEEP ? 0 : 1LL << get_random_below(26);
        PUSH(plan.packages, package);
    }
    return plan;
}

// Returns true if `dependent` waits for `package`, directly or indirectly.
static bool has_dependency(const struct package *dependent, const struct package *package)
{
    package_list dependencies = jobs_find_pending_dependencies(dependent);
    EACH (dependency, dependencies)
        if (*dependency == package ||
            ((*dependency)->index > package->index && has_dependency(*dependency, package)))
            return true;
    return false;
}

static bool has_job_index(job_index_list indexes, size_t index)
{
    EACH (listed_index, indexes)
        if (*listed_index == index)
            return true;
    return false;
}

// `job_numbers` has the job of each package that precedes `package`, counting from 1.
static void assert_dependencies_ordered(package_job_list jobs, const struct package_job *job,
                                        const struct package *package, const size_t *job_numbers)
{
    package_list dependencies = jobs_find_pending_dependencies(package);
    EACH (dependency, dependencies) {
        size_t number = job_numbers[(*dependency)->index];
        assert_true(number);
        assert_true(&jobs.items[number - 1] == job ||
                    has_job_index(job->after_success, number - 1) ||
                    has_job_index(job->after_end, number - 1));
    }
    // Slurm cancels `job` if any of these packages fails.
    EACH (index, job->after_success)
        EACH (other, jobs.items[*index].packages)
            assert_true(has_dependency(package, *other));
}

static void test_jobs_preserve_order_and_cancel_only_dependents(void **)
{
    for (int trial = 0; trial < PLAN_COUNT; trial++) {
        long long costs[MAX_PACKAGES] = {};
        size_t job_numbers[MAX_PACKAGES] = {};
        size_t max_jobs = get_random_below(2) * get_random_below(6);
        struct plan plan = generate_plan(costs);
        package_job_list jobs = jobs_partition_plan(&plan, costs, max_jobs);
        assert_true(!max_jobs || jobs.count <= max_jobs);
        EACH (job, jobs)
            EACH (package, job->packages) {
                assert_dependencies_ordered(jobs, job, *package, job_numbers);
                assert_false(job_numbers[(*package)->index]);
                job_numbers[(*package)->index] = (size_t)(job - jobs.items) + 1;
            }
        for (size_t i = 0; i < plan.packages.count; i++)
            assert_int_equal(job_numbers[i] > 0, costs[i] > 0);
    }
}

TEST_GROUP("job_partition", TEST(test_jobs_preserve_order_and_cancel_only_dependents))
