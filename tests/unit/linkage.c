// Compares the model of the dynamic loader with the real loader, and tests the linker wrapper's
// response files and the classification of RPATH entries.
#include "base/directory.h"
#include "base/file.h"
#include "base/path.h"
#include "base/process.h"
#include "support.h"
#include "worker/host_probe_cache.h"
#include "worker/ld_wrapper_env.h"
#include "worker/linkage/loader.h"
#include "worker/linkage/response_file.h"
#include "worker/linkage/rpath.h"

#include <stdlib.h>

static constexpr size_t LAYOUT_COUNT = 100;
static constexpr size_t LIBRARY_COUNT = 4;
static constexpr size_t DIRECTORY_COUNT = 3;
static constexpr size_t LIBRARY_PATH_COUNT = 4;

static const char *choose_random(string_list choices)
{
    return choices.items[get_random_below(choices.count)];
}

static const char *run_command(string_list arguments, kv_list environment, int *wait_status)
{
    struct buffer output = {};
    struct process process = {
        .arguments = arguments, .environment = environment, .output = &output};
    struct error error;
    assert_true(process_run(&process, &error));
    *wait_status = process.wait_status;
    return buffer_get_string(&output);
}

static void run_script(const char *script)
{
    int wait_status;
    const char *output =
        run_command(STRING_LIST("/bin/sh", "-ec", script), process_get_environment(), &wait_status);
    if (wait_status)
        fail_msg("%s\n%s", script, output);
}

static const char *get_host_interpreter(void)
{
    struct elf_file file;
    assert_true(elf_file_read("/proc/self/exe", &file));
    return file.interpreter;
}

static const char *generate_search_path(const char *root, bool has_origin)
{
    string_list entries = {};
    for (size_t count = 1 + get_random_below(3); count; count--) {
        const char *base = choose_random(
            has_origin ? STRING_LIST(root, root, "$ORIGIN/..", "${ORIGIN}/..") : STRING_LIST(root));
        const char *name =
            choose_random(STRING_LIST("d0", "d1", "d2", "d0/$LIB", "d1/${PLATFORM}", "d2/link"));
        PUSH(entries, has_origin && !get_random_below(4) ? "$ORIGIN" : path_join(base, name));
    }
    if (has_origin && get_random_below(4))
        PUSH(entries, path_make_absolute("stubs"));
    return string_list_join(entries, ":");
}

// Returns the arguments of ld for an object with random DT_NEEDED entries and a random search path.
static const char *generate_link_arguments(const char *root, size_t max_needed_count)
{
    struct buffer arguments = {};
    buffer_add(&arguments, "empty.o --allow-shlib-undefined");
    for (size_t count = 1 + get_random_below(max_needed_count); count; count--)
        buffer_format(&arguments, " stubs/lib%zu.so", get_random_below(LIBRARY_COUNT));
    if (!get_random_below(6))
        buffer_format(&arguments, " stubs/%s",
                      choose_random(STRING_LIST("system.so", "origin.so")));
    if (!get_random_below(10))
        buffer_add(&arguments, " -z nodefaultlib");
    if (get_random_below(5))
        buffer_format(&arguments, " -rpath '%s' --%s-new-dtags", generate_search_path(root, true),
                      choose_random(STRING_LIST("enable", "disable")));
    return buffer_get_string(&arguments);
}

