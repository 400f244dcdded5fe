// Finds the modules that Lua code can load. Scopes and the order of statements are ignored: a
// variable has the values of all assignments to its name, and a table those of all its keys and
// items.
#include "base/map.h"
#include "base/path.h"
#include "module/references/lua_tokens.h"
#include "module/references/scan.h"

constexpr char LOAD_FUNCTIONS[] =
    "load load_any try_load always_load mgrload depends_on depends_on_any prereq prereq_any";
constexpr char INDIRECT_LOAD_FUNCTIONS[] =
    "execute dofile loadfile inherit module_version module_alias";
// The arguments of these functions are not candidates for an unknown module name.
constexpr char NON_LOADING_FUNCTIONS[] =
    "help whatis conflict unload family extensions LmodMessage LmodWarning LmodError";

constexpr int MAX_ASSIGNMENT_TARGETS = 16;
constexpr size_t MAX_EVALUATIONS_PER_TOKEN = 20;

struct assigned_value {
    size_t token_index; // of the expression
    bool is_list;       // the variable can get any of the expressions that start there
};

struct variable {
    LIST(struct assigned_value) assignments;
    string_list value;
    enum { UNEVALUATED, EVALUATING, EVALUATED } state;
};

struct parser {
    struct reference_scan *scan;
    token_list tokens;
    struct map *variables;
    size_t *evaluation_count; // bounds the time and memory for deeply nested expressions
    bool collects_candidates;
    size_t index;
    int depth;
};

static struct token get_token(const struct parser *parser, size_t index)
{
    return index < parser->tokens.count ? parser->tokens.items[index]
                                        : (struct token){TOKEN_END, ""};
}

// Returns true if the token at `index` is one of the space-separated `symbols`.
static bool is_symbol(const struct parser *parser, size_t index, const char *symbols)
{
    struct token token = get_token(parser, index);
    return token.kind == TOKEN_SYMBOL && is_word_in(token.text, symbols);
}

// Consumes the current token and returns true, if it is one of the space-separated `symbols`.
static bool accept_symbol(struct parser *parser, const char *symbols)
{
    bool matches = is_symbol(parser, parser->index, symbols);
    parser->index += matches;
    return matches;
}

static bool is_arguments_start(const struct parser *parser, size_t index)
{
    return is_symbol(parser, index, "( {") || get_token(parser, index).kind == TOKEN_STRING;
}

static bool is_over_budget(const struct parser *parser)
{
    return *parser->evaluation_count > MAX_EVALUATIONS_PER_TOKEN * parser->tokens.count;
}

static string_list evaluate_expression(struct parser *parser);

// Evaluates the items up to the closing bracket, and consumes the bracket.
static pattern_set_list evaluate_items(struct parser *parser)
{
    pattern_set_list items = {};
    while (parser->index < parser->tokens.count && !accept_symbol(parser, ") } ]")) {
        size_t start = parser->index;
        struct token token = get_token(parser, start);
        if (token.kind == TOKEN_NAME && is_symbol(parser, start + 1, "=")) {
            PUSH(items, STRING_LIST(token.text));
            parser->index += 2;
        } else if (!accept_symbol(parser, ", ; =")) {
            PUSH(items, evaluate_expression(parser));
            if (parser->index == start) // skip a token that starts no expression
                parser->index++;
        }
    }
    return items;
}

static pattern_set_list evaluate_arguments(struct parser *parser)
{
    if (accept_symbol(parser, "( {"))
        return evaluate_items(parser);
    pattern_set_list arguments = {};
    PUSH(arguments, STRING_LIST(get_token(parser, parser->index++).text));
    return arguments;
}

static string_list evaluate_variable(const struct parser *parser, const char *name)
{
    struct variable *variable = map_get(parser->variables, name);
    if (!variable || variable->state == EVALUATING)
        return UNKNOWN_VALUE;
    if (variable->state == EVALUATED)
        return variable->value;
    variable->state = EVALUATING;
    EACH (assignment, variable->assignments) {
        struct parser nested = *parser;
        nested.index = assignment->token_index;
        do
            patterns_add_all(&variable->value, evaluate_expression(&nested));
        while (assignment->is_list && accept_symbol(&nested, ","));
    }
    variable->state = EVALUATED;
    return variable->value;
}

