// Tests of version ordering, templates, values, the recipe loader, variable names and the metadata
// of external modules.
#include "module/external_modules.h"
#include "recipe/naming.h"
#include "recipe/recipe.h"
#include "recipe/recipe_loader.h"
#include "recipe/template.h"
#include "recipe/version_compare.h"
#include "support.h"

static int get_sign(int number)
{
    return (number > 0) - (number < 0);
}

static void test_known_versions_compare_in_ascending_order(void **)
{
    string_list versions = str_split(
        "0.9 1.0.dev1 1.0a1 1.0b1 1.0b2 1.0rc1 1.0 1.0+ 1.0a 1.0b 1.0.0 1.0.1 1.9 1.10 2.0b1 2.0 "
        "v3 3.1 "
        "2023 2023a 2023b 2024a 20240101 99999999999999999999998 99999999999999999999999",
        " ");
    EACH (a, versions)
        EACH (b, versions)
            if (get_sign(version_compare(*a, *b)) != (a > b) - (a < b))
                fail_msg("%s and %s are out of order", *a, *b);
}

static void test_version_order_is_total(void **)
{
    string_list tokens =
        STRING_LIST("0", "1", "10", ".", "-", "+", "a", "b", "rc", "v", "X", "dev");
    for (int iteration = 0; iteration < 30 * PROPERTY_TRIALS; iteration++) {
        const char *a = make_random_string(tokens, 4), *b = make_random_string(tokens, 4),
                   *c = make_random_string(tokens, 4);
        assert_int_equal(version_compare(a, b) == 0, str_equal(a, b));
        assert_int_equal(get_sign(version_compare(a, b)), -get_sign(version_compare(b, a)));
        if (version_compare(a, b) < 0 && version_compare(b, c) < 0)
            assert_true(version_compare(a, c) < 0);
    }
}

static const char *get_directory_with_percent_signs(const char *, void *)
{
    return "/%(name)s%%";
}

static void test_templates_expand_exactly_once(void **)
{
    static const char *const expansions[][2] = {
        {"%(name)s", "Tool"},
        {"%%(name)s", "%(name)s"},
        {"%%%(version)s", "%1.2"},
        {"%(installdir)s", "/%(name)s%%"},
        {"% ", "% "},
        {"%s", "%s"},
        {"%% ", "%% "},
        {"%(a b)s", "%(a b)s"},
        {"(name)s", "(name)s"},
        {"\xc3\xbc", "\xc3\xbc"},
    };
    struct template_context context = {
        .recipe = evaluate_recipe("name = 'Tool' version = '1.2' toolchain = SYSTEM"),
        .get_build_value = get_directory_with_percent_signs};
    for (int iteration = 0; iteration < PROPERTY_TRIALS; iteration++) {
        struct buffer input = {}, expected = {};
        for (size_t count = get_random_below(8); count; count--) {
            size_t index = get_random_below(COUNT_OF(expansions));
            buffer_format(&input, "%s ", expansions[index][0]);
            buffer_format(&expected, "%s ", expansions[index][1]);
        }
        const char *expanded;
        struct error error;
        assert_true(template_expand(&context, buffer_get_string(&input), &expanded, &error));
        assert_string_equal(expanded, buffer_get_string(&expected));
    }
}

static void test_every_documented_template_has_a_value(void **)
{
    struct template_context context = {
        .recipe = evaluate_recipe(
            "name = 'Tool' version = '1.2.3' versionsuffix = '-s' versionprefix "
            "= 'p' toolchain = SYSTEM\n"
            "for _, name in ipairs { 'Python', 'Perl', 'R', 'Java', 'CUDA' } do "
            "table.insert(dependencies, { name, '4.5.6' }) end\n"
            "cuda_compute_capabilities = { '8.0' } amdgcn_capabilities = { 'gfx90a' }")};
    size_t count;
    const struct template_help *rows = template_get_help_table(&count);
    for (size_t i = 0; i < count; i++) {
        string_list names = str_split(rows[i].names, " ");
        EACH (name, names) {
            const char *value;
            struct error error;
            assert_true(template_expand(&context, str_format("%%(%s)s", *name), &value, &error));
            assert_int_equal(str_is_nonempty(value), !str_equal(*name, "sysroot"));
            assert_int_equal(value[0] == '%', rows[i].is_build_time);
        }
    }
}

