#include "source/url_util.h"

#include "base/string.h"

#include <ctype.h>
#include <stdlib.h>

bool url_has_scheme(const char *url, const char *schemes)
{
    return strstr(url, "://") &&
           is_word_in(str_to_lower(str_ndup(url, strcspn(url, ":"))), schemes);
}

const char *url_skip_scheme(const char *url)
{
    const char *scheme_end = strstr(url, "://");
    return scheme_end ? scheme_end + strlen("://") : url;
}

const char *url_get_userinfo(const char *url)
{
    const char *authority = url_skip_scheme(url);
    const char *at_sign = memrchr(authority, '@', strcspn(authority, "/"));
    return at_sign ? str_ndup(authority, (size_t)(at_sign - authority)) : nullptr;
}

const char *url_strip_credentials(const char *url)
{
    const char *userinfo = url_get_userinfo(url);
    if (!userinfo)
        return url;
    const char *authority = url_skip_scheme(url);
    return str_format("%.*s%s", (int)(authority - url), url, authority + strlen(userinfo) + 1);
}

const char *url_decode(const char *encoded)
{
    struct buffer decoded = {};
    for (const char *cursor = encoded; *cursor; cursor++) {
        char byte = *cursor;
        if (byte == '%' && isxdigit((unsigned char)cursor[1]) &&
            isxdigit((unsigned char)cursor[2])) {
            byte = (char)strtol(str_ndup(cursor + 1, 2), nullptr, 16);
            cursor += 2;
        }
        buffer_add_bytes(&decoded, &byte, 1);
    }
    return buffer_get_string(&decoded);
}

bool git_url_is_local(const char *url)
{
    return str_starts_with(url, "file:") || url[strcspn(url, ":/")] != ':';
}

bool git_url_is_insecure(const char *url)
{
    return url_has_scheme(url, "http git");
}
