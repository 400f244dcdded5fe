// --man-page: prints the manual page in roff format.
#include "base/version.h"
#include "cli/commands.h"
#include "config/option_format.h"

#include <stdio.h>

// Returns `text` as a line of roff text, without the backticks of Markdown.
static const char *escape_roff(const char *text)
{
    text = str_replace(text, "\\", "\\e");
    text = str_replace(text, "-", "\\-");
    text = str_replace(text, "~", "\\(ti");
    bool looks_like_request = strchr(".'", *text);
    return str_format("%s%s", looks_like_request ? "\\&" : "", str_replace(text, "`", ""));
}

static void print_definition(const char *term, const char *description)
{
    printf(".TP\n\\fB%s\\fR\n%s\n", escape_roff(term), escape_roff(description));
}

static void print_options_section(void)
{
    puts(".SH OPTIONS\n\\fB\\-\\-disable\\-\\fINAME\\fR turns a boolean option off.");
    for (const struct option_entry *entry = option_entries; entry < option_entries_end; entry++) {
        if (entry->group_title) {
            printf(".SS %s\n", escape_roff(entry->group_title));
        } else {
            const struct option_definition *option = &option_definitions[entry->id];
            print_definition(option_format_usage(option), option_format_help(option));
        }
    }
}

bool cmd_print_man_page(const struct options *, struct error *)
{
    puts(".TH EB-LITE 1 \"\" \"eb-lite " EB_LITE_VERSION "\"\n"
         ".SH NAME\neb\\-lite \\- build HPC software from recipes, and write Lmod modules for it\n"
         ".SH SYNOPSIS\n.B eb\\-lite\n[\\fIOPTION\\fR]... \\fIRECIPE\\fR...\n"
         ".SH DESCRIPTION\n"
         "Each recipe is given as a path, or as the name of a file on the robot path.\n"
         "A recipe is written in Lua, or is an EasyBuild easyconfig.\n"
         "Each package is built in a sandbox, checked, and published as a module.");
    print_options_section();

    puts(".SH ENVIRONMENT");
    print_definition("EBLITE_<OPTION>, EASYBUILD_<OPTION>",
                     "Set an option. A flag takes precedence over these variables, and they take "
                     "precedence over config files.");
    print_definition("LMOD_CMD, MODULEPATH",
                     "The Lmod program, and the directories of the modules that can satisfy a "
                     "dependency.");
    print_definition("https_proxy, CURL_CA_BUNDLE",
                     "The proxy and the trusted certificate authorities for downloads.");
    print_definition("NO_COLOR", "Disables colored output.");

    puts(".SH FILES");
    print_definition("~/.config/eb-lite/config.cfg",
                     "Sets options, with one line of the form name = value for each.");
    print_definition("~/.local/easybuild", "The default prefix.");

    puts(".SH EXAMPLES");
    print_definition("eb-lite -S osu", "Search for a recipe.");
    print_definition("eb-lite OSU-Micro-Benchmarks-7.3-OpenMPI-5.0.0.eb -r",
                     "Install a recipe and its missing dependencies.");
    print_definition("eb-lite --doctor", "Check whether this host meets the requirements.");

    puts(".SH SEE ALSO\n.BR module (1).\n"
         ".B eb\\-lite \\-\\-reference\nprints every recipe parameter.");
    return true;
}
