#include "worker/linkage/response_file.h"

#include "base/descriptor.h"
#include "base/file.h"
#include "base/path.h"

#include <ctype.h>

// Whitespace separates arguments, except between single or double quotes. A backslash escapes any
// character.
static string_list split_arguments(const char *text)
{
    string_list arguments = {};
    while (*text) {
        if (isspace((unsigned char)*text)) {
            text++;
            continue;
        }
        struct buffer argument = {};
        for (char quote = '\0'; *text && (quote || !isspace((unsigned char)*text)); text++) {
            if (*text == '\\' && text[1])
                buffer_add_bytes(&argument, ++text, 1);
            else if (*text == quote)
                quote = '\0';
            else if (!quote && (*text == '\'' || *text == '"'))
                quote = *text;
            else
                buffer_add_bytes(&argument, text, 1);
        }
        PUSH(arguments, buffer_get_string(&argument));
    }
    return arguments;
}

// `open_files` are the response files that include `argument`. A cycle is left for the linker to
// report.
static void expand_argument(const char *argument, string_list open_files, string_list *expanded)
{
    struct buffer content = {};
    struct error read_error;
    if (argument[0] != '@' || string_list_contains(open_files, argument) ||
        !is_file(argument + 1) || !file_read(argument + 1, NO_SIZE_LIMIT, &content, &read_error)) {
        PUSH(*expanded, argument);
        return;
    }
    string_list including_files = STRING_LIST(argument);
    string_list arguments = split_arguments(buffer_get_string(&content));
    string_list_add_all(&including_files, open_files);
    EACH (nested, arguments)
        expand_argument(*nested, including_files, expanded);
}

string_list response_file_expand(string_list arguments)
{
    string_list expanded = STRING_LIST(arguments.count ? arguments.items[0] : nullptr);
    for (size_t i = 1; i < arguments.count; i++)
        expand_argument(arguments.items[i], (string_list){}, &expanded);
    return expanded;
}

const char *response_file_format(string_list arguments)
{
    struct buffer text = {};
    EACH (argument, arguments)
        buffer_format(&text, "\"%s\"\n",
                      str_replace(str_replace(*argument, "\\", "\\\\"), "\"", "\\\""));
    return buffer_get_string(&text);
}
