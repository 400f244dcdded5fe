#include "module/references/tcl_words.h"

const char *tcl_find_closer(const char *opener)
{
    char closer = *opener == '[' ? ']' : '}';
    size_t depth = 0;
    const char *cursor = opener;
    for (; *cursor; cursor++) {
        if (*cursor == '\\' && cursor[1])
            cursor++;
        else if (*cursor == *opener)
            depth++;
        else if (*cursor == closer && --depth == 0)
            break;
    }
    return cursor;
}

// Returns the first of `stops` that is neither escaped nor in a command substitution.
static const char *find_word_end(const char *cursor, const char *stops)
{
    while (*cursor && !strchr(stops, *cursor)) {
        if (*stops != '"' && str_starts_with(cursor, "\\\n"))
            break;
        if (*cursor == '[')
            cursor = tcl_find_closer(cursor);
        else if (*cursor == '\\')
            cursor++;
        cursor += *cursor != '\0';
    }
    return cursor;
}

// Returns the word at `cursor`, and advances `cursor` past it.
static struct tcl_word read_word(const char **cursor)
{
    const char *start = *cursor;
    if (str_starts_with(start, "{*}"))
        start += strlen("{*}");
    bool is_braced = *start == '{', is_quoted = *start == '"';
    const char *end;
    if (is_braced)
        end = tcl_find_closer(start);
    else if (is_quoted)
        end = find_word_end(start + 1, "\"");
    else
        end = find_word_end(start, " \t\n;");
    *cursor = end;
    if (is_braced || is_quoted) {
        start++;
        *cursor += *end != '\0';
    }
    return (struct tcl_word){str_ndup(start, (size_t)(end - start)), is_braced};
}

tcl_script tcl_parse_script(const char *text)
{
    tcl_script script = {};
    tcl_command command = {};
    for (const char *cursor = text;;) {
        cursor += strspn(cursor, " \t");
        if (str_starts_with(cursor, "\\\n")) {
            cursor += strlen("\\\n");
        } else if (*cursor == '#' && !command.count) {
            cursor += strcspn(cursor, "\n");
        } else if (*cursor && *cursor != '\n' && *cursor != ';') {
            PUSH(command, read_word(&cursor));
        } else {
            if (command.count)
                PUSH(script, command);
            command = (tcl_command){};
            if (!*cursor)
                return script;
            cursor++;
        }
    }
}