// Creates the program d0/app below `root`, and random libraries for it. Some of the libraries are
// symlink loops, linker scripts, objects for another architecture, or symlinks to other libraries.
static void generate_layout(const char *root)
{
    struct loader_defaults defaults = host_get_loader_defaults();
    string_list directories =
        STRING_LIST("d0", "d1", "d2", "d0", "d1", "d2", path_join("d0", defaults.lib),
                    path_join("d1", defaults.platform));
    if (defaults.subdirectories.count)
        PUSH(directories, path_join("d2", choose_random(defaults.subdirectories)));
    struct buffer script = {};
    struct error error;
    EACH (directory, directories)
        assert_true(directory_create(path_join(root, *directory), &error));
    assert_true(symlink_create("../d0", path_join(root, "d2/link"), &error));
    for (size_t i = 0; i < 2 * LIBRARY_COUNT; i++) {
        size_t number = i % LIBRARY_COUNT, kind = get_random_below(30);
        const char *path = str_format("%s/%s/lib%zu.so", root, choose_random(directories), number);
        if (kind == 29)
            buffer_format(&script, "rm -f %s; ln -s %s %s\n", path, path, path);
        else if (kind == 0)
            buffer_format(&script, "echo 'INPUT(-lm)' >text; mv text %s\n", path);
        else if (kind <= 2)
            buffer_format(&script, "cp -f --remove-destination foreign.so %s\n", path);
        else if (kind <= 7)
            buffer_format(&script, "ln -sf %s/d%zu/lib%zu.so %s || true\n", root,
                          get_random_below(DIRECTORY_COUNT), get_random_below(LIBRARY_COUNT), path);
        else
            buffer_format(&script, "ld -shared %s -soname lib%zu.so -o out; mv out %s\n",
                          generate_link_arguments(root, 2),
                          get_random_below(8) ? number : get_random_below(LIBRARY_COUNT), path);
    }
    buffer_format(&script, "ld %s %s -o %s/d0/app\n",
                  choose_random(STRING_LIST("-shared",
                                            str_format("-pie -e 0 -I %s", get_host_interpreter()))),
                  generate_link_arguments(root, 3), root);
    run_script(script.bytes);
}

// Returns the paths of the libraries in load order, or the name of the library that fails to load.
static const char *resolve_with_model(const char *path, const char *library_path)
{
    library_lookup_list lookups = loader_resolve(loader_create(library_path), path);
    string_list paths = {};
    EACH (lookup, lookups) {
        if (!lookup->path || lookup->is_invalid)
            return str_format("error: %s", path_basename(lookup->name));
        if (!str_equal(path_basename(lookup->path), path_basename(get_host_interpreter())))
            string_list_add_unique(&paths, lookup->path);
    }
    return string_list_join(paths, "\n");
}

static const char *resolve_with_loader(const char *path, const char *library_path)
{
    int wait_status;
    kv_list environment = {};
    kv_list_add(&environment, "LD_LIBRARY_PATH", library_path);
    const char *output =
        run_command(STRING_LIST(get_host_interpreter(), "--list", path), environment, &wait_status);
    if (wait_status) { // PROGRAM: error while loading shared libraries: FILE: REASON
        string_list fields = str_split(output, ":");
        assert_true(fields.count > 3);
        return str_format("error: %s", path_basename(str_trim(fields.items[2])));
    }
    string_list lines = str_split_lines(output), paths = {};
    EACH (line, lines) { // [NAME => ]PATH (ADDRESS)
        string_list tokens = str_split(*line, " \t");
        const char *library = tokens.count > 1 ? tokens.items[tokens.count - 2] : "";
        if (library[0] == '/' &&
            !str_equal(path_basename(library), path_basename(get_host_interpreter())))
            PUSH(paths, library);
    }
    return string_list_join(paths, "\n");
}

static void test_model_agrees_with_loader(void **)
{
    // foreign.so gets another e_machine. The last two stubs represent a host library and a library
    // whose DT_NEEDED entry is a path.
    run_script(str_format("mkdir stubs; as -o empty.o </dev/null\n"
                          "for i in $(seq 0 %zu); do\n"
                          "    ld -shared empty.o -soname lib$i.so -o stubs/lib$i.so\n"
                          "done\n"
                          "cp stubs/lib0.so foreign.so\n"
                          "printf '\\2\\0' | dd of=foreign.so bs=1 seek=18 conv=notrunc\n"
                          "ld -shared empty.o -soname libm.so.6 -o stubs/system.so\n"
                          "ld -shared empty.o -soname '$ORIGIN/../d1/lib1.so' -o stubs/origin.so\n",
                          LIBRARY_COUNT - 1));
    size_t failure_count = 0, comparison_count = 0;
    for (size_t layout = 0; layout < LAYOUT_COUNT; layout++) {
        const char *root = path_make_absolute(str_format("layout%zu", layout));
        const char *path = path_join(root, "d0/app");
        generate_layout(root);
        for (size_t i = 0; i < LIBRARY_PATH_COUNT; i++, comparison_count++) {
            const char *library_path = i ? generate_search_path(root, false) : nullptr;
            const char *expected = resolve_with_loader(path, library_path);
            const char *actual = resolve_with_model(path, library_path);
            if (!str_equal(expected, actual))
                fail_msg("%s with LD_LIBRARY_PATH=%s\nld.so --list:\n%s\nthe model:\n%s", path,
                         library_path ? library_path : "", expected, actual);
            failure_count += str_starts_with(expected, "error");
        }
    }
    assert_in_range(failure_count, comparison_count / 5, comparison_count * 4 / 5);
}

