// Finding and replacing the paths of an old prefix, for relocation.
#include "worker/prefix_map.h"
#include "support.h"

static prefix_map create_map(const char *old_path, const char *new_path)
{
    return prefix_map_create(STRING_LIST(str_format("software=%s", old_path)),
                             STRING_LIST(str_format("software=%s", new_path)));
}

static const char *apply_map(prefix_map mappings, const char *text)
{
    return prefix_map_apply(mappings, text, strlen(text)).bytes;
}

static struct prefix_match find_first_match(prefix_map mappings, const char *text)
{
    struct prefix_match match = {};
    assert_true(prefix_map_find_next(mappings, text, strlen(text), &match));
    return match;
}

static void test_only_complete_paths_are_replaced(void **)
{
    prefix_map mappings = create_map("/a/sw", "/b/long/sw");
    assert_string_equal(
        apply_map(mappings, "-L/a/sw/x:/a//sw file:///a/sw ${p:-/a/sw}. /a/sw."),
        "-L/b/long/sw/x:/b/long/sw file:///b/long/sw ${p:-/b/long/sw}. /b/long/sw.");
    const char *other_paths = "/a/sw2 /a/sw.old /x/a/sw /a/s";
    assert_string_equal(apply_map(mappings, other_paths), other_paths);
    assert_string_equal(apply_map(create_map("/a/sw", "/a/sw/a/sw"), "/a/sw/x"), "/a/sw/a/sw/x");
    assert_int_equal(create_map("/a/sw", "/a/sw").count, 0);
}

static void test_inverse_map_restores_the_text(void **)
{
    prefix_map forward = create_map("/old/sw", "/much/newer/sw");
    prefix_map inverse = create_map("/much/newer/sw", "/old/sw");
    for (int trial = 0; trial < PROPERTY_TRIALS; trial++) {
        const char *text = make_random_string(
            STRING_LIST("/old/sw", "/old", "/sw", "x", ".", " ", ":", "-I", "\n", "/lib"), 10);
        assert_string_equal(apply_map(inverse, apply_map(forward, text)), text);
    }
}

static void test_padding_preserves_length_and_suffix(void **)
{
    char bytes[] = "x=/project/old/software/a/1";
    struct prefix_match match =
        find_first_match(create_map("/project/old/software", "/p/q/software"), bytes);
    assert_true(prefix_match_pad(&match, bytes));
    assert_string_equal(bytes, "x=/p/////////q/software/a/1");
    assert_string_equal(apply_map(create_map("/p/q/software", "/z"), bytes), "x=/z/a/1");
}

static void test_invalidation_preserves_length_and_suffix(void **)
{
    char bytes[] = "x=/project/old/software/a/1";
    struct prefix_match match =
        find_first_match(create_map("/project/old/software", "/project/longer/software"), bytes);
    assert_false(prefix_match_pad(&match, bytes));
    assert_true(prefix_match_invalidate(&match, bytes));
    assert_string_equal(bytes, "x=/dev/null////software/a/1");
}

TEST_GROUP("prefix_map", TEST(test_only_complete_paths_are_replaced),
           TEST(test_inverse_map_restores_the_text), TEST(test_padding_preserves_length_and_suffix),
           TEST(test_invalidation_preserves_length_and_suffix))
