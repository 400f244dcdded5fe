// Parses Python expressions by recursive descent, with one function for each precedence level.
#include "recipe/python/parser.h"

typedef struct node *grammar_rule(struct parser *parser);
static grammar_rule parse_or, parse_primary;

static bool is_at_end_of_items(const struct parser *parser)
{
    return parser->token.kind == TOKEN_NEWLINE ||
           (parser->token.kind == TOKEN_OPERATOR && strchr(")]}=:;", *parser->token.text) &&
            !parser->token.text[1]) ||
           parser_is_at(parser, "in");
}

// Parses one item with `parse_item`, or a tuple if a comma follows it.
static struct node *parse_comma_separated(struct parser *parser, grammar_rule *parse_item)
{
    struct node *first = parse_item(parser);
    if (!parser_is_at(parser, ","))
        return first;
    struct node *tuple = node_add_child(node_create(NODE_TUPLE, first->line, nullptr), first);
    while (parser_accept(parser, ",") && !is_at_end_of_items(parser))
        node_add_child(tuple, parse_item(parser));
    tuple->end_line = parser->last_line;
    return tuple;
}

struct node *parse_expression_list(struct parser *parser)
{
    return parse_comma_separated(parser, parse_expression);
}

static bool is_sequence_node(const struct node *node)
{
    return node->kind == NODE_TUPLE || node->kind == NODE_LIST;
}

// Replaces each tuple or list within `target` by a temporary name, and adds the assignment that
// unpacks that name to `unpackings`.
static void flatten_target(struct parser *parser, struct node *target, struct node *unpackings)
{
    for (size_t i = 0; is_sequence_node(target) && i < target->children.count; i++) {
        struct node *nested = node_get_child(target, i);
        if (!is_sequence_node(nested))
            continue;
        const char *name = str_format("_unpacked_%d", ++parser->nested_target_count);
        target->children.items[i] = node_create(NODE_NAME, nested->line, name);
        struct node *assignment = node_create(NODE_ASSIGN, nested->line, nullptr);
        node_add_child(assignment, nested);
        node_add_child(assignment, node_create(NODE_NAME, nested->line, name));
        node_add_child(unpackings, assignment);
        flatten_target(parser, nested, unpackings);
    }
    parser_check_target(parser, target);
}

struct node *parse_loop_target(struct parser *parser, struct node *unpackings)
{
    struct node *target = parse_comma_separated(parser, parse_primary);
    flatten_target(parser, target, unpackings);
    parser_expect(parser, "in");
    return target;
}

// Returns the clause `for a, b in [name]` for `unpacking`, the assignment `a, b = name`.
static struct node *create_unpacking_clause(const struct node *unpacking, int line)
{
    struct node *list = node_create(NODE_LIST, line, nullptr);
    node_add_child(list, node_get_child(unpacking, 1));
    struct node *clause = node_create(NODE_FOR_CLAUSE, line, nullptr);
    node_add_child(clause, node_get_child(unpacking, 0));
    return node_add_child(clause, list);
}

static struct node *parse_comprehension(struct parser *parser, struct node *element, int line,
                                        const char *kind)
{
    struct node *node = node_add_child(node_create(NODE_COMPREHENSION, line, kind), element);
    int depth = parser->depth;
    while (parser_is_at(parser, "for") || parser_is_at(parser, "if")) {
        parser_increase_depth(parser);
        bool is_for_clause = parser_is_at(parser, "for");
        struct node *clause = node_create(is_for_clause ? NODE_FOR_CLAUSE : NODE_IF_CLAUSE,
                                          parser_advance(parser).line, nullptr);
        struct node *unpackings = node_create(NODE_BLOCK, clause->line, nullptr);
        if (is_for_clause)
            node_add_child(clause, parse_loop_target(parser, unpackings));
        node_add_child(clause, parse_or(parser));
        node_add_child(node, clause);
        EACH (unpacking, unpackings->children) {
            parser_increase_depth(parser);
            node_add_child(node, create_unpacking_clause(*unpacking, clause->line));
        }
    }
    parser->depth = depth;
    return node;
}

// Consumes the bracket that matches `opening`, sets the end line of `node`, and returns `node`.
static struct node *expect_closing_bracket(struct parser *parser, struct node *node,
                                           struct token opening)
{
    const char *closing = "}";
    if (*opening.text == '(')
        closing = ")";
    else if (*opening.text == '[')
        closing = "]";
    if (!parser_accept(parser, closing))
        parser_raise_unexpected(parser, str_format("a comma, or `%s` for the `%s` on line %d",
                                                   closing, opening.text, opening.line));
    node->end_line = parser->last_line;
    return node;
}

