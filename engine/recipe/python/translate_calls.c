// Translates calls of the supported functions and methods. Each maps to a function of `py`.
#include "recipe/python/translator.h"

constexpr size_t MAX_ARGUMENTS = 20;

static const struct callable {
    const char *name; // starts with a dot for a method
    const char *runtime_function;
    size_t min_arguments, max_arguments;
    enum static_type result_type;
    bool iterates_argument;
    bool is_view; // Python returns a view where `py` returns a list, so only iteration is safe
} callables[] = {
    {".append", "append", 1, 1, TYPE_OTHER, false, false},
    {".endswith", "endswith", 1, 1, TYPE_BOOLEAN, false, false},
    {".extend", "extend", 1, 1, TYPE_OTHER, true, false},
    {".format", "fill", 0, MAX_ARGUMENTS, TYPE_STRING, false, false},
    {".get", "get", 1, 2, TYPE_UNKNOWN, false, false},
    {".items", "items", 0, 0, TYPE_LIST, false, true},
    {".join", "join", 1, 1, TYPE_STRING, true, false},
    {".keys", "keys", 0, 0, TYPE_LIST, false, true},
    {".lower", "lower", 0, 0, TYPE_STRING, false, false},
    {".lstrip", "lstrip", 0, 1, TYPE_STRING, false, false},
    {".replace", "replace", 2, 3, TYPE_STRING, false, false},
    {".rstrip", "rstrip", 0, 1, TYPE_STRING, false, false},
    {".split", "split", 0, 2, TYPE_STRING_LIST, false, false},
    {".startswith", "startswith", 1, 1, TYPE_BOOLEAN, false, false},
    {".strip", "strip", 0, 1, TYPE_STRING, false, false},
    {".upper", "upper", 0, 0, TYPE_STRING, false, false},
    {".values", "values", 0, 0, TYPE_LIST, false, true},
    {"chr", "chr", 1, 1, TYPE_STRING, false, false},
    {"int", "int", 1, 1, TYPE_OTHER, false, false},
    {"len", "len", 1, 1, TYPE_OTHER, true, false},
    {"list", "list", 1, 1, TYPE_LIST, true, false},
    {"range", "range", 1, 3, TYPE_LIST, false, true},
    {"str", "str", 1, 1, TYPE_STRING, false, false},
    {"os.getenv", "getenv", 1, 2, TYPE_UNKNOWN, false, false},
    {"os.environ.get", "getenv", 1, 2, TYPE_UNKNOWN, false, false},
    {"os.path.join", "path_join", 1, MAX_ARGUMENTS, TYPE_STRING, false, false},
};

static const struct callable *find_callable(const struct node *function)
{
    bool is_method = function->kind == NODE_ATTRIBUTE;
    bool is_named = is_method || function->kind == NODE_NAME || function->kind == NODE_IMPORTED;
    for (size_t i = 0; is_named && i < COUNT_OF(callables); i++)
        if ((*callables[i].name == '.') == is_method &&
            str_equal(callables[i].name + is_method, function->text))
            return &callables[i];
    return nullptr;
}

enum static_type infer_call_type(const struct node *call)
{
    const struct callable *callable = find_callable(node_get_child(call, 0));
    return callable ? callable->result_type : TYPE_UNKNOWN;
}

// Writes the last two arguments of py.fill(text, { positional }, { named }) for a str.format call.
static void translate_format_arguments(struct translator *translator, const struct node *call)
{
    struct node positional = {.kind = NODE_LIST}, named = {.kind = NODE_DICT};
    for (size_t i = 1; i < call->children.count; i++) {
        struct node *argument = node_get_child(call, i), *key = NEW(struct node);
        *key = (struct node){.kind = NODE_STRING, .line = argument->line, .text = argument->text};
        if (argument->kind == NODE_KEYWORD) {
            PUSH(named.children, key);
            PUSH(named.children, node_get_child(argument, 0));
        } else {
            PUSH(positional.children, argument);
        }
    }
    writer_add_word(&translator->writer, ",");
    translate_table(translator, &positional, (struct value_context){});
    if (named.children.count) {
        writer_add_word(&translator->writer, ",");
        translate_table(translator, &named, (struct value_context){});
    }
}

static void translate_arguments(struct translator *translator, const struct node *call,
                                const struct callable *callable)
{
    for (size_t i = 1; i < call->children.count; i++) {
        struct node *argument = node_get_child(call, i);
        if (argument->kind == NODE_KEYWORD) {
            if (i != 2 || !str_equal(callable->runtime_function, "getenv") ||
                !str_equal(argument->text, "default"))
                translator_report_unsupported(
                    translator, argument, str_format("the keyword argument `%s`", argument->text));
            argument = node_get_child(argument, 0);
        }
        if (i > 1 || *callable->name == '.')
            writer_add_word(&translator->writer, ",");
        translate_expression(translator, argument,
                             (struct value_context){.is_iterated = callable->iterates_argument});
    }
}

static const char *describe_callee(const struct node *function)
{
    if (function->kind == NODE_ATTRIBUTE)
        return str_format("the method `%s`", function->text);
    if (function->kind == NODE_NAME || function->kind == NODE_IMPORTED)
        return str_format("the function `%s`", function->text);
    return "calling a value";
}

void translate_call(struct translator *translator, struct node *node, struct value_context context)
{
    struct node *function = node_get_child(node, 0);
    const struct callable *callable = find_callable(function);
    const struct variable *variable =
        function->kind == NODE_NAME ? translator_get_variable(translator, function->text) : nullptr;
    bool is_shadowed = variable && (variable->is_assigned || variable->comprehension_depth);
    if (!callable || is_shadowed) {
        translator_report_unsupported(translator, node, describe_callee(function));
        return;
    }
    size_t argument_count = node->children.count - 1;
    if (argument_count < callable->min_arguments || argument_count > callable->max_arguments)
        translator_report_unsupported(
            translator, node,
            str_format("`%s` with %zu arguments", function->text, argument_count));
    if (callable->is_view && !context.is_iterated)
        translator_report_unsupported(
            translator, node, str_format("`%s()` outside a loop or list()", function->text));
    writer_add_text(&translator->writer, str_format("py.%s(", callable->runtime_function));
    if (function->kind == NODE_ATTRIBUTE)
        translate_expression(translator, node_get_child(function, 0), (struct value_context){});
    if (str_equal(callable->runtime_function, "fill"))
        translate_format_arguments(translator, node);
    else
        translate_arguments(translator, node, callable);
    writer_advance_to_line(&translator->writer, node->end_line);
    writer_add_text(&translator->writer, ")");
}
