// Parses numbers, string literals and f-strings.
#include "recipe/python/parser.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>

static int get_number_base(const char *digits)
{
    if (*digits != '0')
        return 10;
    switch (digits[1]) {
    case 'x':
        return 16;
    case 'o':
        return 8;
    case 'b':
        return 2;
    default:
        return 10;
    }
}

static struct node *parse_number(struct parser *parser)
{
    struct token token = parser_advance(parser);
    const char *digits = str_to_lower(str_replace(token.text, "_", ""));
    int base = get_number_base(digits);
    bool is_integer = base != 10 || !strpbrk(digits, ".e");
    const char *start = digits + (base == 10 ? 0 : 2);
    char *end;
    long long value = 0;
    errno = 0;
    if (is_integer)
        value = strtoll(start, &end, base);
    else
        (void)strtod(start, &end); // only validates: a float keeps its source text
    bool has_leading_zero = base == 10 && *digits == '0' && value;
    if (*end || end == start || has_leading_zero)
        parser_raise_syntax_error(
            parser, token.line,
            str_format("`%.40s` is not a number; a version must be quoted", token.text));
    if (errno)
        parser_raise_unsupported(parser, token.line, "a number that does not fit in 64 bits");
    return node_create(NODE_NUMBER, token.line, is_integer ? str_format("%lld", value) : digits);
}

static int count_newlines(const char *text)
{
    int count = 0;
    for (; (text = strchr(text, '\n')); text++)
        count++;
    return count;
}

// Returns a string node for `raw`, an undecoded segment of `token`. Advances `token->line` past the
// line breaks in the segment.
static struct node *create_string_node(struct parser *parser, struct token *token, const char *raw)
{
    const char *reason = "", *text = token->is_raw ? raw : lexer_unescape(raw, &reason);
    if (!text)
        parser_raise_unsupported(parser, token->line, reason);
    struct node *node = node_create(NODE_STRING, token->line, text);
    if (token->line < token->end_line)
        node->end_line = token->line += count_newlines(raw);
    return node;
}

static void add_string_segment(struct parser *parser, struct node *segments, struct token *token,
                               const char *raw)
{
    struct node *node = create_string_node(parser, token, raw);
    if (*raw)
        node_add_child(segments, node);
}

// Returns the end of the expression of an f-string field: the first !, : or } from `cursor` on that
// is outside brackets and quotes.
static const char *find_field_expression_end(const char *cursor)
{
    for (int depth = 0; *cursor; cursor++) {
        if (!depth && (*cursor == ':' || *cursor == '}' || (*cursor == '!' && cursor[1] != '=')))
            break;
        if (strchr("([{", *cursor))
            depth++;
        else if (strchr(")]}", *cursor))
            depth--;
        else if ((*cursor == '\'' || *cursor == '"') && strchr(cursor + 1, *cursor))
            cursor = strchr(cursor + 1, *cursor);
    }
    return cursor;
}

// Parses the field whose text begins at `start`, after the opening brace, and adds it to
// `segments`. Returns the position after the closing brace.
static const char *parse_fstring_field(struct parser *parser, struct node *segments,
                                       struct token *token, const char *start)
{
    const char *end = find_field_expression_end(start), *closing_brace = end + strcspn(end, "{}");
    if (*closing_brace == '{')
        parser_raise_unsupported(parser, token->line,
                                 "a field within the format of an f-string's field");
    if (!*closing_brace)
        parser_raise_syntax_error(parser, token->line, "a { in the f-string is not closed");
    struct lexer outer_lexer = parser->lexer;
    struct token outer_token = parser->token;
    parser->lexer = (struct lexer){.cursor = str_ndup(start, (size_t)(end - start)),
                                   .line = token->line,
                                   .bracket_depth = 1,
                                   .in_statement = true};
    parser_advance(parser);
    struct node *field =
        node_create(NODE_FIELD, token->line, str_ndup(end, (size_t)(closing_brace - end)));
    node_add_child(segments, node_add_child(field, parse_expression_list(parser)));
    if (parser_is_at(parser, "="))
        parser_raise_unsupported(parser, token->line, "`=` in an f-string's field");
    if (parser->token.kind != TOKEN_END)
        parser_raise_unexpected(parser, "`}` in the f-string");
    token->line = parser->lexer.line;
    parser->lexer = outer_lexer;
    parser->token = outer_token;
    return closing_brace + 1;
}

static void parse_fstring(struct parser *parser, struct node *segments, struct token *token)
{
    struct buffer raw = {};
    for (const char *cursor = token->text; *cursor;) {
        size_t length = strcspn(cursor, "{}");
        bool is_doubled = cursor[length] && cursor[length + 1] == cursor[length];
        buffer_add_bytes(&raw, cursor, length + is_doubled);
        cursor += length + (is_doubled ? 2 : 0);
        if (!is_doubled && *cursor == '}')
            parser_raise_syntax_error(parser, token->line,
                                      "a single } is in the f-string; write }}");
        if (!is_doubled && *cursor) {
            add_string_segment(parser, segments, token, raw.bytes);
            raw = (struct buffer){};
            cursor = parse_fstring_field(parser, segments, token, cursor + 1);
        }
    }
    add_string_segment(parser, segments, token, buffer_get_string(&raw));
}

struct node *parse_literal(struct parser *parser)
{
    if (parser->token.kind == TOKEN_NUMBER)
        return parse_number(parser);
    struct node *segments = nullptr;
    do {
        struct token token = parser_advance(parser);
        if (token.is_bytes)
            parser_raise_unsupported(parser, token.line, "a bytes literal");
        if (!segments && !token.is_formatted && parser->token.kind != TOKEN_STRING)
            return create_string_node(parser, &token, token.text);
        if (!segments)
            segments = node_create(NODE_CONCATENATION, token.line, nullptr);
        if (token.is_formatted)
            parse_fstring(parser, segments, &token);
        else
            node_add_child(segments, create_string_node(parser, &token, token.text));
        parser->last_line = token.end_line;
    } while (parser->token.kind == TOKEN_STRING);
    if (!segments->children.count)
        return node_create(NODE_STRING, segments->line, "");
    struct node *first = node_get_child(segments, 0);
    return segments->children.count == 1 && first->kind == NODE_STRING ? first : segments;
}
