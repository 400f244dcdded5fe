// Infers static types and translates expressions. A Lua operator is used where the operand types
// guarantee Python's result, and a function of `py` otherwise.
#include "recipe/constants.h"
#include "recipe/python/translator.h"

// Each operand of a concatenation uses one nesting level of Lua's parser.
constexpr size_t MAX_CONCATENATION_OPERANDS = 20;

// The two-word operators, `not in` and `is not`, are recognized by their space.
constexpr char COMPARISON_OPERATORS[] = "== != < <= > >= in is";

static enum static_type infer_name_type(struct translator *translator, const char *name)
{
    const struct variable *variable = translator_get_variable(translator, name);
    if (variable->is_assigned || variable->comprehension_depth) {
        bool is_set = variable->comprehension_depth || !variable->may_be_unset;
        return is_set && variable->type != TYPE_NOT_INFERRED ? variable->type : TYPE_UNKNOWN;
    }
    const struct value *constant = constant_find_value(python_canonicalize_constant(name));
    return constant && constant->kind == VALUE_STRING ? TYPE_STRING : TYPE_UNKNOWN;
}

static enum static_type infer_binary_type(struct translator *translator, const struct node *node)
{
    if (is_word_in(node->text, COMPARISON_OPERATORS) || strchr(node->text, ' '))
        return TYPE_BOOLEAN;
    enum static_type left = infer_type(translator, node_get_child(node, 0));
    enum static_type right = infer_type(translator, node_get_child(node, 1));
    if (is_word_in(node->text, "and or"))
        return left == right ? left : TYPE_UNKNOWN;
    // With these operand types, the operation either produces a string or raises an error.
    if (left == TYPE_STRING || (right == TYPE_STRING && *node->text == '+'))
        return TYPE_STRING;
    if (*node->text == '+' && (left == TYPE_LIST || left == TYPE_STRING_LIST))
        return TYPE_LIST;
    return TYPE_UNKNOWN;
}

static enum static_type infer_list_type(struct translator *translator, const struct node *list)
{
    bool has_only_strings = true;
    EACH (item, list->children)
        has_only_strings &= infer_type(translator, *item) == TYPE_STRING;
    return has_only_strings ? TYPE_STRING_LIST : TYPE_LIST;
}

static enum static_type infer_conditional_type(struct translator *translator,
                                               const struct node *node)
{
    enum static_type true_type = infer_type(translator, node_get_child(node, 1));
    enum static_type false_type = infer_type(translator, node_get_child(node, 2));
    return true_type == false_type ? true_type : TYPE_UNKNOWN;
}

static enum static_type infer_item_type(struct translator *translator, struct node *container)
{
    if (container->kind == NODE_IMPORTED) // os.environ
        return TYPE_STRING;
    enum static_type type = infer_type(translator, container);
    return type == TYPE_STRING || type == TYPE_STRING_LIST ? TYPE_STRING : TYPE_UNKNOWN;
}

static enum static_type compute_type(struct translator *translator, const struct node *node)
{
    switch (node->kind) {
    case NODE_STRING:
    case NODE_CONCATENATION:
    case NODE_FIELD:
        return TYPE_STRING;
    case NODE_CONSTANT:
        return str_equal(node->text, "None") ? TYPE_OTHER : TYPE_BOOLEAN;
    case NODE_NAME:
        return infer_name_type(translator, node->text);
    case NODE_LIST:
        return infer_list_type(translator, node);
    case NODE_COMPREHENSION:
        return str_equal(node->text, "dict") ? TYPE_OTHER : TYPE_LIST;
    case NODE_UNARY:
        return str_equal(node->text, "not") ? TYPE_BOOLEAN : TYPE_OTHER;
    case NODE_BINARY:
        return infer_binary_type(translator, node);
    case NODE_CONDITIONAL:
        return infer_conditional_type(translator, node);
    case NODE_CALL:
        return infer_call_type(node);
    case NODE_INDEX:
        return infer_item_type(translator, node_get_child(node, 0));
    case NODE_SLICE:
        return infer_type(translator, node_get_child(node, 0));
    default:
        return TYPE_OTHER;
    }
}

enum static_type infer_type(struct translator *translator, struct node *node)
{
    if (node->type == TYPE_NOT_INFERRED)
        node->type = compute_type(translator, node);
    return node->type;
}

