#include "plan/conflict.h"

#include "recipe/naming.h"

// A group is the set of packages with one name, or with one family.
enum group_kind { GROUP_BY_NAME, GROUP_BY_FAMILY, GROUP_KIND_COUNT };

// Summarizes the group members that a package loads, like a Bloom filter. Each group with several
// members has one bit, which other groups may share. Its first member sets the bit in `left`, its
// second in `right`, and the others in both. Two members of a group can be loaded together only if
// the words overlap, so most packages need no traversal.
struct group_filter {
    uint64_t left, right;
};

// The state of a package during the check.
struct package_state {
    size_t last_traversal; // the number of the last traversal that loaded the package
    const struct package *loaded_by;
    package_list groups[GROUP_KIND_COUNT];
    struct group_filter filter;
    bool loads_conflict;
};

// Simulates loading the environment of one package at a time.
struct traversal {
    size_t number;                // differs for each traversal, so `states` needs no clearing
    struct package_state *states; // by package index
    const struct package *root;
    const char *purpose; // precedes the root's name in messages: "with" or "to build"
    struct conflict_clause conflict;
};

static const struct package *get_loader(const struct traversal *traversal,
                                        const struct package *package)
{
    return traversal->states[package->index].loaded_by;
}

// Returns the chain of modules from the root to `package`, and adds the selections on it to the
// conflict clause. If the last edge is a range, stores its available versions in `versions`.
static const char *trace_load_chain(struct traversal *traversal, const struct package *package,
                                    string_list *versions)
{
    const char *chain = nullptr;
    while (package != traversal->root) {
        const struct package *dependent = get_loader(traversal, package);
        const char *link = package->module;
        conflict_clause_add_edge(&traversal->conflict, dependent, package);
        EACH (edge, dependent->edges) {
            if (!edge->selection || edge->package != package)
                continue;
            link = str_format("%s (for %s)", package->module, edge->selection->range);
            if (!chain)
                *versions = edge->selection->available_versions;
        }
        chain = chain ? str_format("%s -> %s", link, chain) : link;
        package = dependent;
    }
    return chain ? str_format("%s -> %s", package->module, chain) : package->module;
}

// Returns true if `package`, or a package on the chain that loads it, unloads `other`.
static bool chain_unloads(const struct traversal *traversal, const struct package *package,
                          const struct package *other)
{
    while (package) {
        if (string_list_contains(package->unloads, other->name) ||
            string_list_contains(package->unloads, other->load_name))
            return true;
        package = package == traversal->root ? nullptr : get_loader(traversal, package);
    }
    return false;
}

// A third-party modulefile may load one of two modules under a condition that only Lmod evaluates.
static bool are_alternatives(const struct traversal *traversal, const struct package *first,
                             const struct package *second)
{
    const struct package *dependent = get_loader(traversal, first);
    return dependent && dependent->is_third_party && dependent == get_loader(traversal, second);
}

// Returns true if `first`, a member of a group of `second`, is loaded and conflicts with it.
static bool is_conflict(const struct traversal *traversal, const struct package *first,
                        const struct package *second)
{
    if (traversal->states[first->index].last_traversal != traversal->number ||
        str_equal(module_get_visible_name(first->module),
                  module_get_visible_name(second->module)) ||
        are_alternatives(traversal, first, second))
        return false;
    return str_equal(first->name, second->name) ||
           !(chain_unloads(traversal, first, second) || chain_unloads(traversal, second, first));
}

static void record_conflict(struct traversal *traversal, const struct package *first,
                            const struct package *second)
{
    string_list versions = {};
    const char *first_chain = trace_load_chain(traversal, first, &versions);
    const char *second_chain = trace_load_chain(traversal, second, &versions);
    bool has_same_name = str_equal(first->name, second->name);
    const char *summary =
        has_same_name ? str_format("version conflict: two versions of %s", first->name)
                      : str_format("family conflict: two modules of the family %s", first->family);
    const char *version_note = "";
    if (has_same_name && versions.count)
        version_note = str_format("\n  the versions of %s are: %s", first->name,
                                  string_list_join(versions, ", "));
    kv_list_add(&traversal->conflict.reasons, first->name,
                str_format("%s would be loaded %s %s\n  %s\n  %s%s", summary, traversal->purpose,
                           traversal->root->module, first_chain, second_chain, version_note));
    conflict_clause_add_origin(&traversal->conflict, traversal->root);
}