static void test_response_files_are_expanded(void **)
{
    write_file("outer", " -L'/a b'\t\"it's\" c\\ d\n@inner '' @absent @outer");
    write_file("inner", "\"x\\\"y\"\r\n@empty");
    write_file("empty", " \n");
    assert_string_equal(
        string_list_join(response_file_expand(STRING_LIST("ld", "@outer", "@.", "@inner")), "|"),
        "ld|-L/a b|it's|c d|x\"y||@absent|@outer|@.|x\"y");
}

static void test_response_file_round_trip(void **)
{
    string_list fragments = STRING_LIST("a", " ", "\n", "'", "\"", "\\", "-L");
    for (int trial = 0; trial < 200; trial++) {
        string_list arguments =
            STRING_LIST("ld", make_random_string(fragments, 6), make_random_string(fragments, 6));
        write_file("arguments", response_file_format(string_list_from_array(arguments.items + 1)));
        assert_string_equal(
            string_list_join(response_file_expand(STRING_LIST("ld", "@arguments")), "|"),
            string_list_join(arguments, "|"));
    }
}

static void test_host_directories_are_compared_as_paths(void **)
{
    string_list roots = STRING_LIST("/usr/lib64/openmpi");
    string_list host_directories =
        STRING_LIST("/lib", "/lib64", "/usr/lib/x86_64-linux-gnu", "/usr/lib64/openmpi2/lib");
    string_list other_directories =
        STRING_LIST("/library/sw/lib", "/usr/libexec/sw/lib", "/usr/lib64/openmpi/lib");
    EACH (directory, host_directories)
        assert_true(linker_is_host_directory(*directory, roots));
    EACH (directory, other_directories)
        assert_false(linker_is_host_directory(*directory, roots));
}

static void test_unsafe_entries_are_listed_after_the_build_directory_is_removed(void **)
{
    const char *build_root = path_make_absolute("link/gone");
    run_script(str_format("mkdir -p software/lib real; ln -s real link; as -o empty.o </dev/null\n"
                          "ld -shared empty.o --disable-new-dtags -o software/lib/a.so -rpath "
                          "':lib:%s/a:%s2:$ORIGIN/../../real/gone:$ORIGIN:/opt'",
                          build_root, build_root));
    string_list descriptions = {};
    struct error error;
    assert_true(rpath_list_unsafe_entries(path_make_absolute("software"), build_root, &descriptions,
                                          &error));
    assert_string_equal(
        string_list_join(descriptions, "\n"),
        str_format("lib/a.so: RPATH entry '' is empty\n"
                   "lib/a.so: RPATH entry 'lib' is relative\n"
                   "lib/a.so: RPATH entry '%s/a' is in the build directory\n"
                   "lib/a.so: RPATH entry '$ORIGIN/../../real/gone' is in the build directory",
                   build_root));
}

TEST_GROUP("linkage", TEST(test_model_agrees_with_loader), TEST(test_response_files_are_expanded),
           TEST(test_response_file_round_trip), TEST(test_host_directories_are_compared_as_paths),
           TEST(test_unsafe_entries_are_listed_after_the_build_directory_is_removed))
