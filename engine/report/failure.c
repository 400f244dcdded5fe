#include "report/failure.h"

#include "report/console.h"
#include "report/diagnosis.h"
#include "report/terminal.h"

constexpr size_t MAX_PRINTED_DENIALS = 8;

// Prints `text` in a column next to `label`. Prints nothing if `text` is nullptr.
static void print_field(const char *label, enum text_style style, const char *text)
{
    if (!text)
        return;
    const char *indented = str_replace(sanitize_for_terminal(text), "\n", "\n             ");
    fprintf(stderr, "  %-10s %s\n", str_format("%s:", label),
            terminal_apply_style(stderr, style, indented));
}

static void print_excerpt(struct log_excerpt excerpt)
{
    if (excerpt.lines.count)
        fputs("  output:\n", stderr);
    for (size_t i = 0; i < excerpt.lines.count; i++) {
        bool is_error_line = i == excerpt.error_line_index;
        const char *line = str_format("%s %s", is_error_line ? ">>" : "  ",
                                      sanitize_for_terminal(excerpt.lines.items[i]));
        fprintf(stderr, "  %s\n",
                terminal_apply_style(stderr, is_error_line ? STYLE_ERROR : STYLE_PLAIN, line));
    }
}

void report_failure(const struct package *package, const struct build_result *result,
                    const struct build_settings *settings)
{
    struct diagnosis diagnosis = diagnose_failure(package, result, settings);
    const char *step = step_get_name(result->step);
    fprintf(stderr, "\n%s: %s failed%s\n", terminal_apply_style(stderr, STYLE_ERROR, "ERROR"),
            package->module, step ? str_format(" in the %s step", step) : "");
    print_field("reason", STYLE_PLAIN, error_format(&result->error));
    print_field("command", STYLE_PLAIN, result->command);
    print_field("directory", STYLE_PLAIN, result->command_directory);
    print_excerpt(diagnosis.excerpt);
    string_list denials = result->denials; // printed with the most recent first
    for (size_t i = 0; i < denials.count && i < MAX_PRINTED_DENIALS; i++)
        print_field("denied", STYLE_PLAIN, denials.items[denials.count - 1 - i]);
    print_field("cause", STYLE_BOLD, diagnosis.cause);
    print_field("fix", STYLE_BOLD, diagnosis.fix);
    print_field("hint", STYLE_PLAIN, result->error.hint);
    print_field("recipe", STYLE_PLAIN, package->recipe_path);
    print_field("log", STYLE_PLAIN, result->log_path);
    // The build directory of a Slurm job is on the job's node, where the user cannot resume it.
    if (result->build_directory && package->action == ACTION_BUILD && !settings->prefetched_sources)
        print_field("next", STYLE_PLAIN,
                    "add --shell to inspect that step, or --resume to continue from it");
    fputs("\n", stderr);
}
