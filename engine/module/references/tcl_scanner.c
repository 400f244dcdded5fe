// Finds the modules that Tcl code can load. Every word in braces counts as a script that runs, and
// a variable has the values of all assignments to its name.
#include "base/map.h"
#include "base/path.h"
#include "module/references/scan.h"
#include "module/references/tcl_words.h"
#include "recipe/naming.h"

constexpr char LOAD_COMMANDS[] =
    "depends-on depends-on-any always-load prereq prereq-any prereq-all load-any try-load";
constexpr char LOAD_SUBCOMMANDS[] =
    "load add lo try-load try-add try_load load-any add-any depends-on";
constexpr char SWAP_SUBCOMMANDS[] = "swap switch sw";
// The arguments of these commands are neither scripts nor candidates for an unknown module name.
constexpr char NON_LOADING_COMMANDS[] = "puts module-whatis module-help conflict family extensions";

enum assignment_kind { ASSIGN_WORD, ASSIGN_LIST_ITEM, ASSIGN_SUFFIX };

struct assigned_word {
    struct tcl_word word;
    enum assignment_kind kind;
};

struct variable {
    LIST(struct assigned_word) assignments;
    string_list value;
    enum { UNEVALUATED, EVALUATING, EVALUATED } state;
};

struct parser {
    struct reference_scan *scan;
    tcl_script commands; // from all levels of nesting
    struct map variables;
    int depth;
};

static const char *get_word(tcl_command command, size_t index)
{
    return index < command.count ? command.items[index].text : "";
}

static void collect_commands(struct parser *parser, const char *text);

static void collect_substitutions(struct parser *parser, const char *word)
{
    for (const char *cursor = word; *cursor; cursor += *cursor != '\0') {
        if (*cursor == '\\') {
            cursor++;
        } else if (*cursor == '[') {
            const char *start = cursor + 1;
            cursor = tcl_find_closer(cursor);
            collect_commands(parser, str_ndup(start, (size_t)(cursor - start)));
        }
    }
}

static void collect_commands(struct parser *parser, const char *text)
{
    if (parser->depth >= MAX_SCAN_DEPTH)
        return;
    parser->depth++;
    tcl_script script = tcl_parse_script(text);
    EACH (entry, script) {
        tcl_command command = *entry;
        const char *name = get_word(command, 0);
        if (str_equal(name, "puts") &&
            !str_equal(get_word(command, 1), "stderr")) // the shell runs the output
            scan_add_shell_command(parser->scan, STRING_LIST(get_word(command, command.count - 1)));
        if (is_word_in(name, NON_LOADING_COMMANDS) ||
            (str_equal(name, "proc") && str_equal(get_word(command, 1), "ModulesHelp")))
            continue;
        bool runs_words = is_word_in(name, "eval catch uplevel if");
        EACH (word, command) {
            if (word->is_braced || (runs_words && word != command.items))
                collect_commands(parser, word->text);
            else
                collect_substitutions(parser, word->text);
        }
        if (str_equal(name, "eval"))
            command = (tcl_command){command.items + 1, command.count - 1, 0};
        PUSH(parser->commands, command);
    }
    parser->depth--;
}

// All elements of an array count as one variable.
static struct variable *get_or_create_variable(struct parser *parser, const char *name)
{
    name += strspn(name, ":");
    return map_get_or_create(&parser->variables, str_ndup(name, strcspn(name, "(")),
                             sizeof(struct variable));
}

// Assigns the word at `value_index` to each variable in the list `names`.
static void add_assignments(struct parser *parser, const char *names, tcl_command command,
                            size_t value_index, enum assignment_kind kind)
{
    string_list variable_names = str_split(names, " \t\n");
    for (size_t i = 0; i < variable_names.count && value_index < command.count; i++) {
        struct variable *variable = get_or_create_variable(parser, variable_names.items[i]);
        PUSH(variable->assignments, ((struct assigned_word){command.items[value_index], kind}));
    }
}

static void collect_variables(struct parser *parser, tcl_command command)
{
    const char *name = get_word(command, 0), *first_argument = get_word(command, 1);
    if (is_word_in(name, "set lappend append")) {
        for (size_t i = 2; i < command.count; i++)
            add_assignments(parser, first_argument, command, i,
                            str_equal(name, "append") ? ASSIGN_SUFFIX : ASSIGN_WORD);
    } else if (str_equal(name, "foreach")) {
        for (size_t i = 1; i + 2 < command.count; i += 2)
            add_assignments(parser, get_word(command, i), command, i + 1, ASSIGN_LIST_ITEM);
    } else if (str_equal(name, "proc")) {
        string_list parameters = patterns_split_words(STRING_LIST(get_word(command, 2)));
        EACH (parameter, parameters)
            PUSH(get_or_create_variable(parser, *parameter)->value, UNKNOWN_TEXT);
    }
}

static string_list evaluate_word(struct parser *parser, struct tcl_word word);

static pattern_set_list evaluate_words(struct parser *parser, tcl_command command,
                                       size_t first_index)
{
    pattern_set_list results = {};
    for (size_t i = first_index; i < command.count; i++)
        PUSH(results, evaluate_word(parser, command.items[i]));
    return results;
}

