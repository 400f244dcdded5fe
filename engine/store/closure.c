#include "store/closure.h"

#include "recipe/naming.h"

struct map inventory_index_by_module(installation_list installations)
{
    struct map by_module = {};
    EACH (installation, installations)
        map_put(&by_module, module_get_visible_name((*installation)->module), *installation);
    return by_module;
}

static void add_dependencies(struct map *closure, const struct installation *installation)
{
    EACH (module, installation->dependencies)
        map_put(closure, module_get_visible_name(*module), *module);
}

struct map inventory_get_closure(const struct installation *installation,
                                 const struct map *by_module)
{
    struct map closure = {};
    add_dependencies(&closure, installation);
    // The map keeps the order of insertion, so it is also the queue of a breadth-first search.
    for (size_t i = 0; i < closure.entries.count; i++) {
        const struct installation *dependency = map_get(by_module, closure.entries.items[i].key);
        if (dependency)
            add_dependencies(&closure, dependency);
    }
    return closure;
}
