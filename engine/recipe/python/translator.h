// The state and helpers that the translate_*.c files share to generate Lua from a syntax tree.
#pragma once

#include "base/map.h"
#include "recipe/python/writer.h"

struct variable {
    const char *name, *lua_name;

    // Properties over the whole file.
    bool is_assigned, is_read, is_assigned_outside_loop_header;
    bool may_be_unset; // at least one read may precede every assignment
    bool is_local;     // it becomes a Lua local

    // The state at the node that is being analyzed or translated.
    bool is_set, is_declared;
    int comprehension_depth; // the number of enclosing comprehension clauses that bind it
    enum static_type type;
};

struct translator {
    struct writer writer;
    struct map variables;     // struct variable by Python name
    bool has_item_assignment; // the file contains an assignment such as a[key] = value
    int block_depth;
    bool loop_has_continue; // the innermost loop contains a `continue`
    struct error *error;
    bool has_failed; // translation continues after an error, but its output is discarded
};

// Lua's operator precedence, from lowest to highest.
enum precedence {
    PRECEDENCE_LOWEST,
    PRECEDENCE_OR,
    PRECEDENCE_AND,
    PRECEDENCE_COMPARISON,
    PRECEDENCE_CONCATENATION,
    PRECEDENCE_UNARY,
    PRECEDENCE_ATOM
};

// How the value of an expression is used. Some uses permit simpler Lua.
struct value_context {
    enum precedence precedence; // an operator of lower precedence needs parentheses
    bool is_condition, is_iterated;
    const char *parameter; // the recipe parameter that receives the value, if no code reads that
    int depth;             // the nesting depth within the value of `parameter`
};

// Records that `construct`, at the line of `node`, is outside the subset. Only the first error of a
// translation is kept.
void translator_report_unsupported(struct translator *translator, const struct node *node,
                                   const char *construct);

// Determines how `program` uses each variable, and assigns the variables their Lua names.
void translator_analyze_variables(struct translator *translator, struct node *program);

// Returns the variable with the Python name `name`, which is created on first use.
struct variable *translator_get_variable(struct translator *translator, const char *name);

// Returns the number of variables that an assignment to `target` sets, which is 0 for an item.
size_t target_count_variables(const struct node *target);

// Returns the variable at `index` among those that an assignment to `target` sets.
struct variable *target_get_variable(struct translator *translator, const struct node *target,
                                     size_t index);

// Returns true if `variable` is a local that only loop headers assign.
bool is_loop_variable(const struct variable *variable);

// Returns the static type of the expression `node`, and caches it in the node.
enum static_type infer_type(struct translator *translator, struct node *node);

// Returns the static type of the result of `call`, or TYPE_UNKNOWN if the callee is unsupported.
enum static_type infer_call_type(const struct node *call);

// Writes the Lua for the expression `node`, whose value is used as `context` describes.
void translate_expression(struct translator *translator, struct node *node,
                          struct value_context context);

// Writes a call of `function`, a member of `py`. The arguments are the children of `node` from the
// index `first_child` on.
void translate_runtime_call(struct translator *translator, const char *function,
                            const struct node *node, size_t first_child);

// Writes the children of `node` as a Lua table constructor, for use in `context`.
void translate_table(struct translator *translator, struct node *node,
                     struct value_context context);

// Writes the comprehension or generator `node` as a call of py.map, for use in `context`.
void translate_comprehension(struct translator *translator, struct node *node,
                             struct value_context context);

// Writes the function or method call `node` as a call into `py`, for use in `context`.
void translate_call(struct translator *translator, struct node *node, struct value_context context);
