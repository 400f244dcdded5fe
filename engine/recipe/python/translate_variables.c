// Analyzes how an easyconfig uses each variable, and chooses the variable's Lua name and scope.
#include "recipe/evaluate.h"
#include "recipe/naming.h"
#include "recipe/parameters.h"
#include "recipe/python/translator.h"

// Lua allows 200 locals in a function, and loops need some of them.
constexpr int MAX_LUA_LOCALS = 100;

typedef LIST(struct variable *) variable_list;

struct variable_analysis {
    struct translator *translator;
    variable_list set_variables; // those that are certainly set, in the order of assignment
};

// Returns true if Lua or the generated code needs `name`, so that a variable cannot have it.
static bool is_reserved(const char *name)
{
    return !is_lua_name(name) ||
           is_word_in(name, "_ _ENV each_item easybuild_rules " PYTHON_REQUIRED_GLOBALS);
}

struct variable *translator_get_variable(struct translator *translator, const char *name)
{
    struct variable *variable = map_get_or_create(&translator->variables, name, sizeof *variable);
    variable->name = name;
    return variable;
}

size_t target_count_variables(const struct node *target)
{
    if (target->kind == NODE_NAME)
        return 1;
    return target->kind == NODE_INDEX ? 0 : target->children.count;
}

struct variable *target_get_variable(struct translator *translator, const struct node *target,
                                     size_t index)
{
    return translator_get_variable(
        translator, target->kind == NODE_NAME ? target->text : node_get_child(target, index)->text);
}

bool is_loop_variable(const struct variable *variable)
{
    return variable->is_local && !variable->is_assigned_outside_loop_header;
}

static void analyze_node(struct variable_analysis *analysis, struct node *node);

static void mark_set(struct variable_analysis *analysis, struct variable *variable)
{
    if (!variable->is_set)
        PUSH(analysis->set_variables, variable);
    variable->is_set = variable->is_assigned = true;
}

static void analyze_target(struct variable_analysis *analysis, struct node *target,
                           bool in_loop_header)
{
    if (target->kind == NODE_INDEX) {
        analysis->translator->has_item_assignment = true;
        analyze_node(analysis, target);
    }
    for (size_t i = 0; i < target_count_variables(target); i++) {
        struct variable *variable = target_get_variable(analysis->translator, target, i);
        variable->is_assigned_outside_loop_header |= !in_loop_header || variable->is_set;
        mark_set(analysis, variable);
    }
}

// Marks all but the first `count` of the set variables as unset, and returns them.
static variable_list unset_variables_after(struct variable_analysis *analysis, size_t count)
{
    variable_list unset_variables = {};
    while (analysis->set_variables.count > count) {
        struct variable *variable = analysis->set_variables.items[--analysis->set_variables.count];
        variable->is_set = false;
        PUSH(unset_variables, variable);
    }
    return unset_variables;
}

static void analyze_if(struct variable_analysis *analysis, struct node *node)
{
    analyze_node(analysis, node_get_child(node, 0));
    size_t set_count = analysis->set_variables.count;
    analyze_node(analysis, node_get_child(node, 1));
    variable_list set_in_first_branch = unset_variables_after(analysis, set_count);
    variable_list set_in_both_branches = {};
    if (node->children.count > 2)
        analyze_node(analysis, node_get_child(node, 2));
    EACH (variable, set_in_first_branch)
        if ((*variable)->is_set)
            PUSH(set_in_both_branches, *variable);
    unset_variables_after(analysis, set_count);
    EACH (variable, set_in_both_branches)
        mark_set(analysis, *variable);
}

// Adds `depth_change` to the comprehension depth of each variable that `clause` binds.
static void bind_clause(struct variable_analysis *analysis, const struct node *clause,
                        int depth_change)
{
    if (clause->kind != NODE_FOR_CLAUSE)
        return;
    const struct node *target = node_get_child(clause, 0);
    for (size_t i = 0; i < target_count_variables(target); i++)
        target_get_variable(analysis->translator, target, i)->comprehension_depth += depth_change;
}

