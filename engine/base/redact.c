#include "base/redact.h"

#include <strings.h>

#define SCHEME_END "://"

struct span {
    const char *start, *end;
};

static bool has_http_scheme(const char *text, const char *scheme_end)
{
    const char *last = scheme_end - (scheme_end > text && (scheme_end[-1] | ' ') == 's');
    size_t length = strlen("http");
    return (size_t)(last - text) >= length && strncasecmp(last - length, "http", length) == 0;
}

// Recognizes the references of a shell command, a format string or a template.
static bool is_variable_reference(const char *text)
{
    return str_starts_with(text, "$") || str_starts_with(text, "{") ||
           str_starts_with(text, "%s") || str_starts_with(text, "%(");
}

// Returns an empty span, whose start is nullptr, if `text` has no password.
static struct span find_password(const char *text)
{
    for (const char *found = text; (found = strstr(found, SCHEME_END)); found++) {
        const char *authority = found + strlen(SCHEME_END);
        const char *at = memrchr(authority, '@', strcspn(authority, "/\\\"'<> \t\r\n"));
        if (!at)
            continue;
        const char *colon = memchr(authority, ':', (size_t)(at - authority));
        if (!colon && !has_http_scheme(text, found))
            continue;
        // In TOKEN:@host, the user name is the secret.
        const char *start = colon && colon + 1 < at ? colon + 1 : authority;
        if (start < at && !is_variable_reference(start))
            return (struct span){start, at};
    }
    return (struct span){};
}

const char *redact_passwords(const char *text)
{
    struct span password = find_password(text);
    if (!password.start)
        return text;
    struct buffer redacted = {};
    for (; password.start; password = find_password(text)) {
        buffer_add_bytes(&redacted, text, (size_t)(password.start - text));
        buffer_add(&redacted, "***");
        text = password.end;
    }
    buffer_add(&redacted, text);
    return buffer_get_string(&redacted);
}

string_list redact_list_passwords(const char *text)
{
    string_list passwords = {};
    for (struct span found = find_password(text); found.start; found = find_password(found.end))
        string_list_add_unique(&passwords,
                               str_ndup(found.start, (size_t)(found.end - found.start)));
    return passwords;
}
