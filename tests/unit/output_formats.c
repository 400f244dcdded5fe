// Tests of the text formats that eb-lite writes or parses: Lua literals, modulefiles, build logs,
// patches and URLs.
#include "base/lua_quote.h"
#include "module/modulefile_parser.h"
#include "recipe/interpreter.h"
#include "report/console.h"
#include "report/log_excerpt.h"
#include "source/patch_level.h"
#include "source/url_util.h"
#include "support.h"

static void test_lua_literal_round_trips_any_string(void **)
{
    string_list fragments = STRING_LIST("]]", "]=]", "\"", "\\", "\n", "\r", "\t", "\x01", "1", "n",
                                        "\xff", "--", "\x7f");
    lua_State *lua = luaL_newstate();
    for (int iteration = 0; iteration < PROPERTY_TRIALS; iteration++) {
        const char *text = make_random_string(fragments, 8);
        assert_int_equal(luaL_dostring(lua, str_format("return %s", format_lua_literal(text))),
                         LUA_OK);
        assert_string_equal(lua_tostring(lua, -1), text);
        lua_settop(lua, 0);
    }
    lua_close(lua);
}

// Writes the modulefile `text` to `path`, and returns its dependencies separated by spaces.
static const char *parse_dependencies(const char *path, const char *text)
{
    write_file(path, text);
    string_list modules = {};
    module_dependency_list dependencies = modulefile_read_info(path).dependencies;
    EACH (dependency, dependencies)
        PUSH(modules, dependency->module);
    return string_list_join(modules, " ");
}

static void test_third_party_modulefiles_are_parsed_without_lmod(void **)
{
    assert_string_equal(
        parse_dependencies(
            "a.lua",
            "if not isloaded(\"x/1\") then\n    load(\"x/1\")\nend\ndepends_on('y/2', \"z\")\n"
            "-- load(\"no\")\nunload(\"no\")\nload(\"no/\" .. version)\n"),
        "x/1 y/2 z");
    assert_string_equal(
        parse_dependencies(
            "a", "#%Module\nproc ModulesHelp { } {\n puts stderr {\nmodule load no\n}\n}\n"
                 "  module load x/1 y/2\r\ndepends-on z # comment\nmodule load no/$version\n"),
        "x/1 y/2 z");
}

static const char *find_error_line(const char *output)
{
    struct log_excerpt excerpt = excerpt_from_output(output);
    return excerpt.error_line_index < excerpt.lines.count
               ? excerpt.lines.items[excerpt.error_line_index]
               : "";
}

static void test_excerpt_selects_the_first_real_error(void **)
{
    const char *leading_lines =
        "checking for error_at_line... no\ngcc -Werror -c error.c\nx.c:1: warning: "
        "cannot be right\n";
    const char *trailing_lines =
        "collect2: error: ld returned 1 exit status\nmake[1]: *** [Makefile:2: all] Error 1\n";
    string_list error_lines =
        STRING_LIST("a.c:3:1: error: expected ';'", "a.c:(.text+0x5): undefined reference to `f'",
                    "configure: error: no UCX", "/usr/bin/ld: cannot find -lz",
                    "CMake Error at CMakeLists.txt:3", "/bin/sh: flex: command not found");
    EACH (error_line, error_lines)
        assert_string_equal(
            find_error_line(str_format("%s%s\n%s", leading_lines, *error_line, trailing_lines)),
            *error_line);
    assert_string_equal(find_error_line("all is well\n"), "");
    assert_string_equal(sanitize_for_terminal("\033[01;31mred\033[m\033]0;title\a"),
                        "red?]0;title?");
}

static void test_patch_level_is_detected_at_any_depth(void **state)
{
    write_file("src/main.c", "");
    write_file("main.c", "");
    for (int iteration = 0; iteration < PROPERTY_TRIALS / 10; iteration++) {
        const char *prefix = make_random_string(STRING_LIST("a/", "tool-1.0/", "x.orig/"), 3);
        const char *addition_diff =
            str_format("--- /dev/null\n+++ %snew/file\n@@ -0,0 +1 @@\n+x\n", prefix);
        const char *change_diff =
            str_format("--- %ssrc/main.c.orig\t2020\n+++ %ssrc/main.c\t2020\n@@ -1 +1 @@\n-x\n+y\n",
                       prefix, prefix);
        int level = -1;
        struct error error;
        assert_true(patch_find_level(get_random_below(2)
                                         ? str_format("%s%s", addition_diff, change_diff)
                                         : str_format("%s%s", change_diff, addition_diff),
                                     *state, &level, &error));
        assert_int_equal(level, str_split(prefix, "/").count);
    }
}

static void test_credentials_are_stripped_from_urls(void **)
{
    assert_string_equal(url_strip_credentials("https://me:p@ss@example.org/a@b"),
                        "https://example.org/a@b");
}

TEST_GROUP("output_formats", TEST(test_lua_literal_round_trips_any_string),
           TEST(test_third_party_modulefiles_are_parsed_without_lmod),
           TEST(test_excerpt_selects_the_first_real_error),
           TEST(test_patch_level_is_detected_at_any_depth),
           TEST(test_credentials_are_stripped_from_urls))
