// The tokens and the syntax tree of the Python subset, and the entry points of the lexer and
// parser.
#pragma once

#include "base/error.h"

enum token_kind {
    TOKEN_NAME, // an identifier or a keyword
    TOKEN_NUMBER,
    TOKEN_STRING,   // `text` is the content between the quotes, with its escapes undecoded
    TOKEN_OPERATOR, // an operator or punctuation
    TOKEN_NEWLINE,
    TOKEN_INDENT,
    TOKEN_DEDENT,
    TOKEN_END,
    TOKEN_ERROR, // `text` is the error message
};

struct token {
    enum token_kind kind;
    int line, end_line;
    const char *text;
    bool is_raw, is_formatted, is_bytes; // the prefixes r, f and b of a string
};

struct source_line {
    const char *start;
    const char *comment; // includes the #; nullptr if the line has no comment
};
typedef LIST(struct source_line) source_line_list;

struct lexer {
    const char *cursor;
    int line, bracket_depth, pending_dedents;
    bool in_statement;
    LIST(const char *) indents; // the leading whitespace of each open block
    source_line_list *lines;    // index 0 is line 1; nullptr within an f-string field
};

// Returns the next token of `lexer`. Invalid input produces a token of kind TOKEN_ERROR.
struct token lexer_read_token(struct lexer *lexer);

// Returns `text`, a segment of a string literal, with its escape sequences decoded. For an
// unsupported escape sequence, returns nullptr and stores a description of it in `reason`.
[[nodiscard]] const char *lexer_unescape(const char *text, const char **reason);

// Stores the UTF-8 encoding of `code_point` in `bytes` and returns its length. Returns 0 for NUL, a
// surrogate, or a value outside the Unicode range.
size_t utf8_encode(long long code_point, char bytes[4]);

// Each comment lists the children of that kind of node.
enum node_kind {
    NODE_NAME,
    NODE_IMPORTED, // none; `text` is the qualified name, such as os.environ, even if it is aliased
    NODE_NUMBER,
    NODE_STRING,
    NODE_CONSTANT,
    NODE_CONCATENATION, // adjacent strings and f-string fields
    NODE_FIELD,         // value; `text` is the conversion and format specification, such as !r:>5
    NODE_LIST,
    NODE_TUPLE,
    NODE_SET,
    NODE_DICT,          // key, value, key, value...
    NODE_COMPREHENSION, // element, clauses...; `text` is list, dict or generator
    NODE_FOR_CLAUSE,    // target, iterable
    NODE_IF_CLAUSE,     // condition
    NODE_UNARY,
    NODE_BINARY,
    NODE_CONDITIONAL, // condition, value if true, value if false
    NODE_CALL,        // function, arguments...
    NODE_KEYWORD,     // value
    NODE_ATTRIBUTE,   // object
    NODE_INDEX,       // object, index
    NODE_SLICE,       // object, start, end
    NODE_BLOCK,
    NODE_ASSIGN,           // targets..., value
    NODE_AUGMENTED_ASSIGN, // target, value
    NODE_EXPRESSION,       // value
    NODE_IF,               // condition, block, and optionally an else block or a nested NODE_IF
    NODE_FOR,              // target, iterable, block
    NODE_JUMP,             // none; `text` is continue or break
};

// The type that an expression is guaranteed to have at run time.
enum static_type {
    TYPE_NOT_INFERRED,
    TYPE_UNKNOWN,
    TYPE_STRING,
    TYPE_BOOLEAN,
    TYPE_LIST,
    TYPE_STRING_LIST, // a newly created list that contains only strings
    TYPE_OTHER
};

struct node {
    enum node_kind kind;
    int line, end_line;
    const char *text;
    LIST(struct node *) children;
    enum static_type type; // cached by infer_type
};

// Returns the child of `node` at `index`, which must be in range.
static inline struct node *node_get_child(const struct node *node, size_t index)
{
    return node->children.items[index];
}

// Returns the last child of `node`, which must have at least one.
static inline struct node *node_get_last_child(const struct node *node)
{
    return node->children.items[node->children.count - 1];
}

struct syntax_tree {
    struct node *program;
    source_line_list lines;
    bool is_unsupported; // parsing stopped at valid Python that is outside the subset
};

// Parses `source` into `tree`. On a syntax error or an unsupported construct, returns false and
// sets `error` with a line number but no file name.
[[nodiscard]] bool python_parse(const char *source, struct syntax_tree *tree, struct error *error);

// The format of the message for an unsupported construct, at translation time and at run time.
#define PYTHON_UNSUPPORTED_FORMAT "%s is outside the Python subset that eb-lite supports"

// Sets `error` to report that `construct`, a noun phrase, is outside the subset at `line`.
void python_set_unsupported_error(struct error *error, int line, const char *construct);
