#include "store/removal_order.h"

// The state of a depth-first search along the dependents.
struct removal_search {
    struct map requested, visited; // installations by module
    installation_list ordered;
};

[[nodiscard]] static bool add_after_dependents(struct removal_search *search,
                                               struct installation *installation,
                                               struct error *error)
{
    if (map_get(&search->visited, installation->module))
        return true;
    map_put(&search->visited, installation->module, installation);
    string_list remaining_dependents = {};
    EACH (dependent, installation->dependents) {
        struct installation *requested = nullptr;
        if (dependent->installation)
            requested = map_get(&search->requested, dependent->installation->module);
        if (!requested)
            PUSH(remaining_dependents, dependent->module);
        else if (!add_after_dependents(search, requested, error))
            return false;
    }
    if (remaining_dependents.count) {
        error_set(error, STATUS_DEPENDENCY, "%s is needed by %s", installation->module,
                  string_list_join(remaining_dependents, ", "));
        return fail_with_hint(error,
                              "uninstall those modules first, or add them to the same command");
    }
    PUSH(search->ordered, installation);
    return true;
}

bool removal_order_sort(installation_list requested, installation_list *ordered,
                        struct error *error)
{
    struct removal_search search = {};
    EACH (installation, requested)
        map_put(&search.requested, (*installation)->module, *installation);
    EACH (installation, requested)
        if (!add_after_dependents(&search, *installation, error))
            return false;
    *ordered = search.ordered;
    return true;
}

removal_batch_list removal_order_split_into_batches(installation_list ordered)
{
    // Each batch has at least one installation, so there are at most as many batches.
    removal_batch_list batches = {.items =
                                      arena_allocate((ordered.count + 1) * sizeof *batches.items),
                                  .capacity = ordered.count + 1};
    struct map batch_indexes = {}; // a size_t for each module
    EACH (installation, ordered) {
        size_t *index = NEW(size_t);
        EACH (dependent, (*installation)->dependents) {
            const size_t *dependent_index =
                map_get(&batch_indexes, dependent->installation->module);
            if (dependent_index && *dependent_index >= *index)
                *index = *dependent_index + 1;
        }
        map_put(&batch_indexes, (*installation)->module, index);
        PUSH(batches.items[*index], *installation);
        if (*index == batches.count)
            batches.count++;
    }
    return batches;
}