static string_list evaluate_call(const struct reference_scan *scan, const char *function,
                                 pattern_set_list arguments)
{
    if (str_equal(function, "pathJoin"))
        return patterns_join(arguments, "/");
    if (str_equal(function, "format"))
        return patterns_format(arguments);
    if (is_word_in(function, "ipairs pairs unpack tostring"))
        return patterns_merge(arguments);
    if (is_word_in(function, "atleast between latest") && arguments.count)
        return arguments.items[0];
    if (str_equal(function, "myModuleName"))
        return STRING_LIST(path_basename(path_dirname(scan->module)));
    if (str_equal(function, "myModuleVersion"))
        return STRING_LIST(path_basename(scan->module));
    return UNKNOWN_VALUE;
}

// Applies the indexing and the calls that follow a name or a parenthesized expression.
static string_list evaluate_suffixes(struct parser *parser, string_list value, const char *function)
{
    for (;;) {
        pattern_set_list arguments = {};
        if (accept_symbol(parser, "[")) {
            evaluate_items(parser);
            function = "";
            continue;
        }
        if (accept_symbol(parser, ".")) {
            function = get_token(parser, parser->index++).text;
            continue;
        }
        if (accept_symbol(parser, ":")) {
            function = get_token(parser, parser->index++).text;
            PUSH(arguments, value);
        }
        if (!is_arguments_start(parser, parser->index))
            return value;
        pattern_set_list explicit_arguments = evaluate_arguments(parser);
        EACH (argument, explicit_arguments)
            PUSH(arguments, *argument);
        value = evaluate_call(parser->scan, function, arguments);
        function = "";
    }
}

static string_list evaluate_operand(struct parser *parser)
{
    bool has_operator = false;
    while (accept_symbol(parser, "not - # ~"))
        has_operator = true;
    struct token token = get_token(parser, parser->index);
    string_list value = UNKNOWN_VALUE;
    if (token.kind == TOKEN_STRING || token.kind == TOKEN_NUMBER) {
        parser->index++;
        value = STRING_LIST(token.text);
    } else if (token.kind == TOKEN_NAME) {
        parser->index++;
        value = evaluate_suffixes(parser, evaluate_variable(parser, token.text), token.text);
    } else if (accept_symbol(parser, "(")) {
        value = evaluate_suffixes(parser, patterns_merge(evaluate_items(parser)), "");
    } else if (accept_symbol(parser, "{ [")) {
        value = patterns_merge(evaluate_items(parser));
    } else if (accept_symbol(parser, "nil true false")) {
        value = (string_list){};
    }
    return has_operator ? UNKNOWN_VALUE : value;
}

static string_list evaluate_expression(struct parser *parser)
{
    ++*parser->evaluation_count;
    if (is_over_budget(parser))
        parser->index = parser->tokens.count;
    if (parser->depth >= MAX_SCAN_DEPTH || is_over_budget(parser))
        return UNKNOWN_VALUE;
    parser->depth++;
    string_list alternatives = {}, value = evaluate_operand(parser);
    for (;;) {
        if (accept_symbol(parser, "..")) {
            value = patterns_concatenate(value, evaluate_operand(parser));
        } else if (accept_symbol(parser, "or")) {
            patterns_add_all(&alternatives, value);
            value = evaluate_operand(parser);
        } else if (accept_symbol(parser, "and")) {
            value = evaluate_operand(parser);
        } else if (accept_symbol(parser, "+ - * / % ^ == ~= < > <= >=")) {
            evaluate_operand(parser);
            value = UNKNOWN_VALUE;
        } else {
            break;
        }
    }
    parser->depth--;
    patterns_add_all(&alternatives, value);
    if (parser->collects_candidates)
        scan_add_candidates(parser->scan, alternatives);
    return alternatives;
}

// Returns the index after the bracket that closes the one at `index`.
static size_t skip_brackets(const struct parser *parser, size_t index)
{
    size_t depth = 0;
    do {
        depth += is_symbol(parser, index, "( { [");
        depth -= is_symbol(parser, index, ") } ]");
        index++;
    } while (depth && index < parser->tokens.count);
    return index;
}

// Returns the index after a name with its fields, subscripts and attribute.
static size_t skip_target(const struct parser *parser, size_t index)
{
    for (index++;;)
        if (is_symbol(parser, index, "."))
            index += 2;
        else if (is_symbol(parser, index, "["))
            index = skip_brackets(parser, index);
        else if (is_symbol(parser, index, "<") && is_symbol(parser, index + 2, ">"))
            index += 3;
        else
            return index;
}

static struct variable *get_or_create_variable(const struct parser *parser, size_t index)
{
    return map_get_or_create(parser->variables, get_token(parser, index).text,
                             sizeof(struct variable));
}

