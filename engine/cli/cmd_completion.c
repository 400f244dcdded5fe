// --completion: prints completion.bash or completion.zsh, with the options inserted at the line
// "# OPTIONS".
#include "cli/commands.h"

#include <stdio.h>

static constexpr char BASH_SCRIPT[] = {
#embed "completion.bash" suffix(, 0)
};
static constexpr char ZSH_SCRIPT[] = {
#embed "completion.zsh" suffix(, 0)
};

// Returns what to complete for the value of `option`: the space-separated choices, or one of the
// kinds ":module", ":directory", ":file" and ":text", which the scripts recognize.
static const char *get_value_kind(const struct option_definition *option)
{
    if (option->type == OPTION_TYPE_CHOICE)
        return option->argument;
    if (str_equal(option->argument, "MODULE"))
        return ":module";
    if (str_starts_with(option->argument, "DIR"))
        return ":directory";
    if (strstr(option->argument, "FILE") || is_word_in(option->argument, "PATHS LOCATIONS"))
        return ":file";
    return ":text";
}

static bool is_enabled_by_default(const struct option_definition *option)
{
    return str_equal(option->default_value, "true");
}

static bool requires_value(const struct option_definition *option)
{
    return option->argument && option->type != OPTION_TYPE_BOOLEAN_OR_PATHS;
}

// Returns entries for a bash associative array from each flag of `option` to its kind of value. The
// kind is empty if the flag takes no value, and starts with "?" if the value is optional.
static const char *format_bash_entries(const struct option_definition *option)
{
    const char *kind = option->argument ? get_value_kind(option) : "";
    bool is_value_optional = option->argument && !requires_value(option);
    struct buffer entries = {};
    buffer_format(&entries, "[--%s]='%s%s'", option->name, is_value_optional ? "?" : "", kind);
    if (option->short_flag)
        buffer_format(&entries, " [-%c]='%s'", option->short_flag, is_value_optional ? "" : kind);
    if (is_enabled_by_default(option))
        buffer_format(&entries, " [--disable-%s]=''", option->name);
    return buffer_get_string(&entries);
}

static const char *get_zsh_action(const struct option_definition *option)
{
    const char *kind = get_value_kind(option);
    if (str_equal(kind, ":module"))
        return "_eb-lite-modules";
    if (str_equal(kind, ":directory"))
        return "_files -/";
    if (str_equal(kind, ":file"))
        return "_files";
    if (str_equal(kind, ":text"))
        return " ";
    return str_format("(%s)", kind);
}

// Returns the first sentence of `help`, escaped for use between brackets.
static const char *format_zsh_description(const char *help)
{
    const char *period = strstr(help, ". ");
    const char *sentence = period ? str_ndup(help, (size_t)(period - help)) : help;
    sentence = str_remove_suffix(sentence, ".");
    sentence = str_replace(str_replace(sentence, "[", "\\["), "]", "\\]");
    return str_replace(sentence, "`", "");
}

// Returns the quoted specifications of the flags of `option` for zsh's _arguments.
static const char *format_zsh_specifications(const struct option_definition *option)
{
    const char *description = format_zsh_description(option->help);
    const char *long_suffix = "", *long_value = "", *short_suffix = "", *short_value = "";
    if (requires_value(option)) {
        long_suffix = "=";
        short_suffix = "+";
        long_value = short_value = str_format(":value:%s", get_zsh_action(option));
    } else if (option->argument) {
        long_suffix = "=-";
        long_value = str_format("::value:%s", get_zsh_action(option));
    }
    string_list specifications = STRING_LIST(
        str_format("*--%s%s[%s]%s", option->name, long_suffix, description, long_value));
    if (option->short_flag)
        PUSH(specifications,
             str_format("-%c%s[%s]%s", option->short_flag, short_suffix, description, short_value));
    if (is_enabled_by_default(option))
        PUSH(specifications,
             str_format("--disable-%s[The opposite of --%s]", option->name, option->name));
    EACH (specification, specifications)
        *specification = shell_quote(*specification);
    return string_list_join(specifications, " ");
}

bool cmd_print_completion(const struct options *options, struct error *error)
{
    const char *shell = option_get_string(options, OPTION_COMPLETION);
    if (!is_word_in(shell, "bash zsh"))
        return fail(error, STATUS_OPTION, "--completion takes bash or zsh, not '%s'", shell);
    bool is_bash = str_equal(shell, "bash");
    string_list lines = {};
    for (enum option_id id = 0; id < OPTION_COUNT; id++) {
        if (is_bash)
            PUSH(lines, format_bash_entries(&option_definitions[id]));
        else
            PUSH(lines, format_zsh_specifications(&option_definitions[id]));
    }
    const char *script = is_bash ? BASH_SCRIPT : ZSH_SCRIPT;
    fputs(str_replace(script, "# OPTIONS", string_list_join(lines, "\n        ")), stdout);
    return true;
}
