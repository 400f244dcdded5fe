// Tests the logic of the --try-* options, without the command line.
#include "plan/tweak/tweak.h"
#include "base/path.h"
#include "support.h"

#define CHECKSUM_A "aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa"
#define CHECKSUM_B "bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb"

// Writes a recipe to the current directory, and returns its path. `toolchain` is NAME/VERSION, or
// nullptr for the system toolchain. `lua` sets further parameters.
static const char *write_recipe(const char *name, const char *version, const char *toolchain,
                                const char *lua)
{
    const char *infix = "", *toolchain_lua = "SYSTEM";
    if (toolchain) {
        infix = str_format("-%s", str_replace(toolchain, "/", "-"));
        toolchain_lua = str_format("{ name = '%s', version = '%s' }", path_dirname(toolchain),
                                   path_basename(toolchain));
    }
    const char *path = path_make_absolute(str_format("%s-%s%s.eb", name, version, infix));
    write_file(path,
               str_format("easyblock = 'Bundle' name = '%s' version = '%s' toolchain = %s\n%s\n",
                          name, version, toolchain_lua, lua));
    return path;
}

// Writes the toolchains GCC/`version` and GCCcore/`version`, where GCC loads binutils.
static void write_gcc_toolchains(const char *version, const char *binutils_version)
{
    write_recipe("GCCcore", version, nullptr, "moduleclass = 'compiler'");
    write_recipe("binutils", binutils_version, str_format("GCCcore/%s", version), "");
    write_recipe("GCC", version, nullptr,
                 str_format("moduleclass = 'compiler' dependencies = { { 'GCCcore', version },\n"
                            "{ 'binutils', '%s', '', { name = 'GCCcore', version = version } } }",
                            binutils_version));
}

static struct plan_request make_request(const char *recipe_path)
{
    return (struct plan_request){.site = test_site,
                                 .recipe_paths = STRING_LIST(recipe_path),
                                 .search_path = STRING_LIST(path_make_absolute(".")),
                                 .action = ACTION_BUILD,
                                 .with_dependencies = true};
}

// Returns the result of `tweak` for the recipe at `path`, or fails the test.
static struct tweak_result apply_tweak(struct tweak_request tweak, const char *path)
{
    struct plan_request request = make_request(path);
    struct tweak_result result;
    struct error error;
    if (!tweak_apply(&tweak, &request, &result, &error))
        fail_msg("%s", error_format(&error));
    assert_int_equal(result.requested_recipes.count, 1);
    return result;
}

// Returns the error of `tweak` for the recipe at `path`, or fails the test if there is none.
static struct error get_tweak_error(struct tweak_request tweak, const char *path)
{
    struct plan_request request = make_request(path);
    struct tweak_result result;
    struct error error;
    assert_false(tweak_apply(&tweak, &request, &result, &error));
    return error;
}

// Writes the recipes of `result` under `directory`, and returns the plan for them.
static struct plan plan_tweaked_recipes(const struct tweak_result *result, const char *directory)
{
    struct plan_request request = make_request(nullptr);
    struct plan plan = {};
    struct error error;
    if (!tweak_write_recipes(result, directory, &request, &error) ||
        !plan_create(&request, &plan, &error))
        fail_msg("%s", error_format(&error));
    return plan;
}

static const char *join_modules(package_list packages)
{
    return string_list_join(package_list_get_modules(packages), " ");
}

static const char *find_nearest_filename(struct tweak_request tweak)
{
    struct plan_request request = make_request(nullptr);
    const char *path = "";
    struct error error;
    if (!tweak_find_nearest_recipe(&tweak, &request, &path, &error))
        fail_msg("%s", error_format(&error));
    return path_basename(path);
}

