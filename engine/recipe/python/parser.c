// Implements the parser's shared helpers, and parses statements.
#include "recipe/python/parser.h"

#include "recipe/python/python.h"

// Each level uses one or two of the 200 nesting levels that Lua's parser allows.
constexpr int MAX_NESTING_DEPTH = 90;
constexpr int MAX_TOKENS = 400000;

#define UNSUPPORTED_KEYWORDS                                                                       \
    "def class lambda while try except finally with del raise return assert global nonlocal "      \
    "yield async await"

void python_set_unsupported_error(struct error *error, int line, const char *construct)
{
    error_set(error, STATUS_BAD_RECIPE, PYTHON_UNSUPPORTED_FORMAT, construct);
    error_set_hint(
        error, "use only assignments, `if`, `for` and comprehensions, or write the recipe in Lua");
    error->line = line;
}

void parser_raise_syntax_error(struct parser *parser, int line, const char *message)
{
    error_set(parser->error, STATUS_BAD_RECIPE, "SyntaxError: %s", message);
    parser->error->line = line;
    longjmp(parser->error_jump, 1);
}

void parser_raise_unsupported(struct parser *parser, int line, const char *construct)
{
    python_set_unsupported_error(parser->error, line, construct);
    parser->tree->is_unsupported = true;
    longjmp(parser->error_jump, 1);
}

void parser_raise_unexpected(struct parser *parser, const char *expected)
{
    static const char *const descriptions[] = {[TOKEN_STRING] = "a string",
                                               [TOKEN_NEWLINE] = "the end of the line",
                                               [TOKEN_INDENT] = "an indented line",
                                               [TOKEN_DEDENT] = "the end of the block",
                                               [TOKEN_END] = "the end of the file"};
    struct token token = parser->token;
    if (token.kind == TOKEN_ERROR)
        parser_raise_syntax_error(parser, token.line, token.text);
    if (token.kind == TOKEN_NAME && is_word_in(token.text, UNSUPPORTED_KEYWORDS))
        parser_raise_unsupported(parser, token.line, str_format("`%s`", token.text));
    if (token.kind == TOKEN_OPERATOR &&
        is_word_in(token.text, "/ // ** << >> & | ^ ~ @ * /= //= **= <<= >>= &= |= ^= @="))
        parser_raise_unsupported(parser, token.line,
                                 str_format("the operator `%s` here", token.text));
    const char *found = descriptions[token.kind];
    if (!found)
        found = str_format("`%.40s`", token.text);
    parser_raise_syntax_error(parser, token.kind == TOKEN_END ? parser->last_line : token.line,
                              str_format("expected %s, but found %s", expected, found));
}

struct token parser_advance(struct parser *parser)
{
    struct token consumed = parser->token;
    if (++parser->token_count > MAX_TOKENS)
        parser_raise_unsupported(
            parser, consumed.line,
            str_format("a file with more than the limit of %d tokens", MAX_TOKENS));
    parser->last_line = consumed.end_line;
    parser->token = lexer_read_token(&parser->lexer);
    return consumed;
}

void parser_expect(struct parser *parser, const char *text)
{
    if (!parser_accept(parser, text))
        parser_raise_unexpected(parser, str_format("`%s`", text));
}

const char *parser_expect_name(struct parser *parser)
{
    if (parser->token.kind != TOKEN_NAME ||
        is_word_in(parser->token.text,
                   "if elif else for in not and or is import from as pass break "
                   "continue True False None " UNSUPPORTED_KEYWORDS))
        parser_raise_unexpected(parser, "a name or a value");
    return parser_advance(parser).text;
}

void parser_increase_depth(struct parser *parser)
{
    if (++parser->depth > MAX_NESTING_DEPTH)
        parser_raise_unsupported(
            parser, parser->token.line,
            str_format("code that is nested or chained deeper than the limit of %d levels",
                       MAX_NESTING_DEPTH));
}

struct node *node_create(enum node_kind kind, int line, const char *text)
{
    struct node *node = NEW(struct node);
    *node = (struct node){.kind = kind, .line = line, .end_line = line, .text = text};
    return node;
}

struct node *node_add_child(struct node *parent, struct node *child)
{
    PUSH(parent->children, child);
    return parent;
}

static const char *parse_dotted_name(struct parser *parser)
{
    struct buffer name = {};
    buffer_add(&name, parser_expect_name(parser));
    while (parser_accept(parser, "."))
        buffer_format(&name, ".%s", parser_expect_name(parser));
    return name.bytes;
}

// Parses the names after `import`. `module` is the name after `from`, or nullptr.
static void parse_import(struct parser *parser, int line, const char *module)
{
    do {
        const char *name = parse_dotted_name(parser);
        const char *qualified_name = module ? str_format("%s.%s", module, name) : name;
        if (!is_word_in(qualified_name, "os os.getenv os.environ os.path os.path.join"))
            parser_raise_unsupported(parser, line, str_format("importing %s", qualified_name));
        if (parser_accept(parser, "as"))
            name = parser_expect_name(parser);
        else if (strchr(name, '.'))
            name = qualified_name = "os";
        map_put(&parser->imports, name, qualified_name);
    } while (parser_accept(parser, ","));
}

void parser_check_target(struct parser *parser, const struct node *target)
{
    bool is_sequence = target->kind == NODE_TUPLE || target->kind == NODE_LIST;
    bool is_valid = is_sequence ? target->children.count > 0 : target->kind == NODE_NAME;
    for (size_t i = 0; is_sequence && i < target->children.count; i++)
        is_valid &= node_get_child(target, i)->kind == NODE_NAME;
    if (!is_valid)
        parser_raise_unsupported(parser, target->line,
                                 "an assignment target other than names or a single item");
}