// Parses a list, tuple, comprehension or generator, or an expression in parentheses.
static struct node *parse_sequence(struct parser *parser)
{
    struct token opening = parser_advance(parser);
    bool is_parenthesized = *opening.text == '(';
    struct node *node =
        node_create(is_parenthesized ? NODE_TUPLE : NODE_LIST, opening.line, nullptr);
    while (!is_at_end_of_items(parser)) {
        struct node *item = parse_expression(parser);
        if (!node->children.count && parser_is_at(parser, "for"))
            return expect_closing_bracket(
                parser,
                parse_comprehension(parser, item, opening.line,
                                    is_parenthesized ? "generator" : "list"),
                opening);
        if (!node->children.count && is_parenthesized && parser_accept(parser, ")"))
            return item;
        node_add_child(node, item);
        if (!parser_accept(parser, ","))
            break;
    }
    return expect_closing_bracket(parser, node, opening);
}

// Parses a dict, a set or a dict comprehension. The element of that is a list of key and value.
static struct node *parse_braces(struct parser *parser)
{
    struct token opening = parser_advance(parser);
    struct node *node = node_create(NODE_DICT, opening.line, nullptr);
    while (!is_at_end_of_items(parser)) {
        node_add_child(node, parse_expression(parser));
        if (node->children.count == 1 && !parser_is_at(parser, ":"))
            node->kind = NODE_SET;
        if (node->kind == NODE_DICT) {
            parser_expect(parser, ":");
            node_add_child(node, parse_expression(parser));
        }
        if (parser_is_at(parser, "for") && node->kind == NODE_SET)
            parser_raise_unsupported(parser, opening.line, "a set comprehension");
        if (parser_is_at(parser, "for") && node->children.count == 2) {
            node->kind = NODE_LIST;
            return expect_closing_bracket(
                parser, parse_comprehension(parser, node, opening.line, "dict"), opening);
        }
        if (!parser_accept(parser, ","))
            break;
    }
    return expect_closing_bracket(parser, node, opening);
}

static struct node *parse_atom(struct parser *parser)
{
    struct token token = parser->token;
    if (token.kind == TOKEN_STRING || token.kind == TOKEN_NUMBER)
        return parse_literal(parser);
    if (parser_is_at(parser, "(") || parser_is_at(parser, "["))
        return parse_sequence(parser);
    if (parser_is_at(parser, "{"))
        return parse_braces(parser);
    if (parser_accept(parser, "True") || parser_accept(parser, "False") ||
        parser_accept(parser, "None"))
        return node_create(NODE_CONSTANT, token.line, token.text);
    const char *imported = map_get(&parser->imports, parser_expect_name(parser));
    return node_create(imported ? NODE_IMPORTED : NODE_NAME, token.line,
                       imported ? imported : token.text);
}

static struct node *parse_call(struct parser *parser, struct node *function)
{
    struct token opening = parser_advance(parser);
    struct node *call = node_add_child(node_create(NODE_CALL, function->line, nullptr), function);
    while (!is_at_end_of_items(parser)) {
        struct node *argument = parse_expression(parser);
        if (argument->kind == NODE_NAME && parser_accept(parser, "="))
            argument = node_add_child(node_create(NODE_KEYWORD, argument->line, argument->text),
                                      parse_expression(parser));
        else if (node_get_last_child(call)->kind == NODE_KEYWORD)
            parser_raise_syntax_error(parser, argument->line,
                                      "a positional argument follows a keyword argument");
        else if (parser_is_at(parser, "for"))
            argument = parse_comprehension(parser, argument, argument->line, "generator");
        node_add_child(call, argument);
        if (!parser_accept(parser, ","))
            break;
    }
    return expect_closing_bracket(parser, call, opening);
}

static struct node *parse_slice_bound(struct parser *parser)
{
    return is_at_end_of_items(parser) ? node_create(NODE_CONSTANT, parser->last_line, "None")
                                      : parse_expression(parser);
}

static struct node *parse_subscript(struct parser *parser, struct node *object)
{
    struct token opening = parser_advance(parser);
    struct node *node = node_add_child(node_create(NODE_INDEX, object->line, nullptr), object);
    if (parser_is_at(parser, ":"))
        node_add_child(node, parse_slice_bound(parser));
    else
        node_add_child(node, parse_expression_list(parser));
    if (parser_accept(parser, ":")) {
        node->kind = NODE_SLICE;
        node_add_child(node, parse_slice_bound(parser));
    }
    if (parser_is_at(parser, ":"))
        parser_raise_unsupported(parser, opening.line, "a slice with a step");
    return expect_closing_bracket(parser, node, opening);
}

