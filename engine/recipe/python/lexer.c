// Splits Python source into tokens, and decodes the escape sequences of string literals.
#include "recipe/python/syntax.h"

#include "recipe/naming.h"

#include <ctype.h>
#include <limits.h>
#include <stdlib.h>

static struct token make_token(const struct lexer *lexer, enum token_kind kind, const char *text)
{
    return (struct token){.kind = kind, .line = lexer->line, .end_line = lexer->line, .text = text};
}

static struct token consume_token(struct lexer *lexer, enum token_kind kind, size_t length)
{
    lexer->cursor += length;
    return make_token(lexer, kind, str_ndup(lexer->cursor - length, length));
}

// Counts a new source line whose first character is at `start`.
static void begin_line(struct lexer *lexer, const char *start)
{
    lexer->line++;
    if (lexer->lines)
        PUSH(*lexer->lines, (struct source_line){.start = start});
}

static struct token read_string(struct lexer *lexer, size_t prefix_length)
{
    struct token token = make_token(lexer, TOKEN_STRING, nullptr);
    for (const char *letter = lexer->cursor; letter < lexer->cursor + prefix_length; letter++) {
        token.is_raw |= tolower(*letter) == 'r';
        token.is_formatted |= tolower(*letter) == 'f';
        token.is_bytes |= tolower(*letter) == 'b';
    }
    const char *quote = lexer->cursor + prefix_length;
    size_t quote_length = quote[1] == *quote && quote[2] == *quote ? 3 : 1;
    const char *end = quote + quote_length;
    const char delimiters[] = {*quote, '\\', '\n', '\0'};
    for (;; end++) {
        end += strcspn(end, delimiters);
        if (*end == *quote && (quote_length == 1 || strncmp(end, quote, quote_length) == 0))
            break;
        if (!*end || (*end == '\n' && quote_length == 1)) {
            token.kind = TOKEN_ERROR;
            token.text = "unterminated string literal";
            return token;
        }
        if (*end == '\\' && end[1])
            end++;
        if (*end == '\n')
            begin_line(lexer, end + 1);
    }
    token.text = str_ndup(quote + quote_length, (size_t)(end - quote) - quote_length);
    token.end_line = lexer->line;
    lexer->cursor = end + quote_length;
    return token;
}

static struct token read_number(struct lexer *lexer)
{
    const char *end = lexer->cursor;
    bool is_hexadecimal = tolower(end[1]) == 'x';
    while (isalnum((unsigned char)*end) || *end == '_' || *end == '.' ||
           ((*end == '+' || *end == '-') && tolower(end[-1]) == 'e' && !is_hexadecimal))
        end++;
    return consume_token(lexer, TOKEN_NUMBER, (size_t)(end - lexer->cursor));
}

// Returns a static string for a bracket, comma or colon, and nullptr for any other `character`.
// These are half of all tokens, so they are not allocated.
static const char *get_punctuation_text(char character)
{
    static const char *const texts[UCHAR_MAX + 1] = {['('] = "(", [')'] = ")", ['['] = "[",
                                                     [']'] = "]", ['{'] = "{", ['}'] = "}",
                                                     [','] = ",", [':'] = ":"};
    return texts[(unsigned char)character];
}

static struct token read_punctuation(struct lexer *lexer)
{
    char character = *lexer->cursor++;
    if (character == '(' || character == '[' || character == '{')
        lexer->bracket_depth++;
    else if (character != ',' && character != ':' && lexer->bracket_depth)
        lexer->bracket_depth--;
    return make_token(lexer, TOKEN_OPERATOR, get_punctuation_text(character));
}

static const char *describe_invalid_character(const char *character)
{
    if (str_starts_with(character, "\xe2\x80"))
        return "a typographic quote or dash; use the ASCII character ' or \" or -";
    if (str_starts_with(character, "\xc2\xa0"))
        return "a no-break space; use an ASCII space";
    if (isprint((unsigned char)*character))
        return str_format("the character %c is not valid outside a string", *character);
    return "a control or non-ASCII character is outside a string";
}

static struct token read_operator(struct lexer *lexer)
{
    const char *start = lexer->cursor;
    if (!strchr(";.=+-*/%<>!&|^~@", *start))
        return make_token(lexer, TOKEN_ERROR, describe_invalid_character(start));
    size_t length = start[1] == *start && strchr("*/<>", *start) ? 2 : 1;
    if (start[length] == '=' && strchr("=+-*/%<>!&|^@", *start))
        length++;
    return consume_token(lexer, TOKEN_OPERATOR, length);
}

// Advances to the next token, the end of the source, or a line break that ends a statement.
static void skip_whitespace(struct lexer *lexer)
{
    for (;;) {
        const char *cursor = lexer->cursor;
        while (*cursor == ' ' || *cursor == '\t' || *cursor == '\f')
            cursor++;
        lexer->cursor = cursor;
        if (*cursor == '#' && lexer->lines) {
            size_t length = strcspn(cursor, "\n");
            lexer->lines->items[lexer->line - 1].comment = str_ndup(cursor, length);
            lexer->cursor += length;
        } else if (*cursor == '\\' && cursor[1] == '\n') {
            lexer->cursor += 2;
            begin_line(lexer, lexer->cursor);
        } else if (*cursor == '\n' && (lexer->bracket_depth || !lexer->in_statement)) {
            lexer->cursor++;
            begin_line(lexer, lexer->cursor);
        } else {
            return;
        }
    }
}

