// Translates lists, tuples, sets, dicts and comprehensions.
#include "recipe/naming.h"
#include "recipe/python/translator.h"

// In the values of these parameters, nothing depends on the order of a dict.
constexpr char UNORDERED_PARAMETERS[] =
    "toolchain toolchainopts sources patches checksums sanity_check_paths exts_list "
    "exts_default_options components default_component_specs options";
// For the items of these parameters, a tuple and a list are equivalent.
constexpr char RECORD_LIST_PARAMETERS[] =
    "dependencies builddependencies hiddendependencies exts_list components patches crates "
    "files_to_copy";

static bool is_for_parameter(struct value_context context, const char *parameters)
{
    return context.parameter && is_word_in(context.parameter, parameters);
}

static struct value_context get_item_context(struct value_context context)
{
    return (struct value_context){.parameter = context.parameter, .depth = context.depth + 1};
}

// Returns true if `dict` does not need the `ordered` wrapper. A plain table is iterated in the
// sorted order of its keys.
static bool can_use_plain_table(struct translator *translator, const struct node *dict,
                                struct value_context context)
{
    if (dict->children.count == 2 && infer_type(translator, node_get_child(dict, 0)) == TYPE_STRING)
        return context.parameter || !translator->has_item_assignment;
    struct map keys = {};
    bool is_sorted = true;
    for (size_t i = 0; i < dict->children.count; i += 2) {
        const struct node *key = node_get_child(dict, i);
        if (key->kind != NODE_STRING || map_get(&keys, key->text))
            return false;
        map_put(&keys, key->text, key);
        is_sorted &= i == 0 || strcmp(node_get_child(dict, i - 2)->text, key->text) < 0;
    }
    // A modulefile sets the variables of a plain table in the order of their mutual references.
    return dict->children.count && (is_for_parameter(context, UNORDERED_PARAMETERS) ||
                                    (is_sorted && !translator->has_item_assignment));
}

static void translate_entry(struct translator *translator, struct node *key, struct node *value,
                            bool is_plain_table, struct value_context context)
{
    struct writer *writer = &translator->writer;
    writer_advance_to_line(writer, key->line);
    if (is_plain_table && key->kind == NODE_STRING && is_lua_name(key->text)) {
        writer_add_word(writer, str_join_pair(key->text, " ", "="));
    } else {
        writer_add_text(writer, is_plain_table ? "[" : "{ ");
        translate_expression(translator, key, (struct value_context){});
        writer_add_word(writer, is_plain_table ? "] =" : ",");
    }
    translate_expression(translator, value, get_item_context(context));
    writer_add_text(writer, is_plain_table ? "" : " }");
}

void translate_table(struct translator *translator, struct node *node, struct value_context context)
{
    struct writer *writer = &translator->writer;
    bool is_dict = node->kind == NODE_DICT;
    bool is_plain_table = is_dict && can_use_plain_table(translator, node, context);
    if (node->kind == NODE_SET &&
        (context.depth ||
         !is_for_parameter(context, "dependencies builddependencies osdependencies")))
        translator_report_unsupported(translator, node, "a set, other than a set of dependencies,");
    if (is_dict && !is_plain_table)
        writer_add_word(writer, "ordered");
    if (node->kind == NODE_TUPLE &&
        !(context.depth == 1 && is_for_parameter(context, RECORD_LIST_PARAMETERS))) {
        bool lists_alternatives =
            is_for_parameter(context, "sanity_check_paths checksums osdependencies");
        writer_add_word(writer, lists_alternatives ? "any_of" : "tuple");
    }
    writer_add_text(writer, "{");
    for (size_t i = 0; i < node->children.count; i += is_dict ? 2 : 1) {
        writer_add_word(writer, i ? "," : "");
        if (is_dict)
            translate_entry(translator, node_get_child(node, i), node_get_child(node, i + 1),
                            is_plain_table, context);
        else
            translate_expression(translator, node_get_child(node, i), get_item_context(context));
    }
    if (node->children.count)
        writer_add_word(writer, node->end_line > writer->line ? "," : "");
    writer_advance_to_line(writer, node->end_line);
    writer_add_text(writer, "}");
}

// A variable that a comprehension binds, with its types outside and inside the comprehension.
struct scope_binding {
    struct variable *variable;
    enum static_type outer_type, type;
};
typedef LIST(struct scope_binding) binding_list;

