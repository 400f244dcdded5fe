// Tests transactions under crash injection, and the parallel tree operations that the store uses.
#include "base/digest.h"
#include "base/directory.h"
#include "base/file.h"
#include "base/parallel.h"
#include "base/path.h"
#include "module/modulefile_parser.h"
#include "store/transaction.h"
#include "support.h"

#include <sys/wait.h>
#include <unistd.h>

// The linker redirects the engine's rename() calls to __wrap_rename(), which has a crash point
// before and after the call. The process exits after it has passed this many crash points.
static int crash_countdown = -1;
// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)
int __real_rename(const char *from, const char *to);
int __wrap_rename(const char *from, const char *to);

int __wrap_rename(const char *from, const char *to)
{
    if (crash_countdown-- == 0)
        _exit(1);
    int result = __real_rename(from, to);
    if (crash_countdown-- == 0)
        _exit(1);
    return result;
}
// NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)

enum install_mode { MODE_STAGED, MODE_IN_PLACE, MODE_RECOVER_ONLY };

// Writes two files with `content`, and a record that lists them, to `directory`.
[[nodiscard]] static bool write_installation(const char *directory, const char *content,
                                             struct error *error)
{
    const char *digest = digest_sha256_string(content);
    const char *record = str_format(
        "{\"format\": 1, \"files\": {\"first\": \"%s\", \"second\": \"%s\"}}", digest, digest);
    if (!file_write_text(path_join(directory, "first"), content, error) ||
        !file_write_text(path_join(directory, "second"), content, error))
        return false;
    return file_write_text(store_get_record_path(directory), record, error);
}

// Installs files and a modulefile that all have the same content, which ends with `label`.
[[nodiscard]] static bool install_and_commit(struct transaction *transaction,
                                             enum install_mode mode, const char *label,
                                             struct error *error)
{
    const struct install_paths *paths = &transaction->paths;
    const char *content = str_format("%s%s", MODULEFILE_MARKER, label);
    if (!directory_create(paths->staging_directory, error))
        return false;
    if (mode == MODE_IN_PLACE && !transaction_swap(transaction, error))
        return false;
    const char *directory = mode == MODE_STAGED ? paths->staging_directory : paths->directory;
    return write_installation(directory, content, error) &&
           transaction_commit(transaction, content, error);
}

[[nodiscard]] static bool run_transaction(struct install_paths paths, enum install_mode mode,
                                          const char *label)
{
    struct transaction transaction;
    struct error error;
    if (!transaction_begin(&transaction, paths, nullptr, nullptr, &error))
        return false;
    if (mode != MODE_RECOVER_ONLY && !install_and_commit(&transaction, mode, label, &error))
        return false;
    return transaction_end(&transaction, &error);
}

// Runs a transaction in a child process that exits at `crash_point`. Returns true if the
// transaction has finished before that point.
static bool run_until_crash_point(int crash_point, struct install_paths paths,
                                  enum install_mode mode)
{
    pid_t child = fork();
    if (child == 0) {
        crash_countdown = crash_point;
        _exit(run_transaction(paths, mode, "new") ? 0 : 2);
    }
    int status = 0;
    waitpid(child, &status, 0);
    assert_in_range(WEXITSTATUS(status), 0, 1);
    return status == 0;
}

static const char *read_first_bytes(const char *path)
{
    return file_read_range(path, 0, 64).bytes;
}

static void assert_modulefile_matches_files(struct install_paths paths)
{
    if (!path_exists(paths.modulefile))
        return;
    const char *expected = read_first_bytes(paths.modulefile);
    assert_string_equal(read_first_bytes(path_join(paths.directory, "first")), expected);
    assert_string_equal(read_first_bytes(path_join(paths.directory, "second")), expected);
}

// Crashes a reinstallation in `prefix` at `crash_point`, and then the recovery at each of its own
// crash points. Returns true if the reinstallation has finished before `crash_point`.
static bool check_crash_recovery(const char *prefix, enum install_mode mode, int crash_point)
{
    struct store store = {.software_directory = path_join(prefix, "software"),
                          .modules_directory = path_join(prefix, "modules"),
                          .scheme = SCHEME_FLAT};
    struct install_paths paths = store_get_install_paths(&store, "a", "1", "a/1");
    assert_true(run_transaction(paths, MODE_IN_PLACE, "old"));
    write_file(path_join(paths.directory, "added"), "user's");

    bool has_finished = run_until_crash_point(crash_point, paths, mode);
    assert_modulefile_matches_files(paths);
    for (int point = 0; !run_until_crash_point(point, paths, MODE_RECOVER_ONLY); point++)
        assert_modulefile_matches_files(paths);

    const char *label = read_first_bytes(paths.modulefile) + strlen(MODULEFILE_MARKER);
    assert_true(is_word_in(label, has_finished ? "new" : "old new"));
    assert_string_equal(read_first_bytes(path_join(paths.directory, "added")), "user's");
    assert_modulefile_matches_files(paths);
    string_list siblings = directory_list_names(path_dirname(paths.directory));
    assert_string_equal(string_list_join(siblings, " "), "1");
    return has_finished;
}