// For any value of any parameter, the recipe either loads or fails with a status, a message and a
// file.
static void test_loader_accepts_or_reports_any_parameter_value(void **)
{
    string_list scalars =
        STRING_LIST("'x'", "''", "1", "-1", "1.5", "true", "None", "{}", "SYSTEM",
                    "EXTERNAL_MODULE", "'%(versionsuffix)s'", "'%(pyver)s'", "'md5'", "'Python'",
                    "('0'):rep(64)", "function() end", "'a://b/'", "'MakeCp'");
    string_list value_patterns = STRING_LIST(
        "@", "{ @ }", "{ @, @ }", "{ { @, @, @, @ } }", "{ { @, @ } }", "tuple { @, @ }",
        "ordered { { @, @ } }", "{ files = @ }", "{ name = @, version = @ }",
        "{ { filename = @, git_config = @ } }", "{ { name = @, level = @ } }");
    string_list names = easyblock_list_parameter_names(nullptr);
    for (int iteration = 0; iteration < 3 * PROPERTY_TRIALS; iteration++) {
        struct arena_mark mark = arena_get_mark();
        const char *value = value_patterns.items[get_random_below(value_patterns.count)];
        for (const char *placeholder; (placeholder = strchr(value, '@'));)
            value = str_format("%.*s%s%s", (int)(placeholder - value), value,
                               scalars.items[get_random_below(scalars.count)], placeholder + 1);
        struct recipe_file file = {
            .path = "test.eb",
            .text =
                str_format("name = 'a' version = '1' toolchain = SYSTEM sources = { 's' }\n%s = %s",
                           names.items[get_random_below(names.count)], value)};
        AUTO_CLOSE_LUA struct interpreter *interpreter = interpreter_open(test_site);
        struct recipe *recipe;
        struct error error = {};
        if (!recipe_load_files(interpreter, (recipe_file_list){&file, 1, 0}, (string_list){},
                               (kv_list){}, &recipe, &error) &&
            !(error.status && str_is_nonempty(error.message) && error.file))
            fail_msg("incomplete error for the recipe: %s", file.text);
        interpreter_close(&interpreter);
        arena_release(mark);
    }
}

static void test_variable_names_match_easybuild(void **)
{
    assert_string_equal(name_format_variable("EBROOT", "OSU-Micro-Benchmarks"),
                        "EBROOTOSUMINMICROMINBENCHMARKS");
    assert_string_equal(name_format_variable("EBVERSION", "FFTW.MPI+x"), "EBVERSIONFFTWMPIPLUSX");
}

static void test_gpu_check_finds_exactly_the_templates_that_expand(void **)
{
    const char *header = "name = 'a' version = '1' toolchain = SYSTEM\n";
    struct error error;
    struct recipe *recipe =
        evaluate_recipe(str_format("%susage = '%s'", header, "%%(cuda_cc_cmake)s"));
    assert_true(template_check_gpu_capabilities(recipe, &error));
    string_list names = STRING_LIST("cuda_cc_cmake", "cuda_cc_comma_sep", "amdgcn_capabilities");
    EACH (name, names) {
        recipe = evaluate_recipe(str_format("%sconfigopts = '%%%%%%(%s)s'", header, *name));
        assert_false(template_check_gpu_capabilities(recipe, &error));
        assert_string_equal(
            error.message,
            str_format("%%(%s)s has no value: no GPU capability is specified", *name));
        assert_int_equal(error.line, 2);
    }
}

static void test_later_metadata_file_can_change_the_number_of_names(void **)
{
    kv_list metadata = {};
    struct error error;
    write_file("first.cfg", "[libsci]\nname = BLAS\nversion = 1\n");
    write_file("second.cfg", "[libsci]\nname = BLAS, LAPACK\nversion = 2, 3\n");
    write_file("third.cfg", "[libsci]\nprefix = /opt\nversion = 4\n");
    assert_true(external_metadata_read("first.cfg", &metadata, &error));
    assert_true(external_metadata_read("second.cfg", &metadata, &error));
    assert_string_equal(kv_list_get(metadata, "libsci version"), "2, 3");
    assert_false(external_metadata_read("third.cfg", &metadata, &error));
    assert_string_equal(error_format(&error),
                        "third.cfg:3: the module libsci needs as many versions as names");
}

static void test_alt_location_must_consist_of_valid_names(void **)
{
    const char *recipe_format = "name = 'a' version = '1' toolchain = SYSTEM\n"
                                "sources = { { filename = 's', alt_location = '@' } }";
    struct recipe *recipe = evaluate_recipe(str_replace(recipe_format, "@", "a/b"));
    assert_string_equal(recipe->sources.items[0].alt_location, "a/b");
    string_list invalid_locations = STRING_LIST("", "/a", "a/", "a//b", "a/..", "a\\nb");
    EACH (location, invalid_locations) {
        write_file("test.eb", str_replace(recipe_format, "@", *location));
        struct error error;
        assert_false(recipe_load(test_site, "test.eb", (string_list){}, &recipe, &error));
        assert_true(str_starts_with(error.message, "the alt_location '"));
    }
}

static void test_only_zero_floats_are_false(void **)
{
    assert_true(value_is_true(&(struct value){.kind = VALUE_FLOAT, .text = "0.5"}));
    assert_false(value_is_true(&(struct value){.kind = VALUE_FLOAT, .text = "-0.0"}));
}

TEST_GROUP("recipes", TEST(test_known_versions_compare_in_ascending_order),
           TEST(test_version_order_is_total), TEST(test_templates_expand_exactly_once),
           TEST(test_every_documented_template_has_a_value),
           TEST(test_loader_accepts_or_reports_any_parameter_value),
           TEST(test_variable_names_match_easybuild),
           TEST(test_gpu_check_finds_exactly_the_templates_that_expand),
           TEST(test_later_metadata_file_can_change_the_number_of_names),
           TEST(test_alt_location_must_consist_of_valid_names),
           TEST(test_only_zero_floats_are_false))