static struct node *parse_primary(struct parser *parser)
{
    int depth = parser->depth;
    parser_increase_depth(parser);
    struct node *node = parse_atom(parser);
    for (;; parser_increase_depth(parser)) {
        if (parser_is_at(parser, "("))
            node = parse_call(parser, node);
        else if (parser_is_at(parser, "["))
            node = parse_subscript(parser, node);
        else if (!parser_accept(parser, "."))
            break;
        else if (node->kind == NODE_IMPORTED)
            node->text = str_format("%s.%s", node->text, parser_expect_name(parser));
        else
            node = node_add_child(
                node_create(NODE_ATTRIBUTE, node->line, parser_expect_name(parser)), node);
    }
    parser->depth = depth;
    return node;
}

// Parses an operand that any number of the unary operator `operator_text` may precede.
static struct node *parse_prefixed(struct parser *parser, const char *operator_text,
                                   grammar_rule *parse_operand)
{
    if (!parser_is_at(parser, operator_text))
        return parse_operand(parser);
    parser_increase_depth(parser);
    struct node *node = node_create(NODE_UNARY, parser_advance(parser).line, operator_text);
    node_add_child(node, parse_prefixed(parser, operator_text, parse_operand));
    parser->depth--;
    return node;
}

static struct node *create_binary_node(struct node *left, const char *operator_text,
                                       struct node *right)
{
    return node_add_child(node_add_child(node_create(NODE_BINARY, left->line, operator_text), left),
                          right);
}

static bool is_item_terminator(char character)
{
    return character == ',' || character == ':' || character == ')' || character == ']' ||
           character == '}';
}

static bool is_at_any_operator(const struct parser *parser, const char *operators)
{
    return (parser->token.kind == TOKEN_OPERATOR || parser->token.kind == TOKEN_NAME) &&
           !is_item_terminator(*parser->token.text) && is_word_in(parser->token.text, operators);
}

// Parses operands that are joined by any of the space-separated binary `operators`.
static struct node *parse_left_associative(struct parser *parser, const char *operators,
                                           grammar_rule *parse_operand)
{
    int depth = parser->depth;
    struct node *node = parse_operand(parser);
    while (is_at_any_operator(parser, operators)) {
        parser_increase_depth(parser);
        const char *operator_text = parser_advance(parser).text;
        node = create_binary_node(node, operator_text, parse_operand(parser));
    }
    parser->depth = depth;
    return node;
}

static struct node *parse_negated(struct parser *parser)
{
    return parse_prefixed(parser, "-", parse_primary);
}

static struct node *parse_product(struct parser *parser)
{
    return parse_left_associative(parser, "* %", parse_negated);
}

constexpr char COMPARISON_TOKENS[] = "== != < <= > >= in not is";

static struct node *parse_comparison(struct parser *parser)
{
    struct node *node = parse_left_associative(parser, "+ -", parse_product);
    if (!is_at_any_operator(parser, COMPARISON_TOKENS))
        return node;
    const char *operator_text = parser_advance(parser).text;
    if (str_equal(operator_text, "not")) {
        parser_expect(parser, "in");
        operator_text = "not in";
    } else if (str_equal(operator_text, "is") && parser_accept(parser, "not")) {
        operator_text = "is not";
    }
    node = create_binary_node(node, operator_text,
                              parse_left_associative(parser, "+ -", parse_product));
    if (is_at_any_operator(parser, COMPARISON_TOKENS))
        parser_raise_unsupported(parser, node->line, "a chain of comparisons");
    if (str_starts_with(operator_text, "is") && node_get_child(node, 1)->kind != NODE_CONSTANT)
        parser_raise_unsupported(parser, node->line,
                                 "`is` with an operand other than None, True or False");
    return node;
}

static struct node *parse_not(struct parser *parser)
{
    return parse_prefixed(parser, "not", parse_comparison);
}

static struct node *parse_and(struct parser *parser)
{
    return parse_left_associative(parser, "and", parse_not);
}

static struct node *parse_or(struct parser *parser)
{
    return parse_left_associative(parser, "or", parse_and);
}

struct node *parse_expression(struct parser *parser)
{
    // Most expressions are a single string, which can skip the precedence levels.
    if (parser->token.kind == TOKEN_STRING && is_item_terminator(*parser->lexer.cursor))
        return parse_primary(parser);
    struct node *value = parse_or(parser);
    if (!parser_accept(parser, "if"))
        return value;
    parser_increase_depth(parser);
    struct node *node =
        node_add_child(node_create(NODE_CONDITIONAL, value->line, nullptr), parse_or(parser));
    parser_expect(parser, "else");
    node_add_child(node, value);
    node_add_child(node, parse_expression(parser));
    parser->depth--;
    return node;
}
