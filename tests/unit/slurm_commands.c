// Parsing the output of Slurm's commands.
#include "slurm/commands.h"
#include "support.h"

static void assert_minutes_equal(const char *time_limit, long long expected_minutes)
{
    long long minutes;
    assert_true(slurm_parse_time(time_limit, &minutes));
    assert_int_equal(minutes, expected_minutes);
}

static void test_time_limits_are_parsed(void **)
{
    assert_minutes_equal("30:00", 30);
    assert_minutes_equal("1:00:01", 61);
    assert_minutes_equal("2-01:00:00", 2940);
    long long minutes;
    assert_false(slurm_parse_time("infinite", &minutes));
    assert_false(slurm_parse_time("1-2:00", &minutes));
}

TEST_GROUP("slurm_commands", TEST(test_time_limits_are_parsed))