// Marks `package` and its runtime dependencies as loaded. Returns false at the first conflict.
[[nodiscard]] static bool simulate_load(struct traversal *traversal, const struct package *package,
                                        const struct package *dependent)
{
    struct package_state *state = &traversal->states[package->index];
    if (state->last_traversal == traversal->number)
        return true;
    state->last_traversal = traversal->number;
    state->loaded_by = dependent;
    for (size_t kind = 0; kind < GROUP_KIND_COUNT; kind++)
        EACH (member, state->groups[kind])
            if (is_conflict(traversal, *member, package)) {
                record_conflict(traversal, *member, package);
                return false;
            }
    EACH (dependency, package->runtime_dependencies)
        if (!simulate_load(traversal, *dependency, package))
            return false;
    return true;
}

static struct group_filter merge_filters(const struct traversal *traversal,
                                         struct group_filter filter, package_list packages)
{
    EACH (package, packages) {
        filter.left |= traversal->states[(*package)->index].filter.left;
        filter.right |= traversal->states[(*package)->index].filter.right;
    }
    return filter;
}

// Returns false if the module of `package`, or the environment of a build pass, has a conflict.
[[nodiscard]] static bool check_package(struct traversal *traversal, const struct package *package)
{
    struct group_filter filter = traversal->states[package->index].filter;
    traversal->root = package;
    traversal->number++;
    traversal->purpose = "with";
    if ((filter.left & filter.right) && !simulate_load(traversal, package, nullptr))
        return false;
    // EasyBuild lets Lmod swap versions in a build, and bootstrap chains rely on that.
    filter = merge_filters(traversal, filter, package->build_dependencies);
    if (package->recipe->easybuild_compat || !(filter.left & filter.right) ||
        !package->build_dependencies.count)
        return true;
    traversal->purpose = "to build";
    for (size_t pass = 0; pass < recipe_get_pass_count(package->recipe); pass++) {
        traversal->number++;
        package_list dependencies =
            package_get_all_dependencies(package_select_pass(package, pass));
        EACH (dependency, dependencies)
            if (!simulate_load(traversal, *dependency, package))
                return false;
    }
    return true;
}

// Returns the name of the group of `package`, or nullptr if it cannot conflict. A module without a
// version accepts whichever version is loaded, and an alias is represented by its target. External
// modules replace each other as the site intends, so their families are ignored.
static const char *get_group_name(const struct package *package, enum group_kind kind)
{
    if (!package->version || package->is_alias)
        return nullptr;
    if (kind == GROUP_BY_NAME)
        return package->name;
    return package->is_external ? nullptr : package->family;
}

// Sets the groups of `kind` and their filter bits in `states`. Returns the number of groups that
// have several members.
static size_t assign_groups(const struct plan *plan, enum group_kind kind,
                            struct package_state *states)
{
    struct map groups = {};
    EACH (package, plan->packages) {
        const char *name = get_group_name(*package, kind);
        if (!str_is_nonempty(name))
            continue;
        package_list *group = map_get_or_create(&groups, name, sizeof *group);
        PUSH(*group, *package);
    }
    size_t shared_group_count = 0;
    EACH (entry, groups.entries) {
        const package_list *group = entry->value;
        uint64_t bit = 0;
        if (group->count > 1)
            bit = (uint64_t)1 << (shared_group_count++ % 64);
        for (size_t i = 0; i < group->count; i++) {
            struct package_state *state = &states[group->items[i]->index];
            state->groups[kind] = *group;
            state->filter.left |= i != 1 ? bit : 0;
            state->filter.right |= i != 0 ? bit : 0;
        }
    }
    return shared_group_count;
}

conflict_clause_list plan_find_conflicts(const struct plan *plan)
{
    conflict_clause_list conflicts = {};
    struct package_state *states = arena_allocate(plan->packages.count * sizeof *states);
    size_t shared_group_count = assign_groups(plan, GROUP_BY_NAME, states);
    shared_group_count += assign_groups(plan, GROUP_BY_FAMILY, states);
    if (!shared_group_count)
        return conflicts;
    struct traversal traversal = {.states = states};
    EACH (entry, plan->packages) {
        const struct package *package = *entry;
        struct package_state *state = &states[package->index];
        state->filter = merge_filters(&traversal, state->filter, package->runtime_dependencies);
        // The dependents of a package with a conflict would only report the same conflict again.
        EACH (dependency, package->runtime_dependencies)
            state->loads_conflict |= states[(*dependency)->index].loads_conflict;
        if (state->loads_conflict || package->action == ACTION_KEEP ||
            check_package(&traversal, package))
            continue;
        state->loads_conflict = true;
        PUSH(conflicts, traversal.conflict);
        if (!traversal.conflict.assignments.count)
            break;
        traversal.conflict = (struct conflict_clause){};
    }
    return conflicts;
}