static string_list evaluate_variable(struct parser *parser, const char *name)
{
    struct variable *variable = get_or_create_variable(parser, name);
    if (str_equal(name, "ModulesCurrentModulefile"))
        return STRING_LIST(parser->scan->path);
    if (!variable->assignments.count || variable->state == EVALUATING)
        return UNKNOWN_VALUE;
    if (variable->state == EVALUATED)
        return variable->value;
    variable->state = EVALUATING;
    EACH (assignment, variable->assignments) {
        string_list value = evaluate_word(parser, assignment->word);
        if (assignment->kind == ASSIGN_LIST_ITEM)
            value = patterns_split_words(value);
        else if (assignment->kind == ASSIGN_SUFFIX)
            value = patterns_concatenate(variable->value, value);
        patterns_add_all(&variable->value, value);
    }
    variable->state = EVALUATED;
    return variable->value;
}

static string_list evaluate_substitution(struct parser *parser, const char *text)
{
    tcl_script script = tcl_parse_script(text);
    tcl_command command = script.count == 1 ? script.items[0] : (tcl_command){};
    const char *name = get_word(command, 0), *first_argument = get_word(command, 1);
    if (is_word_in(name, "list concat"))
        return patterns_merge(evaluate_words(parser, command, 1));
    if (str_equal(name, "format"))
        return patterns_format(evaluate_words(parser, command, 1));
    if (str_equal(name, "file") && str_equal(first_argument, "join"))
        return patterns_join(evaluate_words(parser, command, 2), "/");
    if (str_equal(name, "module-info") && str_equal(first_argument, "name"))
        return STRING_LIST(parser->scan->module);
    if (str_equal(name, "file") && is_word_in(first_argument, "dirname tail") &&
        command.count == 3) {
        string_list paths = evaluate_word(parser, command.items[2]), results = {};
        EACH (path, paths) {
            if (strstr(*path, UNKNOWN_TEXT))
                PUSH(results, UNKNOWN_TEXT);
            else if (str_equal(first_argument, "tail"))
                PUSH(results, path_basename(*path));
            else
                PUSH(results, path_dirname(*path));
        }
        return results;
    }
    return UNKNOWN_VALUE;
}

// Evaluates the substitution or the run of plain text at `cursor`, and advances past it.
static string_list evaluate_segment(struct parser *parser, const char **cursor)
{
    const char *start = *cursor;
    if (*start == '[' || str_starts_with(start, "${")) {
        const char *opener = start + (*start == '$'), *closer = tcl_find_closer(opener);
        const char *content = str_ndup(opener + 1, (size_t)(closer - opener - 1));
        *cursor = closer + (*closer != '\0');
        return *start == '[' ? evaluate_substitution(parser, content)
                             : evaluate_variable(parser, content);
    }
    if (*start == '$') {
        const char *name = start + 1 + strspn(start + 1, ":");
        *cursor = name + variable_get_name_length(name);
        string_list value = evaluate_variable(parser, str_ndup(name, (size_t)(*cursor - name)));
        if (**cursor == '(') {
            *cursor += strcspn(*cursor, ")");
            *cursor += **cursor != '\0';
        }
        return value;
    }
    start += *start == '\\' && start[1];
    *cursor = start + 1 + strcspn(start + 1, "[$\\");
    return STRING_LIST(str_ndup(start, (size_t)(*cursor - start)));
}

static string_list evaluate_word(struct parser *parser, struct tcl_word word)
{
    if (word.is_braced || !strpbrk(word.text, "[$\\"))
        return STRING_LIST(word.text);
    if (parser->depth >= MAX_SCAN_DEPTH)
        return UNKNOWN_VALUE;
    parser->depth++;
    const char *cursor = word.text;
    string_list value = evaluate_segment(parser, &cursor);
    while (*cursor)
        value = patterns_concatenate(value, evaluate_segment(parser, &cursor));
    parser->depth--;
    return value;
}

static void scan_module_command(struct parser *parser, tcl_command command)
{
    size_t index = 1;
    while (str_starts_with(get_word(command, index), "-"))
        index++;
    if (index >= command.count)
        return;
    string_list subcommands = evaluate_word(parser, command.items[index]);
    EACH (subcommand, subcommands) {
        if (is_word_in(*subcommand, SWAP_SUBCOMMANDS))
            scan_add_modules(parser->scan, evaluate_word(parser, command.items[command.count - 1]));
        else if (is_word_in(*subcommand, LOAD_SUBCOMMANDS) || strstr(*subcommand, UNKNOWN_TEXT))
            scan_add_modules(parser->scan,
                             patterns_merge(evaluate_words(parser, command, index + 1)));
    }
}

static void scan_command(struct parser *parser, tcl_command command)
{
    struct reference_scan *scan = parser->scan;
    const char *name = get_word(command, 0);
    if (str_equal(name, "module"))
        scan_module_command(parser, command);
    else if (is_word_in(name, LOAD_COMMANDS))
        scan_add_modules(scan, patterns_merge(evaluate_words(parser, command, 1)));
    else if (str_equal(name, "source"))
        string_list_add_all(&scan->included_paths,
                            patterns_merge(evaluate_words(parser, command, 1)));
    else if (is_word_in(name, "module-version module-alias"))
        scan_add_alias_target(scan, str_equal(name, "module-alias"),
                              evaluate_words(parser, command, 1));
}

void scan_tcl(struct reference_scan *scan, const char *text)
{
    struct parser parser = {.scan = scan};
    collect_commands(&parser, str_replace(text, "\r", ""));
    EACH (command, parser.commands)
        collect_variables(&parser, *command);
    EACH (command, parser.commands)
        scan_command(&parser, *command);
    if (!scan_needs_candidates(scan))
        return;
    // A word in braces has been collected as a script, so its own words are candidates.
    EACH (command, parser.commands)
        EACH (word, *command)
            if (!word->is_braced)
                scan_add_candidates(scan, evaluate_word(&parser, *word));
}