// Parses an assignment, an augmented assignment or an expression statement.
static struct node *parse_assignment(struct parser *parser)
{
    int line = parser->token.line;
    struct node *value = parse_expression_list(parser);
    if (parser->token.kind == TOKEN_OPERATOR && is_word_in(parser->token.text, "+= -= *= %=")) {
        if (value->kind != NODE_NAME &&
            (value->kind != NODE_INDEX || node_get_child(value, 0)->kind == NODE_IMPORTED))
            parser_raise_unsupported(
                parser, line,
                str_format("`%s` on a target other than a name or an item", parser->token.text));
        struct node *node =
            node_create(NODE_AUGMENTED_ASSIGN, line, str_ndup(parser_advance(parser).text, 1));
        return node_add_child(node_add_child(node, value), parse_expression_list(parser));
    }
    struct node *node =
        node_create(parser_is_at(parser, "=") ? NODE_ASSIGN : NODE_EXPRESSION, line, nullptr);
    while (parser_accept(parser, "=")) {
        if (node->children.count &&
            (value->kind != NODE_NAME || node_get_child(node, 0)->kind != NODE_NAME))
            parser_raise_unsupported(parser, line,
                                     "a chained assignment to a target other than a name");
        if (value->kind != NODE_INDEX)
            parser_check_target(parser, value);
        node_add_child(node, value);
        value = parse_expression_list(parser);
    }
    return node_add_child(node, value);
}

// Parses one line of simple statements, which semicolons separate, and adds them to `block`.
static void parse_line(struct parser *parser, struct node *block)
{
    do {
        int line = parser->token.line;
        if (parser_accept(parser, "import")) {
            parse_import(parser, line, nullptr);
        } else if (parser_accept(parser, "from")) {
            const char *module = parse_dotted_name(parser);
            parser_expect(parser, "import");
            parse_import(parser, line, module);
        } else if (parser_is_at(parser, "continue") || parser_is_at(parser, "break")) {
            if (!parser->loop_depth)
                parser_raise_syntax_error(parser, line,
                                          str_format("`%s` is outside a loop", parser->token.text));
            node_add_child(block, node_create(NODE_JUMP, line, parser_advance(parser).text));
        } else if (!parser_accept(parser, "pass")) {
            node_add_child(block, parse_assignment(parser));
        }
    } while (parser_accept(parser, ";") && parser->token.kind != TOKEN_NEWLINE);
    if (parser->token.kind != TOKEN_NEWLINE)
        parser_raise_unexpected(parser, "the end of the line");
    parser_advance(parser);
}

static void parse_statement(struct parser *parser, struct node *block);

static struct node *parse_block(struct parser *parser)
{
    struct node *block = node_create(NODE_BLOCK, parser->token.line, nullptr);
    parser_expect(parser, ":");
    if (parser->token.kind != TOKEN_NEWLINE) {
        parse_line(parser, block);
        return block;
    }
    parser_advance(parser);
    if (parser->token.kind != TOKEN_INDENT)
        parser_raise_unexpected(parser, "an indented block");
    parser_advance(parser);
    while (parser->token.kind != TOKEN_DEDENT)
        parse_statement(parser, block);
    parser_advance(parser);
    return block;
}

static struct node *parse_if(struct parser *parser)
{
    parser_increase_depth(parser);
    struct node *node = node_create(NODE_IF, parser_advance(parser).line, nullptr);
    node_add_child(node, parse_expression(parser));
    node_add_child(node, parse_block(parser));
    if (parser_is_at(parser, "elif"))
        node_add_child(node, parse_if(parser));
    else if (parser_accept(parser, "else"))
        node_add_child(node, parse_block(parser));
    parser->depth--;
    return node;
}

static struct node *parse_for(struct parser *parser)
{
    parser_increase_depth(parser);
    struct node *node = node_create(NODE_FOR, parser_advance(parser).line, nullptr);
    struct node *unpackings = node_create(NODE_BLOCK, node->line, nullptr);
    node_add_child(node, parse_loop_target(parser, unpackings));
    node_add_child(node, parse_expression_list(parser));
    parser->loop_depth++;
    struct node *block = parse_block(parser);
    // The assignments that unpack nested targets run first in each iteration.
    EACH (statement, block->children)
        PUSH(unpackings->children, *statement);
    block->children = unpackings->children;
    node_add_child(node, block);
    parser->loop_depth--;
    if (parser_is_at(parser, "else"))
        parser_raise_unsupported(parser, parser->token.line, "`else` after a loop");
    parser->depth--;
    return node;
}

static void parse_statement(struct parser *parser, struct node *block)
{
    if (parser_is_at(parser, "if"))
        node_add_child(block, parse_if(parser));
    else if (parser_is_at(parser, "for"))
        node_add_child(block, parse_for(parser));
    else
        parse_line(parser, block);
}

bool python_parse(const char *source, struct syntax_tree *tree, struct error *error)
{
    *tree = (struct syntax_tree){.program = node_create(NODE_BLOCK, 1, nullptr)};
    PUSH(tree->lines, (struct source_line){.start = source});
    struct parser *parser = NEW(struct parser);
    parser->lexer = (struct lexer){.cursor = source, .line = 1, .lines = &tree->lines};
    parser->tree = tree;
    parser->error = error;
    if (setjmp(parser->error_jump))
        return false;
    parser_advance(parser);
    while (parser->token.kind != TOKEN_END)
        parse_statement(parser, tree->program);
    return true;
}