static void test_nearest_recipe_is_newest_not_above_requested_version(void **)
{
    write_recipe("a", "1.2", nullptr, "");
    write_recipe("a", "1.9", nullptr, "");
    write_recipe("a", "1.10", nullptr, "");
    write_recipe("a-extra", "9", nullptr, "");
    static const char *const cases[][2] = {
        // the requested version, the expected base
        {nullptr, "a-1.10.eb"}, {"2", "a-1.10.eb"},  {"1.9", "a-1.9.eb"},
        {"1.9.5", "a-1.9.eb"},  {"1.0", "a-1.2.eb"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct tweak_request tweak = {.name = "a", .version = cases[i][0]};
        assert_string_equal(find_nearest_filename(tweak), cases[i][1]);
    }
}

static void test_nearest_recipe_requires_unambiguous_toolchain(void **)
{
    write_recipe("a", "1", "GCC/12", "");
    write_recipe("a", "2", nullptr, "");
    struct tweak_request tweak = {.name = "a", .toolchain = {.name = "GCC"}};
    assert_string_equal(find_nearest_filename(tweak), "a-1-GCC-12.eb");

    struct plan_request request = make_request(nullptr);
    const char *path;
    struct error error;
    tweak = (struct tweak_request){.name = "a"};
    assert_false(tweak_find_nearest_recipe(&tweak, &request, &path, &error));
    assert_int_equal(error.status, STATUS_OPTION);
    assert_string_equal(error.message, "a has recipes for several toolchains: GCC, system");
    tweak.name = "absent";
    assert_false(tweak_find_nearest_recipe(&tweak, &request, &path, &error));
    assert_int_equal(error.status, STATUS_NO_RECIPE);
}

static void test_new_version_updates_derived_values_and_keeps_patch_checksums(void **)
{
    const char *path =
        write_recipe("a", "1", nullptr,
                     "sources = { 'a-' .. version .. '.tar.gz' } patches = { 'fix.patch' }\n"
                     "checksums = { '" CHECKSUM_A "', '" CHECKSUM_B "' }");
    struct tweak_result result = apply_tweak((struct tweak_request){.version = "2"}, path);
    const struct recipe *recipe = result.requested_recipes.items[0];
    assert_string_equal(recipe->module, "a/2");
    assert_string_equal(value_get_item(recipe_get_value(recipe, "sources"), 0)->text, "a-2.tar.gz");
    const struct value *checksums = recipe_get_value(recipe, "checksums");
    assert_int_equal(checksums->items.count, 1);
    assert_string_equal(value_get(value_get_item(checksums, 0), "fix.patch")->text, CHECKSUM_B);
    assert_int_equal(result.warnings.count, 0);
}

static void test_unversioned_source_name_produces_warning(void **)
{
    const char *path = write_recipe("a", "1", nullptr, "sources = { 'latest.tar.gz' }");
    struct tweak_result result = apply_tweak((struct tweak_request){.version = "2"}, path);
    assert_int_equal(result.warnings.count, 1);
    assert_non_null(
        strstr(result.warnings.items[0], "latest.tar.gz has the same name in a 1 and 2"));
}

static void test_amendment_replaces_appends_or_prepends(void **)
{
    const char *path = write_recipe("a", "1", nullptr, "docurls = { 'old' }");
    static const char *const cases[][2] = {
        // the amendment, the expected items
        {"docurls=x", "x"},      {"docurls=x,y", "x y"}, {"docurls=,x", "old x"},
        {"docurls=x,", "x old"}, {"docurls=", ""},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct tweak_request tweak = {.amendments = STRING_LIST(cases[i][0])};
        const struct recipe *recipe = apply_tweak(tweak, path).requested_recipes.items[0];
        string_list items = value_to_strings(recipe_get_value(recipe, "docurls"));
        assert_string_equal(string_list_join(items, " "), cases[i][1]);
    }
}

static void test_invalid_amendment_error_names_base_recipe(void **)
{
    const char *path = write_recipe("a", "1", nullptr, "");
    struct error error = get_tweak_error(
        (struct tweak_request){.amendments = STRING_LIST("no_such_parameter=1")}, path);
    assert_non_null(strstr(error.message, "cannot apply the --try-* options to a-1.eb"));
    assert_non_null(strstr(error.message, "no_such_parameter"));
    assert_null(error.file);
}

static void test_toolchain_map_tweaks_only_dependencies_without_recipe(void **state)
{
    write_gcc_toolchains("12", "2.40");
    write_gcc_toolchains("13", "2.42");
    write_recipe("ported", "1", "GCCcore/12", "");
    write_recipe("ported", "1", "GCCcore/13", "");
    write_recipe("unported", "1", "GCCcore/12", "builddependencies = { { 'binutils', '2.40' } }");
    const char *path = write_recipe("a", "1", "GCC/12",
                                    "dependencies = { { 'ported', '1' }, { 'unported', '1' } }");
    struct tweak_request tweak = {.toolchain = {.version = "13"}, .map_toolchains = true};

    struct tweak_result result = apply_tweak(tweak, path);

    assert_string_equal(string_list_join(map_list_keys(&result.dependency_recipes), " "),
                        "unported/1-GCCcore-13");
    assert_string_equal(join_modules(plan_tweaked_recipes(&result, *state).packages),
                        "GCCcore/13 binutils/2.42-GCCcore-13 GCC/13 ported/1-GCCcore-13 "
                        "unported/1-GCCcore-13 a/1-GCC-13");

    tweak.map_toolchains = false;
    result = apply_tweak(tweak, path);
    assert_string_equal(result.requested_recipes.items[0]->module, "a/1-GCC-13");
    assert_int_equal(result.dependency_recipes.entries.count, 0);
}

static void test_toolchain_map_rejects_target_without_mpi(void **)
{
    write_gcc_toolchains("12", "2.40");
    write_recipe("OpenMPI", "4", "GCC/12", "moduleclass = 'mpi'");
    write_recipe("gompi", "2023a", nullptr,
                 "moduleclass = 'toolchain' dependencies = { { 'GCC', '12' },\n"
                 "{ 'OpenMPI', '4', '', { name = 'GCC', version = '12' } } }");
    const char *path = write_recipe("a", "1", "gompi/2023a", "");
    struct error error = get_tweak_error(
        (struct tweak_request){.toolchain = {"GCC", "12"}, .map_toolchains = true}, path);
    assert_string_equal(error.message,
                        "GCC/12 cannot replace gompi/2023a: GCC does not provide MPI");
}

static void test_dependency_update_prefers_same_minor_version(void **)
{
    string_list versions = STRING_LIST("1.2.1", "1.2.5", "1.3.0", "2.0.0");
    EACH (version, versions)
        write_recipe("b", *version, nullptr, "");
    const char *path = write_recipe("a", "1", nullptr, "dependencies = { { 'b', '1.2.1' } }");
    struct tweak_request tweak = {.update_dependencies = true, .map_toolchains = true};
    const struct recipe *recipe = apply_tweak(tweak, path).requested_recipes.items[0];
    assert_string_equal(recipe->dependencies.items[0].version, "1.2.5");

    tweak.map_toolchains = false;
    assert_int_equal(get_tweak_error(tweak, path).status, STATUS_OPTION);
}

// Returns the path to which the tweak of `base_path` to `version` is written under `directory`.
static const char *write_tweaked_version(const char *base_path, const char *version,
                                         const char *directory)
{
    struct tweak_result result = apply_tweak((struct tweak_request){.version = version}, base_path);
    struct plan plan = plan_tweaked_recipes(&result, directory);
    assert_string_equal(join_modules(plan.packages), str_format("a/%s", version));
    return plan.packages.count ? plan.packages.items[0]->recipe_path : "";
}

static void test_generated_directory_depends_only_on_contents(void **state)
{
    const char *base_path = write_recipe("a", "1", nullptr, "");
    const char *path = write_tweaked_version(base_path, "2", *state);
    assert_true(tweak_is_generated_path(path));
    assert_false(tweak_is_generated_path(base_path));
    assert_string_equal(write_tweaked_version(base_path, "2", *state), path);
    assert_string_not_equal(path_dirname(write_tweaked_version(base_path, "3", *state)),
                            path_dirname(path));
}

TEST_GROUP("tweak", TEST(test_nearest_recipe_is_newest_not_above_requested_version),
           TEST(test_nearest_recipe_requires_unambiguous_toolchain),
           TEST(test_new_version_updates_derived_values_and_keeps_patch_checksums),
           TEST(test_unversioned_source_name_produces_warning),
           TEST(test_amendment_replaces_appends_or_prepends),
           TEST(test_invalid_amendment_error_names_base_recipe),
           TEST(test_toolchain_map_tweaks_only_dependencies_without_recipe),
           TEST(test_toolchain_map_rejects_target_without_mpi),
           TEST(test_dependency_update_prefers_same_minor_version),
           TEST(test_generated_directory_depends_only_on_contents))