// Compares the indentation of the current line with that of the open blocks. Returns TOKEN_INDENT,
// TOKEN_ERROR, or else TOKEN_DEDENT with the number of closed blocks in `pending_dedents`.
static struct token read_indentation(struct lexer *lexer)
{
    const char *start = lexer->lines->items[lexer->line - 1].start;
    const char *indent = str_ndup(start, *lexer->cursor ? strspn(start, " \t") : 0);
    for (;;) {
        const char *block_indent =
            lexer->indents.count ? lexer->indents.items[lexer->indents.count - 1] : "";
        if (str_equal(indent, block_indent))
            return make_token(lexer, TOKEN_DEDENT, "");
        if (str_starts_with(indent, block_indent) && !lexer->pending_dedents) {
            PUSH(lexer->indents, indent);
            return make_token(lexer, TOKEN_INDENT, "");
        }
        if (!str_starts_with(block_indent, indent))
            return make_token(
                lexer, TOKEN_ERROR,
                "the indentation matches no earlier line; are tabs and spaces mixed?");
        lexer->indents.count--;
        lexer->pending_dedents++;
    }
}

struct token lexer_read_token(struct lexer *lexer)
{
    skip_whitespace(lexer);
    if (!lexer->in_statement) {
        lexer->in_statement = *lexer->cursor != '\0';
        struct token indentation = read_indentation(lexer);
        if (indentation.kind != TOKEN_DEDENT)
            return indentation;
    }
    if (lexer->pending_dedents) {
        lexer->pending_dedents--;
        return make_token(lexer, TOKEN_DEDENT, "");
    }
    const char *cursor = lexer->cursor;
    if (!*cursor && (lexer->bracket_depth || !lexer->in_statement))
        return make_token(lexer, TOKEN_END, "");
    if (!*cursor || *cursor == '\n') {
        lexer->in_statement = false;
        return make_token(lexer, TOKEN_NEWLINE, "");
    }
    if (get_punctuation_text(*cursor))
        return read_punctuation(lexer);
    size_t length = variable_get_name_length(cursor);
    if ((cursor[length] == '\'' || cursor[length] == '"') &&
        (!length || is_word_in(str_to_lower(str_ndup(cursor, length)), "r f u b rf fr rb br")))
        return read_string(lexer, length);
    if (length)
        return consume_token(lexer, TOKEN_NAME, length);
    const char *first_digit = *cursor == '.' ? cursor + 1 : cursor;
    if (isdigit((unsigned char)*first_digit))
        return read_number(lexer);
    return read_operator(lexer);
}

size_t utf8_encode(long long code_point, char bytes[4])
{
    if (code_point <= 0 || code_point > 0x10ffff || (code_point >= 0xd800 && code_point <= 0xdfff))
        return 0;
    size_t length = 1 + (code_point >= 0x80) + (code_point >= 0x800) + (code_point >= 0x10000);
    for (size_t i = length - 1; i > 0; i--) {
        bytes[i] = (char)(0x80 | (code_point & 0x3f));
        code_point >>= 6;
    }
    bytes[0] = (char)(length > 1 ? (0xff00 >> length) | code_point : code_point);
    return length;
}

static size_t get_max_escape_digits(char letter)
{
    switch (letter) {
    case 'x':
        return 2;
    case 'u':
        return 4;
    case 'U':
        return 8;
    default: // octal
        return 3;
    }
}

// Appends the character that a hexadecimal or octal escape sequence encodes to `result`. `escape`
// points after the backslash. Returns the number of characters consumed, or 0 if it is invalid.
static size_t decode_numeric_escape(struct buffer *result, const char *escape)
{
    bool is_hexadecimal = isalpha((unsigned char)*escape);
    const char *digits = escape + is_hexadecimal;
    size_t max_digits = get_max_escape_digits(*escape);
    size_t digit_count = strspn(digits, is_hexadecimal ? "0123456789abcdefABCDEF" : "01234567");
    if (*escape == 'N' || (is_hexadecimal && digit_count < max_digits))
        return 0;
    if (digit_count > max_digits)
        digit_count = max_digits;
    long long code_point = strtoll(str_ndup(digits, digit_count), nullptr, is_hexadecimal ? 16 : 8);
    char bytes[4];
    size_t length = utf8_encode(code_point, bytes);
    buffer_add_bytes(result, bytes, length);
    return length ? is_hexadecimal + digit_count : 0;
}

const char *lexer_unescape(const char *text, const char **reason)
{
    static const char letters[] = "\\'\"abfnrtv", decoded[] = "\\'\"\a\b\f\n\r\t\v";
    struct buffer result = {};
    for (const char *backslash; (backslash = strchr(text, '\\')) && backslash[1];) {
        const char *letter = strchr(letters, backslash[1]);
        buffer_add_bytes(&result, text, (size_t)(backslash - text));
        text = backslash + 2;
        if (letter) {
            buffer_add_bytes(&result, decoded + (letter - letters), 1);
        } else if (strchr("01234567xuUN", backslash[1])) {
            size_t length = decode_numeric_escape(&result, backslash + 1);
            text = backslash + 1 + length;
            if (!length) {
                *reason = str_format("the escape \\%.*s", (int)strnlen(text, 3), text);
                return nullptr;
            }
        } else if (backslash[1] != '\n') {
            buffer_add_bytes(&result, backslash, 2);
        }
    }
    if (!result.bytes)
        return text;
    buffer_add(&result, text);
    return result.bytes;
}
