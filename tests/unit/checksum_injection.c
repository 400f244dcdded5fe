// Tests of how --inject-checksums edits a recipe file.
#include "source/checksum_injection.h"

#include "base/descriptor.h"
#include "base/file.h"
#include "base/path.h"
#include "recipe/recipe_loader.h"
#include "recipe/validate_build.h"
#include "support.h"

#include <fcntl.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#define DIGEST "0123456789abcdef0123456789abcdef0123456789abcdef0123456789abcdef"
#define OLD_DIGEST "ffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffff"
// These lines are valid in both Lua and Python.
#define HEADER "name = 'a'\nversion = '1'\ntoolchain = SYSTEM\n"
#define LUA_SOURCES "sources = { 'a.tar.gz' }\n"
#define LUA_CHECKSUMS "checksums = {\n    { ['a.tar.gz'] = '" DIGEST "' },\n}\n"

static constexpr char RECIPE_PATH[] = "a-1.eb";

static const char *read_file(const char *path)
{
    struct buffer content = {};
    struct error error;
    assert_true(file_read(path, NO_SIZE_LIMIT, &content, &error));
    return buffer_get_string(&content);
}

static struct stat get_file_status(const char *path)
{
    struct stat status;
    assert_int_equal(stat(path, &status), 0);
    return status;
}

static const struct recipe *load_recipe_file(void)
{
    struct recipe *recipe;
    struct error error;
    if (!recipe_load(test_site, RECIPE_PATH, (string_list){}, &recipe, &error) ||
        !recipe_validate_sources(recipe, &error))
        fail_msg("%s", error_format(&error));
    return recipe;
}

// Injects DIGEST for each of up to two sources of the recipe at RECIPE_PATH.
static struct checksum_injection inject_checksums(void)
{
    const struct fetched_source fetched[] = {{.sha256 = DIGEST}, {.sha256 = DIGEST}};
    struct checksum_injection injection;
    struct error error;
    if (!checksum_injection_rewrite_recipe(load_recipe_file(), fetched, &injection, &error))
        fail_msg("%s", error_format(&error));
    return injection;
}

static void assert_injection_result(const char *original, const char *expected)
{
    write_file(RECIPE_PATH, original);
    struct checksum_injection injection = inject_checksums();
    assert_string_equal(read_file(RECIPE_PATH), expected);
    assert_string_equal(read_file(injection.backup_path), original);
}

static void test_checksums_are_inserted_after_sources(void **)
{
    assert_injection_result(HEADER LUA_SOURCES "moduleclass = 'lib'\n",
                            HEADER LUA_SOURCES LUA_CHECKSUMS "moduleclass = 'lib'\n");
}

static void test_existing_checksums_are_replaced(void **)
{
    const char *original = HEADER "checksums = {\n  '" OLD_DIGEST "',\n}\n" LUA_SOURCES;
    write_file(RECIPE_PATH, original);
    assert_true(checksum_injection_would_overwrite(load_recipe_file()));
    assert_injection_result(original, HEADER LUA_CHECKSUMS LUA_SOURCES);

    write_file(RECIPE_PATH, HEADER LUA_SOURCES "checksums = {}\n");
    assert_false(checksum_injection_would_overwrite(load_recipe_file()));
}

static void test_line_shared_with_another_statement_is_kept(void **)
{
    const char *original = HEADER LUA_SOURCES "checksums = {}; moduleclass = 'lib'\n";
    assert_injection_result(original, str_format("%s%s", original, LUA_CHECKSUMS));
}

static void test_python_recipe_gets_a_list_after_its_patches(void **)
{
    const char *original = HEADER "sources = ['a.tar.gz']\npatches = ['b.patch']\n";
    assert_injection_result(str_format("%s# end\n", original),
                            str_format("%schecksums = [\n"
                                       "    {'a.tar.gz': '" DIGEST "'},\n"
                                       "    {'b.patch': '" DIGEST "'},\n"
                                       "]\n# end\n",
                                       original));
}

static void test_line_endings_are_preserved(void **)
{
    assert_injection_result(str_replace(HEADER LUA_SOURCES, "\n", "\r\n"),
                            str_replace(HEADER LUA_SOURCES LUA_CHECKSUMS, "\n", "\r\n"));
}

