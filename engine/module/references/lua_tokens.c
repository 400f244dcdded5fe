#include "module/references/lua_tokens.h"

#include "recipe/naming.h"

#include <ctype.h>
#include <stdlib.h>

constexpr char WHITE_SPACE[] = " \t\r\n\f\v";

// Reads [[text]] or [==[text]==] at `cursor`. If there is neither, returns nullptr and does not
// advance `cursor`.
static const char *read_long_bracket(const char **cursor)
{
    const char *start = *cursor;
    size_t level = *start == '[' ? strspn(start + 1, "=") : 0;
    if (*start != '[' || start[level + 1] != '[')
        return nullptr;
    const char *closer = str_format("]%.*s]", (int)level, start + 1), *content = start + level + 2;
    const char *end = strstr(content, closer);
    size_t length = end ? (size_t)(end - content) : strlen(content);
    *cursor = content + length + (end ? strlen(closer) : 0);
    return str_ndup(content, length);
}

// Appends the character for the escape at `cursor`, which is after the backslash, to `text`.
// Returns the position after the escape.
static const char *decode_escape(const char *cursor, struct buffer *text)
{
    if (*cursor == 'z')
        return cursor + 1 + strspn(cursor + 1, WHITE_SPACE);
    bool is_hexadecimal = *cursor == 'x';
    const char *digits = cursor + is_hexadecimal;
    size_t digit_count = 0;
    while (is_hexadecimal ? digit_count < 2 && isxdigit((unsigned char)digits[digit_count])
                          : digit_count < 3 && isdigit((unsigned char)digits[digit_count]))
        digit_count++;
    if (digit_count) {
        char byte = (char)strtol(str_ndup(digits, digit_count), nullptr, is_hexadecimal ? 16 : 10);
        buffer_add_bytes(text, &byte, 1);
        return digits + digit_count;
    }
    // The scanner only needs a control character to separate words, so all become line breaks.
    buffer_add_bytes(text, strchr("abfnrtv", *cursor) ? "\n" : cursor, 1);
    return cursor + 1;
}

static const char *read_quoted_string(const char **cursor)
{
    const char stops[] = {**cursor, '\\', '\n', '\0'}, *position = *cursor + 1;
    struct buffer text = {};
    for (;;) {
        size_t length = strcspn(position, stops);
        buffer_add_bytes(&text, position, length);
        position += length;
        if (*position != '\\' || !position[1])
            break;
        position = decode_escape(position + 1, &text);
    }
    *cursor = position + (*position != '\0');
    return buffer_get_string(&text);
}

static struct token read_token(const char **cursor)
{
    const char *start = *cursor, *long_string = read_long_bracket(cursor);
    if (long_string)
        return (struct token){TOKEN_STRING, long_string};
    if (*start == '"' || *start == '\'')
        return (struct token){TOKEN_STRING, read_quoted_string(cursor)};
    enum token_kind kind = TOKEN_SYMBOL;
    size_t length = variable_get_name_length(start);
    if (length) {
        kind = TOKEN_NAME;
    } else if (isdigit((unsigned char)*start)) {
        kind = TOKEN_NUMBER;
        length = strspn(start, "0123456789.");
    } else if (*start == '.') {
        length = strspn(start, ".");
    } else {
        length = strchr("=~<>", *start) && start[1] == '=' ? 2 : 1;
    }
    *cursor += length;
    const char *text = str_ndup(start, length);
    if (kind == TOKEN_NAME && !is_lua_name(text)) // a keyword
        kind = TOKEN_SYMBOL;
    return (struct token){kind, text};
}

token_list lua_tokens_read(const char *text)
{
    token_list tokens = {};
    for (const char *cursor = text; *(cursor += strspn(cursor, WHITE_SPACE));) {
        if (!str_starts_with(cursor, "--")) {
            PUSH(tokens, read_token(&cursor));
            continue;
        }
        cursor += strlen("--");
        if (!read_long_bracket(&cursor))
            cursor += strcspn(cursor, "\n");
    }
    return tokens;
}
