#include "report/console.h"

#include "base/redact.h"
#include "report/terminal.h"

#include <ctype.h>
#include <stdio.h>
#include <time.h>

static bool is_debug_enabled;

// Returns the length of the color or erase-line sequence at the start of `text`, or 0.
static size_t get_escape_sequence_length(const char *text)
{
    if (!str_starts_with(text, "\033["))
        return 0;
    size_t final_index = 2 + strspn(text + 2, "0123456789;");
    return text[final_index] == 'm' || text[final_index] == 'K' ? final_index + 1 : 0;
}

// Returns true if `text` starts with a C1 control character, which has two bytes in UTF-8.
static bool starts_with_c1_control(const char *text)
{
    return text[0] == '\xc2' && (text[1] & 0xe0) == 0x80;
}

const char *sanitize_for_terminal(const char *text)
{
    struct buffer sanitized = {};
    for (const char *c = text; *c; c++) {
        size_t sequence_length = get_escape_sequence_length(c);
        if (sequence_length)
            c += sequence_length - 1;
        else if (starts_with_c1_control(c))
            c++;
        else if (!iscntrl((unsigned char)*c) || *c == '\n' || *c == '\t')
            buffer_add_bytes(&sanitized, c, 1);
        else if (*c != '\r')
            buffer_add(&sanitized, "?");
    }
    return redact_passwords(buffer_get_string(&sanitized));
}

static void print_diagnostic(const char *label, const char *text)
{
    fflush(stdout); // keeps the order of the lines if both streams go to one file
    fprintf(stderr, "%s: %s\n", label, sanitize_for_terminal(text));
}

void report_error(const struct error *error)
{
    print_diagnostic("ERROR", error_format(error));
    if (error->hint)
        print_diagnostic("  hint", error->hint);
}

void report_warning(const char *pattern, ...)
{
    va_list arguments;
    va_start(arguments, pattern);
    print_diagnostic("WARNING", str_vformat(pattern, arguments));
    va_end(arguments);
}

void report_set_debug(bool is_enabled)
{
    is_debug_enabled = is_enabled;
}

void report_debug(const char *pattern, ...)
{
    if (!is_debug_enabled)
        return;
    va_list arguments;
    va_start(arguments, pattern);
    print_diagnostic("DEBUG", str_vformat(pattern, arguments));
    va_end(arguments);
}

json_t *error_to_json(const struct error *error)
{
    json_t *json = json_object();
    json_put(json, "status", json_integer(error->status));
    json_put(json, "message", json_from_string(error->message));
    json_put(json, "hint", json_from_string(error->hint));
    json_put(json, "file", json_from_string(error->file));
    json_put(json, "line", error->file && error->line ? json_integer(error->line) : json_null());
    return json;
}

void report_json(json_t *json)
{
    puts(redact_passwords(json_serialize(json, JSON_REAL_PRECISION(6))));
}

void report_progress(FILE *stream, const char *text)
{
    char timestamp[sizeof "[2000-01-01 00:00:00] "] = "";
    time_t now = time(nullptr);
    if (!terminal_is_interactive(stream))
        strftime(timestamp, sizeof timestamp, "[%F %T] ", localtime_r(&now, &(struct tm){}));
    fprintf(stream, "%s== %s\n", timestamp, text);
    fflush(stream);
}