static void test_link_mode_and_earlier_backup_are_preserved(void **)
{
    write_file("target.eb", HEADER LUA_SOURCES);
    write_file("a-1.eb.bak", "earlier backup");
    assert_int_equal(chmod("target.eb", 0660), 0);
    struct error error;
    assert_true(symlink_create("target.eb", RECIPE_PATH, &error));

    struct checksum_injection injection = inject_checksums();

    assert_string_equal(path_basename(injection.backup_path), "a-1.eb.bak2");
    assert_string_equal(read_file("a-1.eb.bak"), "earlier backup");
    assert_true(is_symlink(RECIPE_PATH));
    assert_string_equal(read_file("target.eb"), HEADER LUA_SOURCES LUA_CHECKSUMS);
    assert_int_equal(get_file_status("target.eb").st_mode & 0777, 0660);
}

static void test_recipe_and_backup_keep_the_mode_under_any_umask(void **)
{
    static const struct {
        mode_t mode, mask;
    } cases[] = {{0600, 022}, {0664, 077}, {0444, 002}, {0750, 022}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        write_file(RECIPE_PATH, HEADER LUA_SOURCES);
        assert_int_equal(chmod(RECIPE_PATH, cases[i].mode), 0);

        mode_t saved_mask = umask(cases[i].mask);
        struct checksum_injection injection = inject_checksums();
        umask(saved_mask);

        assert_int_equal(get_file_status(RECIPE_PATH).st_mode & 0777, cases[i].mode);
        assert_int_equal(get_file_status(injection.backup_path).st_mode & 0777, cases[i].mode);
        assert_int_equal(unlink(RECIPE_PATH), 0);
    }
}

static void test_backup_keeps_the_modification_time(void **)
{
    constexpr time_t MODIFICATION_TIME = 1000000000;
    write_file(RECIPE_PATH, HEADER LUA_SOURCES);
    const struct timespec times[] = {{.tv_nsec = UTIME_OMIT}, {.tv_sec = MODIFICATION_TIME}};
    assert_int_equal(utimensat(AT_FDCWD, RECIPE_PATH, times, 0), 0);

    assert_int_equal(get_file_status(inject_checksums().backup_path).st_mtime, MODIFICATION_TIME);
}

static void test_backup_of_private_recipe_is_private_after_a_write_error(void **)
{
    write_file(RECIPE_PATH, HEADER LUA_SOURCES);
    assert_int_equal(chmod(RECIPE_PATH, 0600), 0);
    const struct recipe *recipe = load_recipe_file();
    struct rlimit saved_limit;
    assert_int_equal(getrlimit(RLIMIT_FSIZE, &saved_limit), 0);
    // The limit allows the backup, but not the longer, edited recipe.
    struct rlimit limit = {strlen(HEADER LUA_SOURCES), saved_limit.rlim_max};
    struct checksum_injection injection;
    struct error error;

    sighandler_t saved_handler = signal(SIGXFSZ, SIG_IGN);
    mode_t saved_mask = umask(022);
    assert_int_equal(setrlimit(RLIMIT_FSIZE, &limit), 0);
    bool succeeded = checksum_injection_rewrite_recipe(
        recipe, &(struct fetched_source){.sha256 = DIGEST}, &injection, &error);
    setrlimit(RLIMIT_FSIZE, &saved_limit);
    umask(saved_mask);
    signal(SIGXFSZ, saved_handler);

    assert_false(succeeded);
    assert_string_equal(read_file(RECIPE_PATH), HEADER LUA_SOURCES);
    assert_int_equal(get_file_status("a-1.eb.bak").st_mode & 0777, 0600);
}

static void test_recipe_that_was_removed_is_an_error(void **)
{
    write_file(RECIPE_PATH, HEADER LUA_SOURCES);
    const struct recipe *recipe = load_recipe_file();
    assert_int_equal(unlink(RECIPE_PATH), 0);
    struct checksum_injection injection;
    struct error error;

    assert_false(checksum_injection_rewrite_recipe(
        recipe, &(struct fetched_source){.sha256 = DIGEST}, &injection, &error));

    assert_string_equal(error.message,
                        str_format("cannot read %s: No such file or directory", recipe->path));
    assert_false(path_exists(RECIPE_PATH));
    assert_false(path_exists("a-1.eb.bak"));
}

TEST_GROUP("checksum_injection", TEST(test_checksums_are_inserted_after_sources),
           TEST(test_existing_checksums_are_replaced),
           TEST(test_line_shared_with_another_statement_is_kept),
           TEST(test_python_recipe_gets_a_list_after_its_patches),
           TEST(test_line_endings_are_preserved),
           TEST(test_link_mode_and_earlier_backup_are_preserved),
           TEST(test_recipe_and_backup_keep_the_mode_under_any_umask),
           TEST(test_backup_keeps_the_modification_time),
           TEST(test_backup_of_private_recipe_is_private_after_a_write_error),
           TEST(test_recipe_that_was_removed_is_an_error))
