#include "base/error.h"

#include <errno.h>

#define FORMAT_ARGUMENTS(result, format_string)                                                    \
    do {                                                                                           \
        va_list arguments;                                                                         \
        va_start(arguments, format_string);                                                        \
        (result) = str_vformat(format_string, arguments);                                          \
        va_end(arguments);                                                                         \
    } while (0)

constexpr size_t MAX_LISTED_CANDIDATES = 16;

void error_set(struct error *error, enum status status, const char *format_string, ...)
{
    const char *message;
    FORMAT_ARGUMENTS(message, format_string);
    *error = (struct error){.status = status, .message = message};
}

void error_set_system(struct error *error, const char *format_string, ...)
{
    const char *reason = strerror(errno), *action;
    FORMAT_ARGUMENTS(action, format_string);
    error_set(error, STATUS_GENERAL, "%s: %s", action, reason);
}

void error_set_hint(struct error *error, const char *format_string, ...)
{
    FORMAT_ARGUMENTS(error->hint, format_string);
}

void error_set_suggestion(struct error *error, const char *name, string_list candidates)
{
    const char *similar_name = find_similar_name(name, candidates);
    if (similar_name)
        error_set_hint(error, "did you mean '%s'?", similar_name);
    else if (candidates.count && candidates.count <= MAX_LISTED_CANDIDATES)
        error_set_hint(error, "the choices are: %s", string_list_join(candidates, ", "));
}

void error_set_context(struct error *error, enum status status, const char *format_string, ...)
{
    const char *context;
    FORMAT_ARGUMENTS(context, format_string);
    error->message = str_format("%s: %s", context, error->message);
    error->status = status;
}

const char *error_format(const struct error *error)
{
    if (!error->file)
        return error->message;
    if (!error->line)
        return str_format("%s: %s", error->file, error->message);
    return str_format("%s:%d: %s", error->file, error->line, error->message);
}