static void translate_name(struct translator *translator, const struct node *node)
{
    const struct variable *variable = translator_get_variable(translator, node->text);
    const char *constant = variable->is_assigned || variable->comprehension_depth
                               ? nullptr
                               : python_canonicalize_constant(node->text);
    if (!constant)
        writer_add_text(&translator->writer, variable->lua_name);
    else if (constant_find_value(constant))
        writer_add_text(&translator->writer, constant);
    else if (str_equal(constant, "HOME"))
        writer_add_text(&translator->writer, "py.environ('HOME')");
    else // an undefined name is an error only if the expression is evaluated
        writer_add_text(&translator->writer, str_format("py.undefined('%s')", node->text));
}

void translate_runtime_call(struct translator *translator, const char *function,
                            const struct node *node, size_t first_child)
{
    writer_add_text(&translator->writer, str_format("py.%s(", function));
    for (size_t i = first_child; i < node->children.count; i++) {
        if (i > first_child)
            writer_add_word(&translator->writer, ",");
        struct value_context context = {.is_iterated = i == 1 && str_equal(function, "is_in")};
        translate_expression(translator, node_get_child(node, i), context);
    }
    writer_add_text(&translator->writer, ")");
}

// Writes an opening parenthesis if an operator with `precedence` needs one in `context`.
static void open_group(struct translator *translator, enum precedence precedence,
                       struct value_context context)
{
    if (precedence < context.precedence)
        writer_add_text(&translator->writer, "(");
}

static void close_group(struct translator *translator, enum precedence precedence,
                        struct value_context context)
{
    if (precedence < context.precedence)
        writer_add_text(&translator->writer, ")");
}

// Writes the children of `node` joined by the Lua operator `operator_text`, which has `precedence`.
static void translate_infix(struct translator *translator, const struct node *node,
                            const char *operator_text, enum precedence precedence,
                            struct value_context context)
{
    struct value_context operand_context = {
        .precedence = precedence == PRECEDENCE_COMPARISON ? PRECEDENCE_CONCATENATION : precedence,
        .is_condition = context.is_condition && precedence <= PRECEDENCE_AND};
    open_group(translator, precedence, context);
    for (size_t i = 0; i < node->children.count; i++) {
        if (i)
            writer_add_word(&translator->writer, str_format(" %s", operator_text));
        translate_expression(translator, node_get_child(node, i), operand_context);
    }
    close_group(translator, precedence, context);
}

static void translate_concatenation(struct translator *translator, struct node *node,
                                    struct value_context context)
{
    if (node->children.count <= MAX_CONCATENATION_OPERANDS) {
        translate_infix(translator, node, "..", PRECEDENCE_CONCATENATION, context);
        return;
    }
    writer_add_text(&translator->writer, "table.concat(");
    translate_table(translator, node, (struct value_context){});
    writer_add_text(&translator->writer, ")");
}

static void translate_field(struct translator *translator, struct node *node,
                            struct value_context context)
{
    if (!*node->text && infer_type(translator, node_get_child(node, 0)) == TYPE_STRING) {
        translate_expression(translator, node_get_child(node, 0), context);
    } else if (!*node->text) {
        translate_runtime_call(translator, "str", node, 0);
    } else {
        writer_add_text(&translator->writer, "py.fill(");
        writer_add_string(&translator->writer, str_format("{%s}", node->text), false);
        writer_add_word(&translator->writer, ",");
        translate_table(translator, node, (struct value_context){});
        writer_add_text(&translator->writer, ")");
    }
}

// Returns true if Lua's string.format gives Python's result: `pattern` is a literal with a bare %s
// for each child of `arguments`, and every argument is a string.
static bool is_lua_compatible_format(struct translator *translator, const struct node *pattern,
                                     const struct node *arguments)
{
    bool has_segments = pattern->kind == NODE_CONCATENATION;
    size_t segment_count = has_segments ? pattern->children.count : 1, specifier_count = 0;
    for (size_t i = 0; i < segment_count; i++) {
        const struct node *segment = has_segments ? node_get_child(pattern, i) : pattern;
        if (segment->kind != NODE_STRING)
            return false;
        for (const char *percent = segment->text; (percent = strchr(percent, '%')); percent += 2) {
            if (percent[1] != 's' && percent[1] != '%')
                return false;
            specifier_count += percent[1] == 's';
        }
    }
    EACH (argument, arguments->children)
        if (infer_type(translator, *argument) != TYPE_STRING)
            return false;
    return specifier_count == arguments->children.count &&
           specifier_count <= MAX_CONCATENATION_OPERANDS;
}

