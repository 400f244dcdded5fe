#include "support.h"

#include "base/directory.h"
#include "base/file.h"
#include "recipe/recipe.h"
#include "recipe/recipe_loader.h"

#include <stdlib.h>
#include <unistd.h>

struct site_config *const test_site = &(struct site_config){};

static unsigned short random_state[3];

int start_test(void **state)
{
    long long seed = 1;
    if (getenv("SEED"))
        str_parse_integer(getenv("SEED"), &seed);
    memcpy(random_state, &seed, sizeof random_state);
    *state = mkdtemp(str_dup("/tmp/eb-lite-unit.XXXXXX"));
    return *state ? chdir(*state) : -1;
}

int end_test(void **state)
{
    struct error error;
    return chdir("/") == 0 && tree_remove(*state, &error) ? 0 : -1;
}

size_t get_random_below(size_t limit)
{
    return (size_t)(erand48(random_state) * (double)limit);
}

const char *make_random_string(string_list pieces, size_t max_count)
{
    struct buffer text = {};
    for (size_t count = get_random_below(max_count + 1); count; count--)
        buffer_add(&text, pieces.items[get_random_below(pieces.count)]);
    return buffer_get_string(&text);
}

void write_file(const char *path, const char *text)
{
    struct error error;
    assert_true(file_write_text(path, text, &error));
}

struct recipe *evaluate_recipe(const char *lua)
{
    write_file("test.eb", lua);
    struct recipe *recipe;
    struct error error;
    if (!recipe_load(test_site, "test.eb", (string_list){}, &recipe, &error))
        fail_msg("%s", error_format(&error));
    return recipe;
}

struct test_group {
    const char *name;
    const struct CMUnitTest *tests;
    size_t test_count;
};

static LIST(struct test_group) test_groups;

void register_test_group(const char *name, const struct CMUnitTest *tests, size_t test_count)
{
    PUSH(test_groups, ((struct test_group){name, tests, test_count}));
}

// An argument selects the group of that name.
int main(int argc, char **argv)
{
    int group_count = 0, failure_count = 0;
    EACH (group, test_groups) {
        if (argc > 1 && !str_equal(argv[1], group->name))
            continue;
        group_count++;
        failure_count +=
            _cmocka_run_group_tests(group->name, group->tests, group->test_count, nullptr, nullptr);
    }
    return group_count == 0 || failure_count > 0;
}