static void analyze_comprehension(struct variable_analysis *analysis, struct node *node)
{
    for (size_t i = 1; i < node->children.count; i++) {
        analyze_node(analysis, node_get_last_child(node_get_child(node, i)));
        bind_clause(analysis, node_get_child(node, i), 1);
    }
    analyze_node(analysis, node_get_child(node, 0));
    for (size_t i = 1; i < node->children.count; i++)
        bind_clause(analysis, node_get_child(node, i), -1);
}

static void analyze_assignment(struct variable_analysis *analysis, struct node *node)
{
    size_t target_count = node->children.count - 1;
    analyze_node(analysis, node_get_child(node, target_count));
    for (size_t i = 0; i < target_count; i++) {
        struct node *target = node_get_child(node, i);
        if (target->kind == NODE_NAME) {
            struct variable *variable = translator_get_variable(analysis->translator, target->text);
            variable->may_be_unset |= node->kind == NODE_AUGMENTED_ASSIGN && !variable->is_set;
            variable->is_read |= target_count > 1;
        }
        analyze_target(analysis, target, false);
    }
}

static void analyze_node(struct variable_analysis *analysis, struct node *node)
{
    if (node->kind == NODE_NAME) {
        struct variable *variable = translator_get_variable(analysis->translator, node->text);
        variable->is_read |= !variable->comprehension_depth;
        variable->may_be_unset |= !variable->comprehension_depth && !variable->is_set;
    } else if (node->kind == NODE_ASSIGN || node->kind == NODE_AUGMENTED_ASSIGN) {
        analyze_assignment(analysis, node);
    } else if (node->kind == NODE_IF) {
        analyze_if(analysis, node);
    } else if (node->kind == NODE_FOR) {
        analyze_node(analysis, node_get_child(node, 1));
        size_t set_count = analysis->set_variables.count;
        analyze_target(analysis, node_get_child(node, 0), true);
        analyze_node(analysis, node_get_child(node, 2));
        unset_variables_after(analysis, set_count);
    } else if (node->kind == NODE_COMPREHENSION) {
        analyze_comprehension(analysis, node);
    } else {
        EACH (child, node->children)
            analyze_node(analysis, *child);
    }
}

static bool is_name_available(const struct translator *translator, const struct map *used_names,
                              const char *name)
{
    return !is_reserved(name) && !map_get(&translator->variables, name) &&
           !map_get(used_names, name) && !core_parameter_find(name) &&
           !(*name >= 'A' && *name <= 'Z');
}

// Returns the Lua name of `variable`, which is not a recipe parameter. A local loses its `local_`
// prefix if possible, and a global needs that prefix.
static const char *choose_helper_name(const struct translator *translator,
                                      const struct map *used_names, const struct variable *variable)
{
    const char *name = variable->name;
    bool is_global = variable->is_assigned && !variable->is_local;
    if (!is_global && is_helper_variable(name) &&
        is_name_available(translator, used_names, name + strlen("local_")))
        return name + strlen("local_");
    if (is_global ? is_helper_variable(name) : !is_reserved(name))
        return name;
    name = str_format("local_%s", name);
    while (!is_name_available(translator, used_names, name))
        name = str_format("%s_", name);
    return name;
}

void translator_analyze_variables(struct translator *translator, struct node *program)
{
    analyze_node(&(struct variable_analysis){.translator = translator}, program);
    struct map used_names = {};
    int local_count = 0;
    EACH (entry, translator->variables.entries) {
        struct variable *variable = entry->value;
        const char *name = variable->name;
        variable->is_set = false;
        // EasyBuild treats these names as helper variables instead of parameters.
        if (is_helper_variable(name) || *name == '_' || !name[1] || is_reserved(name)) {
            // A variable that may be unset stays global, since only a global can raise NameError.
            variable->is_local =
                variable->is_assigned && !variable->may_be_unset && local_count < MAX_LUA_LOCALS;
            local_count += variable->is_local;
            variable->lua_name = choose_helper_name(translator, &used_names, variable);
        } else {
            variable->lua_name = variable->is_assigned ? python_canonicalize_parameter(name) : name;
        }
        const struct variable *previous_variable = map_get(&used_names, variable->lua_name);
        if (previous_variable && previous_variable->is_assigned && variable->is_assigned)
            translator_report_unsupported(translator, program,
                                          str_format("setting one parameter as both %s and %s",
                                                     previous_variable->name, name));
        map_put(&used_names, variable->lua_name, variable);
    }
}
