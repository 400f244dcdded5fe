// --help, --version, --lua-definitions, and --reference with the options that print a part of it.
#include "base/version.h"
#include "cli/commands.h"
#include "config/option_format.h"
#include "config/unsupported_options.h"
#include "report/lua_definitions.h"
#include "report/reference.h"

#include <stdio.h>

constexpr int DESCRIPTION_COLUMN = 32;
constexpr int MAX_LINE_WIDTH = 100;

// Prints the flags of `option`, and its word-wrapped description after DESCRIPTION_COLUMN.
static void print_option_help(const struct option_definition *option)
{
    int column = printf("  %s", option_format_usage(option));
    string_list words = str_split(option_format_help(option), " ");
    EACH (word, words) {
        bool follows_long_usage = word == words.items && column >= DESCRIPTION_COLUMN;
        if (follows_long_usage || column + (int)strlen(*word) >= MAX_LINE_WIDTH) {
            putchar('\n');
            column = 0;
        }
        int padding = column < DESCRIPTION_COLUMN ? DESCRIPTION_COLUMN - column : 0;
        column += printf("%*s %s", padding, "", *word);
    }
    putchar('\n');
}

bool cmd_print_help(const struct options *, struct error *)
{
    puts("Usage: eb-lite [OPTION]... RECIPE...\n\n"
         "Builds software from recipes, and writes Lmod modules for it. Each RECIPE is a path, or\n"
         "the name of a file on the robot path:\n\n"
         "  eb-lite OSU-Micro-Benchmarks-7.3-OpenMPI-5.0.0.eb -r");
    for (const struct option_entry *entry = option_entries; entry < option_entries_end; entry++) {
        if (entry->group_title)
            printf("\n%s:\n", entry->group_title);
        else
            print_option_help(&option_definitions[entry->id]);
    }
    puts("\n--disable-NAME turns a boolean option off. Options can also be set with the\n"
         "variables EBLITE_<NAME> and EASYBUILD_<NAME>, or in ~/.config/eb-lite/config.cfg.");
    return true;
}

bool cmd_print_version(const struct options *, struct error *)
{
    puts("eb-lite " EB_LITE_VERSION);
    return true;
}

static void print_option_tables(void)
{
    for (const struct option_entry *entry = option_entries; entry < option_entries_end; entry++) {
        if (entry->group_title) {
            const char *title = str_format("Options: %s", str_to_lower(entry->group_title));
            reference_print_table_header(title, "Option|Meaning");
        } else {
            const struct option_definition *option = &option_definitions[entry->id];
            reference_print_row(STRING_LIST(str_format("`%s`", option_format_usage(option)),
                                            option_format_help(option)));
        }
    }
}

bool cmd_print_reference(const struct options *options, struct error *error)
{
    bool prints_all = option_is_enabled(options, OPTION_REFERENCE);
    if (prints_all) {
        puts("# Reference\n\n"
             "This page is the output of `eb-lite --reference`; `make docs` regenerates it.");
        print_option_tables();
        unsupported_options_print();
    }
    if (prints_all || option_is_enabled(options, OPTION_AVAIL_PARAMS))
        reference_print_parameters();
    if (prints_all || option_is_enabled(options, OPTION_LIST_EASYBLOCKS)) {
        if (!reference_print_easyblocks(options->site, error))
            return false;
    }
    if (prints_all || option_is_enabled(options, OPTION_LIST_TOOLCHAINS)) {
        if (!reference_print_toolchains(options->site, error))
            return false;
    }
    if (prints_all) {
        reference_print_templates();
        reference_print_constants();
    }
    return true;
}

bool cmd_print_lua_definitions(const struct options *options, struct error *error)
{
    return report_lua_definitions(options->site, error);
}