static void translate_format(struct translator *translator, struct node *node)
{
    struct node *arguments = node_get_child(node, 1);
    struct node single_argument = {.children = {&node->children.items[1], 1, 0}};
    if (arguments->kind != NODE_TUPLE)
        arguments = &single_argument;
    if (!is_lua_compatible_format(translator, node_get_child(node, 0), arguments)) {
        translate_runtime_call(translator, "format", node, 0);
        return;
    }
    writer_add_text(&translator->writer, "(");
    translate_expression(translator, node_get_child(node, 0), (struct value_context){});
    writer_add_text(&translator->writer, "):format(");
    EACH (value, arguments->children) {
        if (value != arguments->children.items)
            writer_add_word(&translator->writer, ",");
        translate_expression(translator, *value, (struct value_context){});
    }
    writer_add_text(&translator->writer, ")");
}

static void translate_comparison(struct translator *translator, struct node *node,
                                 struct value_context context)
{
    const char *operator_text = node->text;
    bool is_negated = str_equal(operator_text, "!=") || strchr(operator_text, ' ');
    bool is_equality = is_word_in(operator_text, "== !=");
    if (str_starts_with(operator_text, "is") ||
        (is_equality && (infer_type(translator, node_get_child(node, 0)) == TYPE_STRING ||
                         infer_type(translator, node_get_child(node, 1)) == TYPE_STRING))) {
        translate_infix(translator, node, is_negated ? "~=" : "==", PRECEDENCE_COMPARISON, context);
    } else if (is_equality || str_ends_with(operator_text, "in")) {
        writer_add_text(&translator->writer, is_negated ? "not " : "");
        translate_runtime_call(translator, is_equality ? "equal" : "is_in", node, 0);
    } else {
        open_group(translator, PRECEDENCE_COMPARISON, context);
        translate_runtime_call(translator, "compare", node, 0);
        writer_add_text(&translator->writer, str_format(" %s 0", operator_text));
        close_group(translator, PRECEDENCE_COMPARISON, context);
    }
}

static void translate_logic(struct translator *translator, struct node *node,
                            struct value_context context)
{
    bool is_or = str_equal(node->text, "or");
    if (context.is_condition || infer_type(translator, node_get_child(node, 0)) == TYPE_BOOLEAN) {
        translate_infix(translator, node, node->text, is_or ? PRECEDENCE_OR : PRECEDENCE_AND,
                        context);
        return;
    }
    writer_add_text(&translator->writer, is_or ? "py.either(" : "py.both(");
    translate_expression(translator, node_get_child(node, 0), (struct value_context){});
    writer_add_word(&translator->writer, ", function() return");
    translate_expression(translator, node_get_child(node, 1), (struct value_context){});
    writer_add_text(&translator->writer, " end)");
}

static const char *get_arithmetic_function(const char *operator_text)
{
    if (*operator_text == '+')
        return operator_text[1] == '=' ? "add_to" : "add";
    return *operator_text == '-' ? "subtract" : "multiply";
}

static void translate_binary(struct translator *translator, struct node *node,
                             struct value_context context)
{
    const char *operator_text = node->text;
    if (is_word_in(operator_text, "and or"))
        translate_logic(translator, node, context);
    else if (infer_type(translator, node) == TYPE_BOOLEAN)
        translate_comparison(translator, node, context);
    else if (*operator_text == '%')
        translate_format(translator, node);
    else if (*operator_text == '+' &&
             infer_type(translator, node_get_child(node, 0)) == TYPE_STRING &&
             infer_type(translator, node_get_child(node, 1)) == TYPE_STRING)
        translate_infix(translator, node, "..", PRECEDENCE_CONCATENATION, context);
    else
        translate_runtime_call(translator, get_arithmetic_function(operator_text), node, 0);
}

