// Helpers for the unit tests.
#pragma once

#include "base/error.h"

#undef fail // cmocka defines a macro of this name

#include <setjmp.h>
#include <stdint.h>

#include <cmocka.h>

constexpr int PROPERTY_TRIALS = 3000;

// A site with the default settings.
extern struct site_config *const test_site;

// Seeds the random numbers, from SEED in the environment if it is set, and enters a new directory.
int start_test(void **state);
// Removes the directory that start_test() made.
int end_test(void **state);
#define TEST(function) cmocka_unit_test_setup_teardown(function, start_test, end_test)

// Adds the `test_count` `tests` to those that main() runs, under the group `name`.
void register_test_group(const char *name, const struct CMUnitTest *tests, size_t test_count);
// Registers the file's tests, each given as TEST(function), under the group `name`.
#define TEST_GROUP(name, ...)                                                                      \
    [[gnu::constructor]] static void register_tests(void)                                          \
    {                                                                                              \
        static const struct CMUnitTest tests[] = {__VA_ARGS__};                                    \
        register_test_group(name, tests, COUNT_OF(tests));                                         \
    }

// Returns a random number from 0 to `limit` - 1.
size_t get_random_below(size_t limit);
// Returns the concatenation of up to `max_count` randomly selected `pieces`.
const char *make_random_string(string_list pieces, size_t max_count);
// Writes `text` to `path`, or fails the test.
void write_file(const char *path, const char *text);
// Evaluates the recipe text `lua`, or fails the test.
struct recipe *evaluate_recipe(const char *lua);
