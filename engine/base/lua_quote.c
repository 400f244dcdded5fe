#include "base/lua_quote.h"

#include "base/string.h"

#include <ctype.h>

const char *format_lua_literal(const char *text)
{
    struct buffer literal = {};
    buffer_add(&literal, "\"");
    for (const char *c = text; *c; c++) {
        // A backslash before a literal line break keeps help text readable.
        if (strchr("\"\\\n", *c))
            buffer_add(&literal, "\\");
        if (iscntrl((unsigned char)*c) && *c != '\n')
            buffer_format(&literal, "\\%03d", *c);
        else
            buffer_add_bytes(&literal, c, 1);
    }
    buffer_add(&literal, "\"");
    return buffer_get_string(&literal);
}
