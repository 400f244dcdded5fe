#include "base/cgroup.h"
#include "base/cpu_count.h"
#include "base/json.h"
#include "base/key_value.h"
#include "base/map.h"
#include "base/path.h"
#include "base/process.h"
#include "support.h"

#include <limits.h>

static void test_cgroup_quota_limits_core_count(void **state)
{
    const char *root = *state;
    write_file("job/cpu.max", "250000 100000\n");
    write_file("job/step/cpu.max", "max 100000\n");
    assert_int_equal(cgroup_get_cpu_quota("0::/job/step\n", root), 3);
    write_file("job/step/cpu.max", "50000 100000\n");
    assert_int_equal(cgroup_get_cpu_quota("0::/job/step\n", root), 1);
    assert_int_equal(cgroup_get_cpu_quota("0::/\n", root), 0);

    write_file("cpu,cpuacct/cpu.cfs_quota_us", "-1\n");
    write_file("cpu,cpuacct/cpu.cfs_period_us", "100000\n");
    write_file("cpu,cpuacct/user/cpu.cfs_quota_us", "200000\n");
    write_file("cpu,cpuacct/user/cpu.cfs_period_us", "100000\n");
    assert_int_equal(cgroup_get_cpu_quota("5:cpuset:/user\n4:cpu,cpuacct:/user\n", root), 2);
    assert_int_equal(cgroup_get_cpu_quota("4:cpu,cpuacct:/\ninvalid\n", root), 0);
}

static void test_free_memory_is_lowest_limit_minus_usage(void **state)
{
    const char *root = *state;
    assert_int_equal(cgroup_get_free_memory("0::/job/step\n", root, 0), LLONG_MAX);
    write_file("job/memory.max", "1000\n");
    write_file("job/memory.stat", "anon 100\nfile 800\nshmem 200\nanon_thp 50\n");
    write_file("job/step/memory.max", "max\n");
    assert_int_equal(cgroup_get_free_memory("0::/job/step\n", root, 0), 700);
    assert_int_equal(cgroup_get_free_memory("0::/job/step\n", root, 5000), 5700);
    write_file("job/memory.swap.max", "0\n");
    assert_int_equal(cgroup_get_free_memory("0::/job/step\n", root, 5000), 700);

    write_file("memory/memory.limit_in_bytes", "9223372036854771712\n");
    write_file("memory/slurm/memory.limit_in_bytes", "2000\n");
    write_file("memory/slurm/memory.memsw.limit_in_bytes", "2500\n");
    assert_true(cgroup_get_free_memory("4:memory:/\n", root, 0) == LLONG_MAX);
    write_file("memory/slurm/memory.stat", "rss 1\ntotal_rss 300\ntotal_shmem 100\n");
    assert_int_equal(cgroup_get_free_memory("4:memory:/slurm/task\n", root, 0), 1600);
    assert_int_equal(cgroup_get_free_memory("4:memory:/slurm/task\n", root, 5000), 2100);
    write_file("memory/slurm/memory.stat", "total_rss 3000\n");
    assert_int_equal(cgroup_get_free_memory("4:memory:/slurm/task\n", root, 0), 0);
}

static void test_shell_quote_round_trip(void **)
{
    string_list pieces = STRING_LIST("'", "\"", "\\", "$(x)", "`", " ", "\n", "*", "~", "#", "a",
                                     "=", "{a,b}", "!", "\xff"),
                words = {};
    struct buffer command = {}, output = {};
    buffer_add(&command, "printf '%s\\0'");
    for (int trial = 0; trial < PROPERTY_TRIALS; trial++) {
        PUSH(words, make_random_string(pieces, 6));
        buffer_format(&command, " %s", shell_quote(words.items[trial]));
    }
    struct process shell = {
        .arguments = STRING_LIST("/bin/bash"), .input = &command, .output = &output};
    struct error error;
    assert_true(process_run(&shell, &error));
    struct buffer expected = kv_list_pack(words);
    assert_int_equal(output.length, expected.length);
    assert_memory_equal(output.bytes, expected.bytes, expected.length);
}

static void test_any_bytes_produce_valid_json(void **)
{
    string_list pieces =
        STRING_LIST("a", "\"", "\xc3\xbc", "\xc3", "\xed\xa0\x80", "\xf0\x9f\x98\x80", "\xc0\xaf",
                    "\xf4\x90\x80\x80", "\x80", "\x01");
    for (int trial = 0; trial < PROPERTY_TRIALS; trial++) {
        const char *text = make_random_string(pieces, 5);
        json_auto_t *strict = json_string(text);
        json_auto_t *read_back = json_loads(json_serialize(json_from_string(text), JSON_ENCODE_ANY),
                                            JSON_DECODE_ANY, nullptr);
        assert_non_null(read_back);
        assert_int_equal(strict != nullptr,
                         utf8_get_valid_length(text, strlen(text)) == strlen(text));
        assert_int_equal(strict != nullptr, str_equal(json_string_value(read_back), text));
    }
}

static void test_map_matches_list_model(void **)
{
    struct map map = {};
    string_list keys = {};
    for (int trial = 0; trial < PROPERTY_TRIALS; trial++) {
        const char *key = make_random_string(STRING_LIST("a", "b", "c"), 7);
        assert_int_equal(map_get(&map, key) != nullptr, string_list_contains(keys, key));
        map_put(&map, key, key);
        string_list_add_unique(&keys, key);
        assert_ptr_equal(map_get(&map, key), key);
    }
    assert_string_equal(string_list_join(map_list_keys(&map), ","), string_list_join(keys, ","));
}

static void test_paths_are_compared_by_component(void **)
{
    assert_string_equal(path_make_absolute("/a//b/./c/../d/"), "/a/b/d");
    assert_string_equal(path_make_absolute("/.."), "/");
    assert_true(path_is_within("/a/b", "/a"));
    assert_true(path_is_within("/a", "/"));
    assert_false(path_is_within("/ab", "/a"));
    assert_true(path_escapes("a/../../b"));
    assert_false(path_escapes("a..b/..c"));
}

static void test_only_similar_names_are_suggested(void **)
{
    string_list names = STRING_LIST("sources", "source_urls", "patches");
    assert_string_equal(find_similar_name("soruces", names), "sources");
    assert_string_equal(find_similar_name("SOURCE_URL", names), "source_urls");
    assert_null(find_similar_name("banana", names));
}

static void test_release_keeps_a_cache_in_the_persistent_arena(void **)
{
    static struct word_set cache = {.words = "first second"};
    struct arena *previous_arena = arena_select(arena_get_persistent());
    struct arena_mark mark = arena_get_mark();
    assert_true(word_set_contains(&cache, "first"));
    arena_release(mark);
    for (int i = 0; i < 100; i++) // these would overwrite the memory of a freed index
        str_format("%64d", i);
    arena_restore(previous_arena);
    assert_true(word_set_contains(&cache, "second"));
}

TEST_GROUP("base", TEST(test_release_keeps_a_cache_in_the_persistent_arena),
           TEST(test_cgroup_quota_limits_core_count),
           TEST(test_free_memory_is_lowest_limit_minus_usage), TEST(test_shell_quote_round_trip),
           TEST(test_any_bytes_produce_valid_json), TEST(test_map_matches_list_model),
           TEST(test_paths_are_compared_by_component), TEST(test_only_similar_names_are_suggested))
