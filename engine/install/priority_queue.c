#include "install/priority_queue.h"

constexpr long long BASE_PACKAGE_COST = 64 * 1024;
constexpr long long UNKNOWN_SOURCE_COST = 2 * 1024 * 1024; // for a source that is not downloaded

long long package_estimate_cost(const struct package *package,
                                const struct fetch_settings *settings)
{
    if (package->action == ACTION_KEEP)
        return 0;
    long long cost = BASE_PACKAGE_COST;
    if (package->action != ACTION_BUILD)
        return cost;
    EACH (source, package->recipe->sources) {
        long long size = source_get_local_size(settings, package->recipe, source);
        cost += size < 0 ? UNKNOWN_SOURCE_COST : size;
    }
    return cost;
}

long long *plan_estimate_costs(const struct plan *plan, const struct fetch_settings *settings)
{
    long long *costs = arena_allocate(plan->packages.count * sizeof *costs);
    EACH (package, plan->packages)
        costs[(*package)->index] = package_estimate_cost(*package, settings);
    return costs;
}

void priority_add_critical_path_costs(const struct plan *plan, long long *costs)
{
    long long *max_dependent_costs =
        arena_allocate(plan->packages.count * sizeof *max_dependent_costs);
    // In reverse order, each package comes before its dependencies.
    for (size_t i = plan->packages.count; i-- > 0;) {
        costs[i] += max_dependent_costs[i];
        package_list dependencies = package_get_all_dependencies(plan->packages.items[i]);
        EACH (dependency, dependencies)
            if (max_dependent_costs[(*dependency)->index] < costs[i])
                max_dependent_costs[(*dependency)->index] = costs[i];
    }
}

const long long *priority_compute_all(const struct plan *plan,
                                      const struct fetch_settings *settings)
{
    long long *priorities = plan_estimate_costs(plan, settings);
    priority_add_critical_path_costs(plan, priorities);
    return priorities;
}

// `left` and `right` are positions in the heap.
static bool has_higher_priority(const struct priority_queue *queue, size_t left, size_t right)
{
    size_t left_index = queue->packages.items[left]->index;
    size_t right_index = queue->packages.items[right]->index;
    if (queue->priorities[left_index] != queue->priorities[right_index])
        return queue->priorities[left_index] > queue->priorities[right_index];
    return left_index < right_index;
}

static void swap_entries(struct priority_queue *queue, size_t left, size_t right)
{
    const struct package *package = queue->packages.items[left];
    queue->packages.items[left] = queue->packages.items[right];
    queue->packages.items[right] = package;
}

void priority_queue_push(struct priority_queue *queue, const struct package *package)
{
    PUSH(queue->packages, package);
    for (size_t child = queue->packages.count - 1; child > 0;) {
        size_t parent = (child - 1) / 2;
        if (!has_higher_priority(queue, child, parent))
            break;
        swap_entries(queue, child, parent);
        child = parent;
    }
}

const struct package *priority_queue_pop(struct priority_queue *queue)
{
    const struct package *first = queue->packages.items[0];
    size_t count = --queue->packages.count;
    queue->packages.items[0] = queue->packages.items[count];
    for (size_t parent = 0; 2 * parent + 1 < count;) {
        size_t child = 2 * parent + 1;
        if (child + 1 < count && has_higher_priority(queue, child + 1, child))
            child++;
        if (!has_higher_priority(queue, child, parent))
            break;
        swap_entries(queue, child, parent);
        parent = child;
    }
    return first;
}
