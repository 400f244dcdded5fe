// Compares plan_create with a brute-force model, on random dependency graphs.
#include "plan/plan.h"
#include "support.h"

constexpr int PACKAGE_COUNT = 8;
constexpr int NAME_COUNT = 6;
constexpr int GRAPH_COUNT = 300;

enum edge_kind { NO_EDGE, RUNTIME_EDGE, BUILD_EDGE };

// Package i has the name p(i % NAME_COUNT) and the version i, so some names have two versions.
struct graph {
    enum edge_kind edges[PACKAGE_COUNT][PACKAGE_COUNT]; // by dependent, then by dependency
};

static const char *get_recipe_filename(int package)
{
    return str_format("p%d-%d.eb", package % NAME_COUNT, package);
}

static enum edge_kind get_random_edge_kind(void)
{
    if (get_random_below(4))
        return NO_EDGE;
    return get_random_below(2) ? RUNTIME_EDGE : BUILD_EDGE;
}

// Returns a random acyclic graph, and writes a recipe for each of its packages.
static struct graph write_random_graph(void)
{
    struct graph graph = {};
    for (int package = 0; package < PACKAGE_COUNT; package++) {
        struct buffer lua = {};
        buffer_format(&lua, "name = 'p%d' version = '%d' toolchain = SYSTEM\n",
                      package % NAME_COUNT, package);
        for (int dependency = 0; dependency < package; dependency++) {
            enum edge_kind kind = get_random_edge_kind();
            graph.edges[package][dependency] = kind;
            if (kind != NO_EDGE)
                buffer_format(&lua, "table.insert(%sdependencies, { 'p%d', '%d' })\n",
                              kind == BUILD_EDGE ? "build" : "", dependency % NAME_COUNT,
                              dependency);
        }
        write_file(get_recipe_filename(package), buffer_get_string(&lua));
    }
    return graph;
}

// Returns `package` and its transitive dependencies as a bit set.
static unsigned compute_closure(const struct graph *graph, int package, bool with_build_edges)
{
    unsigned closure = 1U << package;
    for (int dependency = 0; dependency < package; dependency++) {
        enum edge_kind kind = graph->edges[package][dependency];
        if (kind == RUNTIME_EDGE || (with_build_edges && kind == BUILD_EDGE))
            closure |= compute_closure(graph, dependency, with_build_edges);
    }
    return closure;
}

static bool has_duplicate_name(unsigned package_set)
{
    return package_set & (package_set >> NAME_COUNT);
}

// Returns true if the module or the build of `package` loads two versions of one name.
static bool has_conflict(const struct graph *graph, int package)
{
    unsigned loaded_for_build = 0;
    for (int dependency = 0; dependency < package; dependency++)
        if (graph->edges[package][dependency] != NO_EDGE)
            loaded_for_build |= compute_closure(graph, dependency, false);
    return has_duplicate_name(compute_closure(graph, package, false)) ||
           has_duplicate_name(loaded_for_build);
}

static void test_plan_matches_brute_force_model(void **state)
{
    const int root = PACKAGE_COUNT - 1;
    size_t conflict_count = 0;
    for (int trial = 0; trial < GRAPH_COUNT; trial++) {
        struct graph graph = write_random_graph();
        unsigned expected_packages = compute_closure(&graph, root, true);
        bool expects_conflict = false;
        for (int package = 0; package < PACKAGE_COUNT; package++)
            expects_conflict |= (expected_packages >> package & 1) && has_conflict(&graph, package);
        conflict_count += expects_conflict;

        struct plan_request request = {.site = test_site,
                                       .recipe_paths = STRING_LIST(get_recipe_filename(root)),
                                       .search_path = STRING_LIST(*state),
                                       .action = ACTION_BUILD,
                                       .with_dependencies = true};
        struct plan plan;
        struct error error;
        assert_int_equal(plan_create(&request, &plan, &error), !expects_conflict);
        assert_int_equal(plan.packages.count, __builtin_popcount(expected_packages));
        EACH (package, plan.packages) {
            package_list dependencies = package_get_all_dependencies(*package);
            EACH (dependency, dependencies)
                assert_true((*dependency)->index < (*package)->index);
        }
    }
    // The trials must cover both outcomes.
    assert_in_range(conflict_count, GRAPH_COUNT / 20, GRAPH_COUNT - GRAPH_COUNT / 20);
}

TEST_GROUP("plans", TEST(test_plan_matches_brute_force_model))
