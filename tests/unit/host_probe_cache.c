// Tests of the cache for the output of host programs.
#include "worker/host_probe_cache.h"

#include "base/file.h"
#include "base/path.h"
#include "support.h"

// Writes a mock make that runs `script` with `interpreter`, and returns its absolute path.
static const char *write_mock_make(const char *interpreter, const char *script)
{
    const char *path = path_make_absolute("make");
    const char *text = str_format("#!%s\n%s\n", interpreter, script);
    struct error error;
    assert_true(file_write(path, text, strlen(text), 0755, &error));
    return path;
}

static void test_output_is_cached_only_after_the_program_has_run(void **)
{
    const char *interpreter = path_make_absolute("sh");
    const char *make_path = write_mock_make(interpreter, "echo $MOCK_VERSION");
    assert_string_equal(host_get_make_version(make_path, (kv_list){}), "");

    struct error error;
    assert_true(symlink_create("/bin/sh", interpreter, &error));

    assert_string_equal(host_get_make_version(make_path, STRING_LIST("MOCK_VERSION=1")), "1\n");
    assert_string_equal(host_get_make_version(make_path, STRING_LIST("MOCK_VERSION=2")), "1\n");
}

TEST_GROUP("host_probe_cache", TEST(test_output_is_cached_only_after_the_program_has_run))
