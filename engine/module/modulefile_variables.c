#include "module/modulefile_variables.h"

#include "base/lua_quote.h"
#include "base/map.h"
#include "module/path_defaults.h"
#include "recipe/naming.h"

// No program can be started with a longer variable (the kernel's MAX_ARG_STRLEN).
constexpr size_t MAX_VALUE_BYTES = 128 * 1024;
constexpr size_t MAX_SEGMENT_COUNT = 100;

// A part of a variable's value: literal text, or a reference that is resolved at load time.
struct segment {
    const char *text;      // for a reference, the text to use if the variable is unset
    const char *reference; // the name of a variable, or nullptr
};

struct variable {
    const char *name;
    const char *unexpanded_value;
    LIST(struct segment) segments;
    size_t value_bytes;
    bool uses_pushenv; // unloading the module restores the previous value
    enum { VARIABLE_PENDING, VARIABLE_EXPANDING, VARIABLE_WRITTEN } state;
};

struct variable_writer {
    const struct site_config *site;
    struct buffer *lua;
    struct map variables; // by name
};

static void append_segment(struct variable *variable, struct segment segment)
{
    variable->value_bytes += strlen(segment.text);
    if (variable->segments.count && !segment.reference) {
        struct segment *last = &variable->segments.items[variable->segments.count - 1];
        if (!last->reference) {
            last->text = str_format("%s%s", last->text, segment.text);
            return;
        }
    }
    if (*segment.text || segment.reference)
        PUSH(variable->segments, segment);
}

// Returns a Lua expression for the value of `variable`.
static const char *format_expression(const struct variable *variable, bool replaces_line_breaks)
{
    string_list operands = {};
    EACH (segment, variable->segments) {
        const char *operand = format_lua_literal(
            replaces_line_breaks ? str_replace(segment->text, "\n", " ") : segment->text);
        if (segment->reference)
            operand = str_format("((os.getenv(\"%s\") or %s):gsub(\"\\n\", \" \"))",
                                 segment->reference, operand);
        PUSH(operands, operand);
    }
    return operands.count ? string_list_join(operands, " .. ") : "\"\"";
}

static void write_assignment(const struct variable_writer *writer, const struct variable *variable)
{
    if (string_list_contains(writer->site->filtered_variables, variable->name))
        return;
    bool refers_to_itself = false, has_line_break = false;
    EACH (segment, variable->segments) {
        refers_to_itself |= str_equal(segment->reference, variable->name);
        has_line_break |= strchr(segment->text, '\n') != nullptr;
    }
    // Lmod passes a line break to the shell unquoted, where it would start a command. So Lmod gets
    // the value with spaces, and Bourne shells then get the exact value through execute().
    if (has_line_break)
        buffer_format(writer->lua,
                      "if myShellType() == \"sh\" then\n"
                      "    execute({cmd = \"export %s='\" .. (%s):gsub(\"'\", \"'\\\\''\") .. "
                      "\"'\", modeA = {\"load\"}})\nend\n",
                      variable->name, format_expression(variable, false));
    buffer_format(writer->lua, "%s(\"%s\", %s)\n",
                  refers_to_itself || variable->uses_pushenv ? "pushenv" : "setenv", variable->name,
                  format_expression(variable, true));
}

// Returns the text for a reference of the variable `name` to itself when it is unset.
static const char *get_unset_value(const char *name)
{
    const struct path_default *path_default = path_default_find(name);
    if (!path_default)
        return "";
    return *path_default->value ? path_default->value : path_default->delimiter;
}

[[nodiscard]] static bool write_variable(const struct variable_writer *writer,
                                         struct variable *variable, struct error *error);

// Appends the reference or the run of literal text at `cursor` to `variable`, and advances
// `cursor`. Another variable of this module is substituted here, because it is already unset when
// Lmod evaluates the expression during an unload.
[[nodiscard]] static bool expand_next_segment(const struct variable_writer *writer,
                                              struct variable *variable, const char **cursor,
                                              struct error *error)
{
    const char *start = *cursor, *name = nullptr;
    size_t length = 1 + strcspn(start + 1, "$");
    if (start[0] == '$' && variable_parse_reference(start + 1, &length))
        start++; // $$NAME is the literal text $NAME
    else
        name = variable_parse_reference(start, &length);
    *cursor = start + length;

    struct variable *referenced = name ? map_get(&writer->variables, name) : nullptr;
    if (referenced && !write_variable(writer, referenced, error))
        return false;
    if (referenced && referenced->state == VARIABLE_WRITTEN) {
        EACH (segment, referenced->segments)
            append_segment(variable, *segment);
        return true;
    }
    const char *text = referenced == variable ? get_unset_value(name) : str_ndup(start, length);
    append_segment(variable, (struct segment){.text = text, .reference = name});
    return true;
}

// Writes `variable`, unless that is done or in progress, after the variables that it refers to.
static bool write_variable(const struct variable_writer *writer, struct variable *variable,
                           struct error *error)
{
    if (variable->state != VARIABLE_PENDING)
        return true;
    variable->state = VARIABLE_EXPANDING;
    for (const char *cursor = variable->unexpanded_value; *cursor;) {
        if (!expand_next_segment(writer, variable, &cursor, error))
            return false;
        if (variable->value_bytes > MAX_VALUE_BYTES || variable->segments.count > MAX_SEGMENT_COUNT)
            return fail(error, STATUS_MODULE_WRITE,
                        "the value of %s exceeds the limit of %zu KiB or %zu references",
                        variable->name, MAX_VALUE_BYTES / 1024, MAX_SEGMENT_COUNT / 2);
    }
    variable->state = VARIABLE_WRITTEN;
    write_assignment(writer, variable);
    return true;
}

// Adds a variable with an empty value to `variables`, replacing any earlier one named `name`.
static struct variable *add_variable(struct map *variables, const char *name)
{
    struct variable *variable = NEW(struct variable);
    *variable = (struct variable){.name = name, .unexpanded_value = ""};
    map_put(variables, name, variable);
    return variable;
}

// `entry` is a value of modextravars: a string, a number or a map.
static void add_extra_variable(struct map *variables, const char *name, const struct value *entry)
{
    struct variable *variable = add_variable(variables, name);
    variable->uses_pushenv = value_is_true(value_get(entry, "pushenv"));
    const char *text = value_or_default(value_get(entry, "value"), entry)->text;
    if (!text)
        return;
    if (value_is_true(value_or_default(value_get(entry, "resolve_env_vars"), &value_true)))
        variable->unexpanded_value = text;
    else
        append_segment(variable, (struct segment){.text = text});
}

bool modulefile_write_variables(const struct site_config *site, struct buffer *lua,
                                kv_list literal_variables, const struct value *extra_variables,
                                struct error *error)
{
    struct variable_writer writer = {.site = site, .lua = lua};
    EACH (entry, literal_variables) {
        struct variable *variable = add_variable(&writer.variables, kv_get_key(*entry));
        append_segment(variable, (struct segment){.text = kv_get_value(*entry)});
    }
    EACH (name, extra_variables->keys)
        add_extra_variable(&writer.variables, *name, value_get_at_key(extra_variables, name));
    EACH (entry, writer.variables.entries)
        if (!write_variable(&writer, entry->value, error))
            return false;
    return true;
}