static void test_crash_at_any_rename_loses_no_data(void **state)
{
    const char *test_directory = *state;
    for (enum install_mode mode = MODE_STAGED; mode <= MODE_IN_PLACE; mode++) {
        int crash_point = 0;
        while (!check_crash_recovery(str_format("%s/%d-%d", test_directory, mode, crash_point),
                                     mode, crash_point))
            crash_point++;
        assert_true(crash_point > 0);
    }
}

static void test_hidden_modulefile_is_selected_only_without_visible_one(void **)
{
    struct store store = {
        .software_directory = "software", .modules_directory = "modules", .scheme = SCHEME_FLAT};
    const struct install_paths visible = store_get_install_paths(&store, "a", "1", "a/1");
    struct install_paths paths = visible;
    assert_false(store_select_existing_modulefile(&paths));
    assert_string_equal(paths.modulefile, "modules/all/a/1.lua");

    write_file("modules/all/a/.1.lua", "");
    assert_true(store_select_existing_modulefile(&paths));
    assert_string_equal(paths.modulefile, "modules/all/a/.1.lua");
    assert_string_equal(paths.alternate_modulefile, "modules/all/a/1.lua");

    write_file("modules/all/a/1.lua", "");
    paths = visible;
    assert_true(store_select_existing_modulefile(&paths));
    assert_string_equal(paths.modulefile, "modules/all/a/1.lua");
}

constexpr size_t JOB_COUNT = 200;

static void write_cell(size_t index, void *cells)
{
    const char **cell = (const char **)cells + index;
    *cell = str_format("%s%zu", *cell ? "twice " : "", index);
}

static void write_row(size_t index, void *rows)
{
    const char **cells = arena_allocate(index * sizeof *cells);
    ((const char ***)rows)[index] = cells;
    parallel_for_each(index, index % 3, write_cell, (void *)cells);
}

static void test_nested_jobs_run_once_and_keep_their_results(void **)
{
    const char **rows[JOB_COUNT] = {};
    parallel_for_each(JOB_COUNT, JOB_COUNT, write_row, (void *)rows);
    for (size_t row = 0; row < JOB_COUNT; row++)
        for (size_t column = 0; column < row; column++)
            assert_string_equal(rows[row][column], str_format("%zu", column));
}

static bool append_description(const char *path, const struct stat *status, void *lines,
                               struct error *)
{
    buffer_format(lines, "%s %o %s\n", strchr(str_format("%s/", path), '/'), status->st_mode,
                  S_ISLNK(status->st_mode) ? symlink_read(path) : read_first_bytes(path));
    return true;
}

static const char *describe_tree(const char *root)
{
    struct buffer lines = {};
    struct error error;
    assert_true(tree_walk(root, append_description, &lines, &error));
    return buffer_get_string(&lines);
}

static void test_large_tree_is_copied_and_removed_completely(void **)
{
    struct error error;
    write_file("outside/kept", "");
    for (size_t i = 0; i < 1000; i++) {
        const char *path =
            str_format("from/%s%zu", make_random_string(STRING_LIST("a/", "b/", "c/"), 4), i);
        if (i % 10)
            assert_true(file_write(path, path, strlen(path), i % 3 ? 0666 : 0777, &error));
        else
            assert_true(symlink_create(path_make_absolute("outside"), path, &error));
    }
    for (int pass = 0; pass < 2; pass++) { // the second pass merges into the first copy
        assert_true(tree_copy("from", "to", &error));
        assert_string_equal(describe_tree("to"), describe_tree("from"));
    }
    assert_int_equal(chmod("to/a", 0), 0);
    assert_true(tree_remove("to", &error));
    assert_false(path_exists("to"));
    assert_true(path_exists("outside/kept"));
}

static void test_merge_through_symlink_copies_in_sorted_order(void **)
{
    struct error error;
    write_file("from/lib/file", "first");
    write_file("from/lib64/file", "second");
    assert_true(symlink_create("lib", "to/lib64", &error));
    assert_true(tree_copy("from", "to", &error));
    assert_string_equal(read_first_bytes("to/lib/file"), "second");
}

TEST_GROUP("store", TEST(test_crash_at_any_rename_loses_no_data),
           TEST(test_hidden_modulefile_is_selected_only_without_visible_one),
           TEST(test_nested_jobs_run_once_and_keep_their_results),
           TEST(test_large_tree_is_copied_and_removed_completely),
           TEST(test_merge_through_symlink_copies_in_sorted_order))
