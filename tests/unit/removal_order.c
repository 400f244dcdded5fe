// Tests of the order in which installations are removed.
#include "store/removal_order.h"

#include "support.h"

static struct installation *create_installation(const char *module)
{
    struct installation *installation = NEW(struct installation);
    installation->module = module;
    return installation;
}

static void add_dependency(struct installation *dependent, struct installation *dependency)
{
    PUSH(dependency->dependents, ((struct dependent){dependent->module, dependent}));
}

static const char *join_modules(installation_list installations)
{
    string_list modules = {};
    EACH (installation, installations)
        PUSH(modules, (*installation)->module);
    return string_list_join(modules, " ");
}

static void test_diamond_is_removed_from_the_top(void **)
{
    struct installation *base = create_installation("base"), *left = create_installation("left");
    struct installation *right = create_installation("right"), *top = create_installation("top");
    add_dependency(left, base);
    add_dependency(right, base);
    add_dependency(top, left);
    add_dependency(top, right);
    add_dependency(top, base);
    struct installation *arguments[] = {base, left, right, top, base};
    installation_list requested = {arguments, COUNT_OF(arguments), 0}, ordered;
    struct error error;

    assert_true(removal_order_sort(requested, &ordered, &error));
    assert_string_equal(join_modules(ordered), "top left right base");
    removal_batch_list batches = removal_order_split_into_batches(ordered);
    assert_int_equal(batches.count, 3);
    assert_string_equal(join_modules(batches.items[0]), "top");
    assert_string_equal(join_modules(batches.items[1]), "left right");
    assert_string_equal(join_modules(batches.items[2]), "base");
}

static void test_remaining_dependents_prevent_removal(void **)
{
    struct installation *library = create_installation("library/1");
    add_dependency(create_installation("application/1"), library);
    PUSH(library->dependents, ((struct dependent){.module = "third-party/1"}));
    installation_list requested = {}, ordered;
    PUSH(requested, library);
    struct error error;

    assert_false(removal_order_sort(requested, &ordered, &error));
    assert_int_equal(error.status, STATUS_DEPENDENCY);
    assert_string_equal(error.message, "library/1 is needed by application/1, third-party/1");
}

// Returns up to 12 installations in which each depends on random earlier ones.
static installation_list create_random_graph(void)
{
    installation_list installations = {};
    for (size_t count = get_random_below(13); count; count--) {
        struct installation *installation = create_installation(str_format("m%zu", count));
        EACH (dependency, installations)
            if (get_random_below(3) == 0)
                add_dependency(installation, *dependency);
        PUSH(installations, installation);
    }
    return installations;
}

static void test_each_batch_follows_those_of_its_dependents(void **)
{
    for (int trial = 0; trial < PROPERTY_TRIALS; trial++) {
        struct arena_mark mark = arena_get_mark();
        installation_list requested = create_random_graph(), ordered;
        struct error error;
        assert_true(removal_order_sort(requested, &ordered, &error));
        assert_int_equal(ordered.count, requested.count);

        removal_batch_list batches = removal_order_split_into_batches(ordered);
        struct map removed = {};
        EACH (batch, batches) {
            EACH (installation, *batch)
                EACH (dependent, (*installation)->dependents)
                    assert_non_null(map_get(&removed, dependent->module));
            EACH (installation, *batch)
                map_put(&removed, (*installation)->module, *installation);
        }
        assert_int_equal(removed.entries.count, requested.count);
        arena_release(mark);
    }
}

TEST_GROUP("removal_order", TEST(test_diamond_is_removed_from_the_top),
           TEST(test_remaining_dependents_prevent_removal),
           TEST(test_each_batch_follows_those_of_its_dependents))
