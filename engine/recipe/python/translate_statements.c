// Translates statements, and implements python_translate.
#include "recipe/python/translator.h"

void translator_report_unsupported(struct translator *translator, const struct node *node,
                                   const char *construct)
{
    if (!translator->has_failed)
        python_set_unsupported_error(translator->error, node->line, construct);
    translator->has_failed = true;
}

static void translate_target(struct translator *translator, const struct node *target)
{
    for (size_t i = 0; i < target_count_variables(target); i++) {
        if (i)
            writer_add_word(&translator->writer, ",");
        writer_add_text(&translator->writer, target_get_variable(translator, target, i)->lua_name);
    }
}

typedef void variable_visitor(struct variable *variable, const struct node *statement,
                              void *context);

static size_t count_targets(const struct node *statement)
{
    if (statement->kind == NODE_ASSIGN)
        return statement->children.count - 1;
    return statement->kind == NODE_AUGMENTED_ASSIGN || statement->kind == NODE_FOR;
}

// Calls `visit` for each variable that the statement `node` assigns, including in nested blocks.
static void visit_assigned_variables(struct translator *translator, const struct node *node,
                                     variable_visitor *visit, void *context)
{
    size_t target_count = count_targets(node);
    for (size_t i = 0; i < target_count; i++) {
        const struct node *target = node_get_child(node, i);
        for (size_t j = 0; j < target_count_variables(target); j++)
            visit(target_get_variable(translator, target, j), node, context);
    }
    if (node->kind == NODE_BLOCK || node->kind == NODE_IF || node->kind == NODE_FOR)
        EACH (child, node->children)
            visit_assigned_variables(translator, *child, visit, context);
}

static void collect_undeclared(struct variable *variable, const struct node *, void *names)
{
    if (variable->is_local && !variable->is_declared && !is_loop_variable(variable))
        PUSH(*(string_list *)names, variable->lua_name);
    variable->is_declared = true;
}

// An iteration of a loop sees the assignments of earlier iterations, so the type of a variable that
// the loop assigns is unknown. An augmented assignment to a string still produces a string.
static void invalidate_type(struct variable *variable, const struct node *statement, void *)
{
    if (statement->kind != NODE_AUGMENTED_ASSIGN || variable->type != TYPE_STRING)
        variable->type = TYPE_UNKNOWN;
}

static void record_type(const struct translator *translator, struct variable *variable,
                        enum static_type type)
{
    if (type == TYPE_STRING_LIST) // later code can append any value to the list
        type = TYPE_LIST;
    // A block may not run, so the variable can also still have its previous type.
    bool is_ambiguous =
        translator->block_depth && variable->type != TYPE_NOT_INFERRED && variable->type != type;
    variable->type = is_ambiguous ? TYPE_UNKNOWN : type;
}

// Declares the locals that the top-level `statement` is the first to assign. A Python variable has
// file scope, so its declaration must be outside all blocks.
static void declare_locals(struct translator *translator, const struct node *statement)
{
    string_list names = {};
    visit_assigned_variables(translator, statement, collect_undeclared, &names);
    if (!names.count)
        return;
    if (statement->kind == NODE_ASSIGN && statement->children.count == 2 &&
        names.count == target_count_variables(node_get_child(statement, 0))) {
        writer_add_word(&translator->writer, "local");
        return;
    }
    writer_add_text(&translator->writer, str_format("local %s", string_list_join(names, ", ")));
    writer_start_line(&translator->writer, statement->line);
}

static struct value_context get_assignment_context(const struct variable *variable)
{
    return (struct value_context){.parameter = variable->is_read ? nullptr : variable->lua_name};
}