static void add_assignment(const struct parser *parser, size_t target_index, size_t value_index,
                           bool is_list)
{
    struct variable *variable = get_or_create_variable(parser, target_index);
    PUSH(variable->assignments, ((struct assigned_value){value_index, is_list}));
}

// `index` is that of a name that may be a target of `=`, of `for ... in` or of table.insert.
static void collect_assignment(const struct parser *parser, size_t index)
{
    size_t end = skip_target(parser, index);
    if (is_symbol(parser, index - 1, "(") &&
        str_equal(get_token(parser, index - 2).text, "insert")) {
        add_assignment(parser, index, end + 1, true);
        return;
    }
    bool is_list = is_symbol(parser, index - 1, ",");
    for (int count = 0; count < MAX_ASSIGNMENT_TARGETS && is_symbol(parser, end, ",") &&
                        get_token(parser, end + 1).kind == TOKEN_NAME;
         count++) {
        end = skip_target(parser, end + 1);
        is_list = true;
    }
    if (is_symbol(parser, index - 1, "for") && is_symbol(parser, end, "="))
        PUSH(get_or_create_variable(parser, index)->value, UNKNOWN_TEXT);
    else if (is_symbol(parser, end, "= in"))
        add_assignment(parser, index, end + 1, is_list);
    // In `t[key] = value`, the key is in the table too.
    if (is_symbol(parser, end, "=") && is_symbol(parser, index + 1, "["))
        add_assignment(parser, index, index + 2, false);
}

static void collect_variables(const struct parser *parser)
{
    bool in_function_header = false;
    for (size_t i = 0; i < parser->tokens.count; i++) {
        if (is_symbol(parser, i, "function )"))
            in_function_header = is_symbol(parser, i, "function");
        if (get_token(parser, i).kind != TOKEN_NAME || is_symbol(parser, i - 1, ". :"))
            continue;
        if (in_function_header)
            PUSH(get_or_create_variable(parser, i)->value, UNKNOWN_TEXT);
        else
            collect_assignment(parser, i);
    }
}

// Adds the references that the name at the index of `parser` makes.
static void scan_name(struct parser parser)
{
    struct reference_scan *scan = parser.scan;
    const char *name = get_token(&parser, parser.index++).text;
    bool is_load = is_word_in(name, LOAD_FUNCTIONS);
    if (!is_arguments_start(&parser, parser.index)) {
        // The function may be called under another name.
        if (is_load || is_word_in(name, "_G _ENV"))
            PUSH(scan->patterns, UNKNOWN_TEXT);
        return;
    }
    if (!is_load && !is_word_in(name, INDIRECT_LOAD_FUNCTIONS))
        return;
    pattern_set_list arguments = evaluate_arguments(&parser);
    if (is_load)
        scan_add_modules(scan, patterns_merge(arguments));
    else if (str_equal(name, "execute"))
        scan_add_shell_command(scan, patterns_merge(arguments));
    else if (str_equal(name, "inherit"))
        scan->inherits = true;
    else if (str_starts_with(name, "module_"))
        scan_add_alias_target(scan, str_equal(name, "module_alias"), arguments);
    else
        string_list_add_all(&scan->included_paths, patterns_merge(arguments));
}

static void collect_candidates(struct parser parser)
{
    parser.collects_candidates = true;
    parser.index = 0;
    for (size_t i = 0; i < parser.tokens.count; i++) {
        struct token token = get_token(&parser, i);
        if (token.kind == TOKEN_NAME && is_word_in(token.text, NON_LOADING_FUNCTIONS) &&
            is_arguments_start(&parser, i + 1)) {
            i = skip_brackets(&parser, i + 1) - 1;
            continue;
        }
        if (token.kind == TOKEN_STRING)
            scan_add_candidates(parser.scan, STRING_LIST(token.text));
        if (i >= parser.index) { // otherwise the token is in an expression that has been evaluated
            parser.index = i;
            evaluate_expression(&parser);
        }
    }
}

void scan_lua(struct reference_scan *scan, const char *text)
{
    struct map variables = {};
    size_t evaluation_count = 0;
    struct parser parser = {.scan = scan,
                            .tokens = lua_tokens_read(text),
                            .variables = &variables,
                            .evaluation_count = &evaluation_count};
    collect_variables(&parser);
    for (; parser.index < parser.tokens.count; parser.index++)
        if (get_token(&parser, parser.index).kind == TOKEN_NAME)
            scan_name(parser);
    if (is_over_budget(&parser))
        PUSH(scan->patterns, UNKNOWN_TEXT);
    if (scan_needs_candidates(scan))
        collect_candidates(parser);
}