// Lua's `a and b or c` is wrong if b is false, so a b that may be false is boxed in a table.
static void translate_conditional(struct translator *translator, struct node *node,
                                  struct value_context context)
{
    enum static_type true_type = infer_type(translator, node_get_child(node, 1));
    bool is_boxed = true_type == TYPE_UNKNOWN || true_type == TYPE_BOOLEAN;
    if (is_boxed)
        context.precedence = PRECEDENCE_ATOM;
    open_group(translator, PRECEDENCE_OR, context);
    translate_expression(
        translator, node_get_child(node, 0),
        (struct value_context){.precedence = PRECEDENCE_AND, .is_condition = true});
    writer_add_word(&translator->writer, is_boxed ? " and {" : " and");
    translate_expression(translator, node_get_child(node, 1),
                         (struct value_context){.precedence = PRECEDENCE_COMPARISON});
    writer_add_word(&translator->writer, is_boxed ? " } or {" : " or");
    translate_expression(translator, node_get_child(node, 2),
                         (struct value_context){.precedence = PRECEDENCE_OR});
    writer_add_text(&translator->writer, is_boxed ? " })[1]" : "");
    if (!is_boxed)
        close_group(translator, PRECEDENCE_OR, context);
}

static void translate_unary(struct translator *translator, struct node *node)
{
    if (str_equal(node->text, "not")) {
        writer_add_word(&translator->writer, "not");
        translate_expression(
            translator, node_get_child(node, 0),
            (struct value_context){.precedence = PRECEDENCE_UNARY, .is_condition = true});
    } else if (node_get_child(node, 0)->kind == NODE_NUMBER) {
        writer_add_text(&translator->writer, str_format("-%s", node_get_child(node, 0)->text));
    } else {
        writer_add_word(&translator->writer, "py.subtract(0,");
        translate_expression(translator, node_get_child(node, 0), (struct value_context){});
        writer_add_text(&translator->writer, ")");
    }
}

static bool is_os_environ(const struct node *node)
{
    return node->kind == NODE_IMPORTED && str_equal(node->text, "os.environ");
}

static void translate_value(struct translator *translator, struct node *node,
                            struct value_context context)
{
    struct writer *writer = &translator->writer;
    switch (node->kind) {
    case NODE_NAME:
        translate_name(translator, node);
        break;
    case NODE_STRING:
        writer_add_string(writer, node->text, node->end_line > node->line);
        if (node->end_line > writer->line)
            writer->line = node->end_line;
        break;
    case NODE_NUMBER:
    case NODE_CONSTANT:
        writer_add_text(writer,
                        str_equal(node->text, "None") ? node->text : str_to_lower(node->text));
        break;
    case NODE_CONCATENATION:
        translate_concatenation(translator, node, context);
        break;
    case NODE_FIELD:
        translate_field(translator, node, context);
        break;
    case NODE_BINARY:
        translate_binary(translator, node, context);
        break;
    case NODE_UNARY:
        translate_unary(translator, node);
        break;
    case NODE_CONDITIONAL:
        translate_conditional(translator, node, context);
        break;
    case NODE_COMPREHENSION:
        translate_comprehension(translator, node, context);
        break;
    case NODE_CALL:
        translate_call(translator, node, context);
        break;
    case NODE_INDEX:
        if (is_os_environ(node_get_child(node, 0)))
            translate_runtime_call(translator, "environ", node, 1);
        else
            translate_runtime_call(translator, "index", node, 0);
        break;
    case NODE_SLICE:
        translate_runtime_call(translator, "slice", node, 0);
        break;
    case NODE_IMPORTED:
    case NODE_ATTRIBUTE:
        translator_report_unsupported(translator, node, str_format("this use of `%s`", node->text));
        break;
    default:
        translate_table(translator, node, context);
    }
}

static bool is_environment_membership_test(const struct node *node)
{
    return node->kind == NODE_BINARY && str_ends_with(node->text, "in") &&
           is_os_environ(node_get_child(node, 1));
}

void translate_expression(struct translator *translator, struct node *node,
                          struct value_context context)
{
    writer_advance_to_line(&translator->writer, node->line);
    bool is_logic = node->kind == NODE_BINARY && is_word_in(node->text, "and or");
    if (is_environment_membership_test(node)) {
        writer_add_text(&translator->writer, "(py.getenv(");
        translate_expression(translator, node_get_child(node, 0), (struct value_context){});
        writer_add_text(&translator->writer,
                        str_equal(node->text, "in") ? ") ~= None)" : ") == None)");
    } else if (context.is_condition && !is_logic && infer_type(translator, node) != TYPE_BOOLEAN) {
        translate_runtime_call(translator, "truth", &(struct node){.children = {&node, 1, 0}}, 0);
    } else {
        translate_value(translator, node, context);
    }
}
