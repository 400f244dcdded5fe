// Strings, regular expressions and arenas.
#include "base/map.h"
#include "base/regex.h"
#include "support.h"

#include <stdio.h>

static void test_format_matches_printf_at_any_length(void **)
{
    char expected[2048];
    for (int length = 0; length < 600; length++) {
        const char *text = memset(arena_allocate((size_t)length + 1), 'x', (size_t)length);
        snprintf(expected, sizeof expected, "%%(%s)s/%s%%", text, "%s");
        assert_string_equal(str_format("%%(%s)s/%s%%", text, "%s"), expected);
        snprintf(expected, sizeof expected, "%s %d %.3s %s", text, length, "abcdef", text);
        assert_string_equal(str_format("%s %d %.3s %s", text, length, "abcdef", text), expected);
        assert_string_equal(str_format("%s", text), text);
    }
}

static void test_word_lookup_matches_only_whole_words(void **)
{
    for (int round = 0; round < PROPERTY_TRIALS; round++) {
        const char *words = make_random_string(STRING_LIST("a", "b", "ab", " "), 12);
        const char *word = make_random_string(STRING_LIST("a", "b", "ab", " "), 3);
        bool is_listed = string_list_contains(str_split(words, " "), word);
        assert_int_equal(is_word_in(word, words), is_listed);
        assert_int_equal(word_set_contains(&(struct word_set){.words = words}, word), is_listed);
    }
}

static void test_invalid_utf8_is_found_at_any_offset(void **)
{
    for (size_t offset = 0; offset < 40; offset++) {
        char text[40];
        memset(text, 'x', sizeof text);
        text[offset] = '\xff';
        assert_int_equal(utf8_get_valid_length(text, sizeof text), offset);
    }
}

static void test_persistent_arena_survives_release(void **)
{
    struct arena_mark mark = arena_get_mark();
    str_dup("temporary");
    struct arena *previous_arena = arena_select(arena_get_persistent());
    const char *persistent_copy = str_dup("kept");
    arena_restore(previous_arena);
    arena_release(mark);
    assert_ptr_equal(arena_get_mark().block, mark.block);
    assert_int_equal(arena_get_mark().used_bytes, mark.used_bytes);
    memset(arena_allocate(100), '?', 100);
    assert_string_equal(persistent_copy, "kept");
}

// The expected results are those of Python's re.match().
static void test_python_regex_matches_a_prefix(void **)
{
    static const struct {
        const char *pattern, *text;
        bool expected;
    } cases[] = {
        {"", "a.c", true},
        {".*", "", true},
        {"a", "ba", false},
        {"x|a", "ba", false},
        {"(?:one|two)\\.(cpp|cc?)$", "two.cc", true},
        {"(?:one|two)\\.c$", "one.cc", false},
        {"\\w+-\\d{1,2}\\D", "a_b-12.c", true},
        {"\\d", "d", false},
        {"a+?b", "b", false},
        {"a.*?c$", "abcc", true},
        {"[(?:]+\\<", "?:<", true},
        {"[^]a]", "]", false},
    };
    bool matches;
    struct error error;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_true(regex_match_python_prefix(cases[i].text, cases[i].pattern, &matches, &error));
        assert_int_equal(matches, cases[i].expected);
    }
    string_list unsupported = STRING_LIST("(?=a)", "(?i)a", "[\\w]", "\\Aa", "(a", "a\\");
    EACH (pattern, unsupported) {
        assert_false(regex_match_python_prefix("a", *pattern, &matches, &error));
        assert_non_null(strstr(error.message, *pattern));
    }
}

TEST_GROUP("string", TEST(test_python_regex_matches_a_prefix),
           TEST(test_format_matches_printf_at_any_length),
           TEST(test_word_lookup_matches_only_whole_words),
           TEST(test_invalid_utf8_is_found_at_any_offset),
           TEST(test_persistent_arena_survives_release))