// Brings the variables of `bindings` into scope, from the index `first` on.
static void enter_scope(binding_list bindings, size_t first)
{
    for (size_t i = first; i < bindings.count; i++) {
        struct scope_binding *binding = &bindings.items[i];
        binding->outer_type = binding->variable->type;
        binding->variable->type = binding->type;
        binding->variable->comprehension_depth++;
    }
}

static void leave_scope(binding_list bindings)
{
    for (size_t i = bindings.count; i-- > 0;) {
        const struct scope_binding *binding = &bindings.items[i];
        binding->variable->type = binding->outer_type;
        binding->variable->comprehension_depth--;
    }
}

static void bind_clause_variables(struct translator *translator, binding_list *bindings,
                                  const struct node *clause)
{
    if (clause->kind != NODE_FOR_CLAUSE)
        return;
    const struct node *target = node_get_child(clause, 0);
    bool iterates_strings = infer_type(translator, node_get_child(clause, 1)) == TYPE_STRING_LIST;
    size_t first = bindings->count;
    for (size_t i = 0; i < target_count_variables(target); i++)
        PUSH(*bindings,
             ((struct scope_binding){target_get_variable(translator, target, i),
                                     .type = iterates_strings ? TYPE_STRING : TYPE_UNKNOWN}));
    enter_scope(*bindings, first);
}

static bool references_scope(const struct node *node, binding_list bindings)
{
    EACH (binding, bindings)
        if (node->kind == NODE_NAME && str_equal(node->text, binding->variable->name))
            return true;
    EACH (child, node->children)
        if (references_scope(*child, bindings))
            return true;
    return false;
}

// Writes a Lua function that takes the variables of `bindings` and returns `result`.
static void translate_function(struct translator *translator, binding_list bindings,
                               struct node *result, struct value_context context)
{
    writer_advance_to_line(&translator->writer, result->line);
    writer_add_text(&translator->writer, "function(");
    EACH (binding, bindings)
        writer_add_text(&translator->writer, str_format(binding == bindings.items ? "%s" : ", %s",
                                                        binding->variable->lua_name));
    writer_add_word(&translator->writer, ") return");
    translate_expression(translator, result, context);
    writer_add_text(&translator->writer, " end");
}

static void translate_clause(struct translator *translator, binding_list bindings,
                             const struct node *clause)
{
    struct writer *writer = &translator->writer;
    struct node *value = node_get_last_child(clause);
    bool is_filter = clause->kind == NODE_IF_CLAUSE;
    bool is_unpacking = !is_filter && node_get_child(clause, 0)->kind != NODE_NAME;
    writer_add_word(writer, ",");
    writer_advance_to_line(writer, clause->line);
    const char *opening = "";
    if (is_filter)
        opening = "py.where(";
    else if (is_unpacking)
        opening =
            str_format("py.unpacked(%zu, ", target_count_variables(node_get_child(clause, 0)));
    writer_add_text(writer, opening);
    struct value_context context = {.is_condition = is_filter, .is_iterated = true};
    if (is_filter || references_scope(value, bindings))
        translate_function(translator, bindings, value, context);
    else
        translate_expression(translator, value, context);
    writer_add_text(writer, *opening ? ")" : "");
}

// The form py.map(function(x, y) return element end, xs, ys) keeps the element and the clauses in
// their source order.
void translate_comprehension(struct translator *translator, struct node *node,
                             struct value_context context)
{
    if (str_equal(node->text, "generator") && !context.is_iterated)
        translator_report_unsupported(translator, node,
                                      "a generator that is not consumed immediately");
    writer_add_text(&translator->writer,
                    str_equal(node->text, "dict") ? "ordered(py.map(" : "py.map(");
    binding_list bindings = {};
    for (size_t i = 1; i < node->children.count; i++)
        bind_clause_variables(translator, &bindings, node_get_child(node, i));
    translate_function(translator, bindings, node_get_child(node, 0),
                       str_equal(node->text, "list") ? get_item_context(context)
                                                     : (struct value_context){});
    leave_scope(bindings);
    bindings.count = 0;
    for (size_t i = 1; i < node->children.count; i++) {
        translate_clause(translator, bindings, node_get_child(node, i));
        bind_clause_variables(translator, &bindings, node_get_child(node, i));
    }
    leave_scope(bindings);
    writer_advance_to_line(&translator->writer, node->end_line);
    writer_add_text(&translator->writer, str_equal(node->text, "dict") ? "))" : ")");
}
