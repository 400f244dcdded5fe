// The state and helpers that the parser's files share. An error unwinds to python_parse with
// longjmp, which leaks nothing because the parser allocates only from the arena. Any function that
// takes a `parser` can raise an error in that way.
#pragma once

#include "base/map.h"
#include "recipe/python/syntax.h"

#include <setjmp.h>

struct parser {
    int nested_target_count; // numbers the temporary variables of nested loop targets
    struct lexer lexer;
    struct token token; // the lookahead token
    int last_line;      // the line on which the previous token ended
    int depth, loop_depth, token_count;
    struct map imports; // the qualified name of each imported name
    struct syntax_tree *tree;
    struct error *error;
    jmp_buf error_jump;
};

// Aborts the parse with a SyntaxError that has `message`, at `line`.
[[noreturn]] void parser_raise_syntax_error(struct parser *parser, int line, const char *message);

// Aborts the parse because `construct`, at `line`, is outside the supported subset.
[[noreturn]] void parser_raise_unsupported(struct parser *parser, int line, const char *construct);

// Aborts the parse because the lookahead token is not what `expected` describes.
[[noreturn]] void parser_raise_unexpected(struct parser *parser, const char *expected);

// Consumes the lookahead token of `parser` and returns it.
struct token parser_advance(struct parser *parser);

// Returns true if the lookahead token is the operator or keyword `text`.
static inline bool parser_is_at(const struct parser *parser, const char *text)
{
    return (parser->token.kind == TOKEN_OPERATOR || parser->token.kind == TOKEN_NAME) &&
           str_equal(parser->token.text, text);
}

// Consumes the lookahead token and returns true if it is the operator or keyword `text`.
static inline bool parser_accept(struct parser *parser, const char *text)
{
    if (!parser_is_at(parser, text))
        return false;
    parser_advance(parser);
    return true;
}

// Consumes the operator or keyword `text`. Raises an error for any other token.
void parser_expect(struct parser *parser, const char *text);

// Consumes an identifier and returns its text. Raises an error for a keyword or any other token.
const char *parser_expect_name(struct parser *parser);

// Increments `parser->depth`, and raises an error if that exceeds the nesting limit. The caller
// restores the depth.
void parser_increase_depth(struct parser *parser);

// Raises an error unless `target` is a name, or a nonempty tuple or list of names.
void parser_check_target(struct parser *parser, const struct node *target);

// Returns a new childless node of `kind` that starts and ends on `line`. `text` may be nullptr.
struct node *node_create(enum node_kind kind, int line, const char *text);

// Appends `child` to the children of `parent`, and returns `parent`.
struct node *node_add_child(struct node *parent, struct node *child);

// Parses and returns one expression. A comma outside brackets ends it.
struct node *parse_expression(struct parser *parser);

// Parses and returns one expression, or a tuple of several that are separated by commas.
struct node *parse_expression_list(struct parser *parser);

// Parses and returns the target of a `for`, and consumes the `in` after it. Each nested tuple is
// replaced by a temporary name, and an assignment that unpacks the name is added to `unpackings`.
struct node *parse_loop_target(struct parser *parser, struct node *unpackings);

// Parses and returns a number, or a run of adjacent string literals including f-strings.
struct node *parse_literal(struct parser *parser);