static void translate_assignment(struct translator *translator, const struct node *node)
{
    struct writer *writer = &translator->writer;
    struct node *target = node_get_child(node, 0), *value = node_get_last_child(node);
    if (target->kind == NODE_INDEX) {
        struct node *arguments[] = {node_get_child(target, 0), node_get_child(target, 1), value};
        struct node call = {.children = {arguments, COUNT_OF(arguments), 0}};
        translate_runtime_call(translator, "store", &call, 0);
        return;
    }
    enum static_type type =
        target->kind == NODE_NAME ? infer_type(translator, value) : TYPE_UNKNOWN;
    const struct variable *first_variable = target_get_variable(translator, target, 0);
    translate_target(translator, target);
    writer_add_word(writer, " =");
    if (target->kind == NODE_NAME) {
        translate_expression(translator, value, get_assignment_context(first_variable));
    } else {
        writer_add_word(writer, str_format("py.unpack(%zu,", target_count_variables(target)));
        translate_expression(translator, value, (struct value_context){.is_iterated = true});
        writer_add_text(writer, ")");
    }
    for (size_t i = 0; i < target_count_variables(target); i++)
        record_type(translator, target_get_variable(translator, target, i), type);

    // The further targets of a chained assignment are names, which copy the first one.
    for (size_t i = 1; i < count_targets(node); i++) {
        struct variable *variable = target_get_variable(translator, node_get_child(node, i), 0);
        record_type(translator, variable, type);
        writer_start_line(writer, node->line);
        writer_add_text(writer,
                        str_format("%s = %s", variable->lua_name, first_variable->lua_name));
    }
}

static bool has_call(const struct node *node)
{
    if (node->kind == NODE_CALL)
        return true;
    EACH (child, node->children)
        if (has_call(*child))
            return true;
    return false;
}

// Returns the assignment `a = a OP b` for `node`, the augmented assignment `a OP= b`.
static const struct node *expand_augmented_assignment(const struct node *node)
{
    struct node *operation = NEW(struct node), *assignment = NEW(struct node);
    *operation = (struct node){.kind = NODE_BINARY,
                               .text = str_equal(node->text, "+") ? "+=" : node->text,
                               .children = node->children};
    assignment->kind = NODE_ASSIGN;
    PUSH(assignment->children, node_get_child(node, 0));
    PUSH(assignment->children, operation);
    return assignment;
}

static void translate_augmented_assignment(struct translator *translator, const struct node *node)
{
    struct node *target = node_get_child(node, 0);
    // The translation evaluates the target twice, and cannot multiply a list in place.
    if (has_call(target) ||
        (str_equal(node->text, "*") && infer_type(translator, target) != TYPE_STRING))
        translator_report_unsupported(translator, node,
                                      str_format("this use of `%s=`", node->text));
    if (target->kind != NODE_NAME || !str_equal(node->text, "+") ||
        infer_type(translator, target) == TYPE_STRING) {
        translate_assignment(translator, expand_augmented_assignment(node));
        return;
    }
    struct variable *variable = target_get_variable(translator, target, 0);
    writer_add_word(&translator->writer,
                    str_format("%s = py.add_to(%s,", variable->lua_name, variable->lua_name));
    struct value_context context = get_assignment_context(variable);
    context.is_iterated = true;
    translate_expression(translator, node_get_child(node, 1), context);
    writer_add_text(&translator->writer, ")");
    if (variable->type != TYPE_LIST)
        variable->type = TYPE_UNKNOWN;
}

static void translate_block(struct translator *translator, const struct node *block);

static void translate_if(struct translator *translator, const struct node *node)
{
    struct writer *writer = &translator->writer;
    translate_expression(translator, node_get_child(node, 0),
                         (struct value_context){.is_condition = true});
    writer_add_word(writer, " then");
    translate_block(translator, node_get_child(node, 1));
    if (node->children.count < 3)
        return;
    const struct node *else_branch = node_get_child(node, 2);
    writer_advance_to_line(writer, else_branch->line);
    if (else_branch->kind == NODE_IF) {
        writer_add_word(writer, "elseif");
        translate_if(translator, else_branch);
    } else {
        writer_add_word(writer, "else");
        translate_block(translator, else_branch);
    }
}

// Writes the first line of the body of `loop`, which assigns `each_item` to the loop's target.
static void translate_loop_assignment(struct translator *translator, const struct node *loop,
                                      int body_line)
{
    struct writer *writer = &translator->writer;
    const struct node *target = node_get_child(loop, 0);
    size_t variable_count = target_count_variables(target);
    // The line has the indentation of the body, but an error in it belongs to the loop header.
    writer_start_line(writer, body_line);
    writer->line_map.items[writer->line_map.count - 1] = loop->line;
    for (size_t i = 0; i < variable_count; i++) {
        const struct variable *variable = target_get_variable(translator, target, i);
        if (is_loop_variable(variable))
            writer_add_word(writer, str_format("local %s;", variable->lua_name));
    }
    translate_target(translator, target);
    if (target->kind == NODE_NAME)
        writer_add_word(writer, " = each_item");
    else
        writer_add_word(writer, str_format(" = py.unpack(%zu, each_item)", variable_count));
}

