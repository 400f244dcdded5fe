#include "base/regex.h"

#include <ctype.h>
#include <regex.h>
#include <stdlib.h>

constexpr size_t MAX_GROUPS = 10;

string_list regex_match(const char *text, const char *pattern)
{
    regex_t compiled;
    regmatch_t groups[MAX_GROUPS];
    string_list texts = {};
    if (regcomp(&compiled, pattern, REG_EXTENDED | REG_NEWLINE) != 0)
        abort();
    bool matches = regexec(&compiled, text, MAX_GROUPS, groups, 0) == 0;
    for (size_t i = 0; matches && i <= compiled.re_nsub && i < MAX_GROUPS; i++)
        PUSH(texts, groups[i].rm_so < 0 ? ""
                                        : str_ndup(text + groups[i].rm_so,
                                                   (size_t)(groups[i].rm_eo - groups[i].rm_so)));
    regfree(&compiled);
    return texts;
}

const char *regex_capture(const char *text, const char *pattern)
{
    string_list groups = regex_match(text, pattern);
    return groups.count ? groups.items[groups.count - 1] : nullptr;
}

// Returns the POSIX form of one token of a Python expression, or nullptr if glibc would silently
// read it differently.
static const char *convert_python_token(const char *token)
{
    if (token[0] == '[')
        return strchr(token, '\\') ? nullptr : token;
    // Whether a group captures and whether a repetition is lazy do not affect whether there is a
    // match.
    if (strchr("(*+?}", token[0]))
        return str_ndup(token, 1);
    if (token[0] != '\\' || !token[1] || strchr("wWsSbB", token[1]))
        return token;
    if (strchr("dD", token[1]))
        return token[1] == 'd' ? "[0-9]" : "[^0-9]";
    if (strchr("<>`'", token[1])) // with a backslash, these are anchors in glibc
        return token + 1;
    return isalnum((unsigned char)token[1]) ? nullptr : token;
}

// Returns nullptr if a token of `pattern` has no POSIX form.
static const char *convert_python_syntax(const char *pattern)
{
    // A bracket expression, the start of a non-capturing group, a lazy repetition, an escape or a
    // character.
    static const char token_pattern[] = "\\`(\\[\\^?]?[^]]*]|\\(\\?:|[*+?}]\\?|\\\\.|.|\n)";
    struct buffer converted = {};
    while (*pattern) {
        const char *token = regex_capture(pattern, token_pattern);
        const char *posix_token = token ? convert_python_token(token) : nullptr;
        if (!posix_token)
            return nullptr;
        buffer_add(&converted, posix_token);
        pattern += strlen(token);
    }
    return buffer_get_string(&converted);
}

bool regex_match_python_prefix(const char *text, const char *pattern, bool *matches,
                               struct error *error)
{
    const char *converted = convert_python_syntax(pattern);
    regex_t compiled;
    if (!converted || regcomp(&compiled, converted, REG_EXTENDED) != 0)
        return fail(error, STATUS_GENERAL,
                    "the regular expression '%s' is invalid or not supported", pattern);
    regmatch_t match;
    *matches = regexec(&compiled, text, 1, &match, 0) == 0 && match.rm_so == 0;
    regfree(&compiled);
    return true;
}
