// Tests the semantics of version ranges, and compares the range solver with an exhaustive search.
#include "plan/plan.h"
#include "recipe/version_compare.h"
#include "support.h"

constexpr int NAME_COUNT = 5;
constexpr int VERSION_COUNT = 3;
constexpr int ASSIGNMENT_COUNT = 243; // VERSION_COUNT to the power of NAME_COUNT
constexpr int PROBLEM_COUNT = 400;

// For each version of each name, the bit set of the versions of each later name that it accepts. An
// empty set means that there is no dependency.
struct problem {
    unsigned accepted_versions[NAME_COUNT][VERSION_COUNT][NAME_COUNT];
};

static struct problem write_random_problem(void)
{
    // The index of each range is the bit set of the versions 1 to 3 that it contains.
    static const char *const ranges[] = {nullptr, "<2", "2", "<=2.0", ">2", "!=2", ">=2,<4", ">=1"};
    struct problem problem = {};
    for (int dependent = 0; dependent < NAME_COUNT; dependent++)
        for (int version = 0; version < VERSION_COUNT; version++) {
            struct buffer lua = {};
            buffer_format(&lua, "name = 'p%d' version = '%d' toolchain = SYSTEM\n", dependent,
                          version + 1);
            for (int dependency = dependent + 1; dependency < NAME_COUNT; dependency++) {
                size_t version_set =
                    get_random_below(3) ? 1 + get_random_below(COUNT_OF(ranges) - 1) : 0;
                problem.accepted_versions[dependent][version][dependency] = (unsigned)version_set;
                if (version_set)
                    buffer_format(&lua, "table.insert(dependencies, { 'p%d', '%s' })\n", dependency,
                                  ranges[version_set]);
            }
            write_file(str_format("p%d-%d.eb", dependent, version + 1), buffer_get_string(&lua));
        }
    return problem;
}

// Returns true if `versions` satisfies every range that is reachable from the first version of p0.
static bool is_solution(const struct problem *problem, const int versions[NAME_COUNT])
{
    bool is_reachable[NAME_COUNT] = {true};
    for (int dependent = 0; dependent < NAME_COUNT; dependent++)
        for (int dependency = 0; is_reachable[dependent] && dependency < NAME_COUNT; dependency++) {
            unsigned version_set =
                problem->accepted_versions[dependent][versions[dependent]][dependency];
            is_reachable[dependency] |= version_set != 0;
            if (version_set && !(version_set >> versions[dependency] & 1))
                return false;
        }
    return versions[0] == 0;
}

static bool has_solution(const struct problem *problem)
{
    for (int assignment = 0; assignment < ASSIGNMENT_COUNT; assignment++) {
        int versions[NAME_COUNT];
        for (int name = 0, rest = assignment; name < NAME_COUNT; name++, rest /= VERSION_COUNT)
            versions[name] = rest % VERSION_COUNT;
        if (is_solution(problem, versions))
            return true;
    }
    return false;
}

static void test_solver_finds_solution_if_one_exists(void **state)
{
    size_t solved_count = 0;
    for (int trial = 0; trial < PROBLEM_COUNT; trial++) {
        struct problem problem = write_random_problem();
        struct plan_request request = {.site = test_site,
                                       .recipe_paths = STRING_LIST("p0-1.eb"),
                                       .search_path = STRING_LIST(*state),
                                       .action = ACTION_BUILD,
                                       .with_dependencies = true};
        struct plan plan;
        struct error error;
        bool is_resolved = plan_create(&request, &plan, &error);
        assert_int_equal(is_resolved, has_solution(&problem));
        if (!is_resolved) {
            assert_non_null(strstr(error.message, "two versions of"));
            continue;
        }
        int versions[NAME_COUNT] = {};
        unsigned seen_names = 0;
        EACH (package, plan.packages) {
            int name = (*package)->name[1] - '0';
            assert_false(seen_names >> name & 1);
            seen_names |= 1U << name;
            versions[name] = (*package)->version[0] - '1';
        }
        assert_true(is_solution(&problem, versions));
        solved_count++;
    }
    assert_in_range(solved_count, PROBLEM_COUNT / 10, PROBLEM_COUNT - PROBLEM_COUNT / 10);
}

static void test_range_membership_and_syntax(void **)
{
    static const char *const cases[][3] = {
        // the range, versions that it contains, versions that it does not contain
        {">=1.15,<2", "1.15 1.15.0 1.100 v1.16", "1.9 1.15rc1 2 2.0.0 2.0rc1"},
        {"<2.0.0", "1.9 1.9rc1", "2rc1 2.0rc1 2.0.0rc1 2.0.0.0b1 2 2.0a"},
        {"<2.0.1", "2rc1 2.0rc1 2 2.0a", "2.0.1rc1 2.0.1.0"},
        {">=2.0.0rc1", "2rc1 2.0rc1 2.0rc2 2", "2.0b1 2.0.0.0b1"},
        {">2.0.0", "2a 2.0+ 2.0.0.1", "2 2.0rc1"},
        {"==2rc1", "2.0rc1 2.0.0rc1", "2.0rc2 2.0"},
        {"<=1.15", "1.15.0 1.15rc1", "1.15.1"},
        {">1.15", "1.15.1 1.16rc1", "1.15.0"},
        {"1.15.*", "1.15 1.15.9", "1.150 1.16 1.1"},
        {"!=1.*", "2 10.1", "1 1.4"},
        {"== 2.0", "2 2.0.0", "2.0.1 2.0b1"},
        {">=2023a, <2024a", "2023a 2023b", "2022b 2024a"},
        {"<2.0rc2", "2.0rc1 1", "2.0rc2 2"},
    };
    struct error error;
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        for (size_t column = 1; column <= 2; column++) {
            string_list versions = str_split(cases[i][column], " ");
            assert_true(version_range_check(cases[i][0], &error));
            EACH (version, versions)
                if (version_range_contains(cases[i][0], *version) != (column == 1))
                    fail_msg("the range %s has the wrong result for the version %s", cases[i][0],
                             *version);
        }
    string_list invalid_ranges = STRING_LIST(">", ",", "=1", "<1.*", "*", ">=1 <2", "~=1");
    EACH (range, invalid_ranges)
        assert_false(version_range_check(*range, &error));
}

TEST_GROUP("ranges", TEST(test_solver_finds_solution_if_one_exists),
           TEST(test_range_membership_and_syntax))