static void translate_for(struct translator *translator, const struct node *node)
{
    struct writer *writer = &translator->writer;
    const struct node *target = node_get_child(node, 0), *block = node_get_child(node, 2);
    struct node *iterable = node_get_child(node, 1);
    enum static_type type = infer_type(translator, iterable);
    bool is_list = type == TYPE_LIST || type == TYPE_STRING_LIST;
    struct variable *variable = target_get_variable(translator, target, 0);
    bool binds_directly = target->kind == NODE_NAME && is_loop_variable(variable);
    writer_add_text(writer, str_format("for _, %s in ipairs(%s",
                                       binds_directly ? variable->lua_name : "each_item",
                                       is_list ? "" : "py.sequence("));
    translate_expression(translator, iterable, (struct value_context){.is_iterated = true});
    writer_add_word(writer, is_list ? ") do" : ")) do");
    visit_assigned_variables(translator, node, invalidate_type, nullptr);
    int body_line = block->children.count ? node_get_child(block, 0)->line : node->line;
    if (!binds_directly)
        translate_loop_assignment(translator, node, body_line);
    else if (type == TYPE_STRING_LIST)
        variable->type = TYPE_STRING;

    bool outer_has_continue = translator->loop_has_continue;
    translator->loop_has_continue = false;
    translate_block(translator, block);
    if (translator->loop_has_continue) {
        writer_start_line(writer, body_line);
        writer_add_text(writer, "::continue::");
    }
    translator->loop_has_continue = outer_has_continue;
}

static void translate_expression_statement(struct translator *translator, struct node *value)
{
    if (value->kind == NODE_STRING && !strchr(value->text, '\r')) { // a docstring becomes a comment
        translator->writer.has_pending_space = false;
        writer_add_text(&translator->writer, "--");
        writer_add_long_string(&translator->writer, value->text);
        translator->writer.line = value->end_line;
        return;
    }
    writer_add_text(&translator->writer, value->kind == NODE_CALL ? "" : "do local _ = ");
    translate_expression(translator, value, (struct value_context){});
    writer_add_text(&translator->writer, value->kind == NODE_CALL ? "" : " end");
}

static void translate_statement(struct translator *translator, const struct node *node)
{
    struct writer *writer = &translator->writer;
    if (node->kind == NODE_ASSIGN) {
        translate_assignment(translator, node);
    } else if (node->kind == NODE_AUGMENTED_ASSIGN) {
        translate_augmented_assignment(translator, node);
    } else if (node->kind == NODE_EXPRESSION) {
        translate_expression_statement(translator, node_get_child(node, 0));
    } else if (node->kind == NODE_JUMP) {
        translator->loop_has_continue |= str_equal(node->text, "continue");
        writer_add_text(writer, str_equal(node->text, "break") ? "break" : "goto continue");
    } else {
        translator->block_depth++;
        writer_add_text(writer, node->kind == NODE_IF ? "if " : "");
        if (node->kind == NODE_IF)
            translate_if(translator, node);
        else
            translate_for(translator, node);
        translator->block_depth--;
        writer_start_line(writer, node->line);
        writer_add_text(writer, "end");
    }
}

static void translate_block(struct translator *translator, const struct node *block)
{
    EACH (statement, block->children) {
        if (statement != block->children.items && (*statement)->line <= translator->writer.line)
            writer_add_word(&translator->writer, ";");
        writer_advance_to_line(&translator->writer, (*statement)->line);
        if (!translator->block_depth)
            declare_locals(translator, *statement);
        translate_statement(translator, *statement);
    }
}

bool python_translate(const char *source, struct translation *translation, struct error *error)
{
    struct syntax_tree tree;
    bool is_parsed = python_parse(source, &tree, error);
    *translation = (struct translation){.is_parsed = is_parsed,
                                        .is_unsupported = is_parsed || tree.is_unsupported};
    if (!is_parsed)
        return false;
    struct translator translator = {.writer = {.source_lines = tree.lines}, .error = error};
    translator_analyze_variables(&translator, tree.program);
    translate_block(&translator, tree.program);
    writer_flush(&translator.writer);
    translation->lua = buffer_get_string(&translator.writer.text);
    translation->source_lines = translator.writer.line_map;
    return !translator.has_failed;
}
