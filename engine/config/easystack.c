#include "config/easystack.h"

#include "base/file.h"
#include "base/path.h"

#include <yaml.h>

constexpr size_t MAX_EASYSTACK_BYTES = 1024 * 1024;
// libyaml's run time is quadratic in the nesting depth of [ and {.
constexpr int MAX_NESTING_DEPTH = 16;

struct easystack_reader {
    yaml_document_t document;
    const char *path;
    struct error *error; // set by each function below that returns false
};

// One entry of the easystack.
struct easystack_entry {
    struct options options;
    string_list assignments; // "name=value" for each option, to compare with the previous entry
};

static void set_error_location(const struct easystack_reader *reader, yaml_mark_t mark)
{
    reader->error->file = reader->path;
    reader->error->line = (int)mark.line + 1;
}

[[nodiscard]] static bool fail_at(const struct easystack_reader *reader, yaml_mark_t mark,
                                  const char *message)
{
    error_set(reader->error, STATUS_OPTION, "%s", message);
    set_error_location(reader, mark);
    return false;
}

static const yaml_node_t *get_node(struct easystack_reader *reader, int index)
{
    return yaml_document_get_node(&reader->document, index);
}

// Returns a copy of the text of `node`, or "" if `node` is not a scalar.
static const char *get_scalar_text(const yaml_node_t *node)
{
    return node->type == YAML_SCALAR_NODE ? str_dup((const char *)node->data.scalar.value) : "";
}

// Returns true for the value of a key after which nothing is written.
static bool is_empty_scalar(const yaml_node_t *node)
{
    return node->type == YAML_SCALAR_NODE && !*node->data.scalar.value;
}

// Sets `value` to the value of `key` in `mapping`, or to nullptr if it is absent. Fails if
// `mapping` has any other key that is not among the space-separated `ignored_keys`.
[[nodiscard]] static bool find_mapping_value(struct easystack_reader *reader,
                                             const yaml_node_t *mapping, const char *key,
                                             const char *ignored_keys, const yaml_node_t **value)
{
    *value = nullptr;
    if (is_empty_scalar(mapping))
        return true;
    if (mapping->type != YAML_MAPPING_NODE)
        return fail_at(reader, mapping->start_mark, str_format("`%s:` is expected here", key));
    for (const yaml_node_pair_t *pair = mapping->data.mapping.pairs.start;
         pair < mapping->data.mapping.pairs.top; pair++) {
        const yaml_node_t *key_node = get_node(reader, pair->key);
        const char *name = get_scalar_text(key_node);
        if (str_equal(name, key)) {
            if (*value)
                return fail_at(reader, key_node->start_mark,
                               str_format("`%s:` appears twice", key));
            *value = get_node(reader, pair->value);
        } else if (!is_word_in(name, ignored_keys)) {
            return fail_at(reader, key_node->start_mark,
                           str_format("unknown key '%s'; `%s:` is expected here", name, key));
        }
    }
    return true;
}

[[nodiscard]] static bool apply_option_value(struct easystack_reader *reader,
                                             const yaml_node_t *key, const yaml_node_t *value,
                                             struct easystack_entry *entry)
{
    const char *name = get_scalar_text(key), *text = get_scalar_text(value);
    if (value->type != YAML_SCALAR_NODE)
        return fail_at(reader, value->start_mark,
                       str_format("the option %s takes a value or a list of values", name));
    PUSH(entry->assignments, str_format("%s=%s", name, text));
    if (!option_set_by_name(&entry->options, name, text, reader->error)) {
        set_error_location(reader, key->start_mark);
        return false;
    }
    return true;
}

// Applies the option `key`. A list as `value` is equivalent to a repeated flag.
[[nodiscard]] static bool apply_option(struct easystack_reader *reader, const yaml_node_t *key,
                                       const yaml_node_t *value, struct easystack_entry *entry)
{
    if (value->type != YAML_SEQUENCE_NODE)
        return apply_option_value(reader, key, value, entry);
    for (const yaml_node_item_t *item = value->data.sequence.items.start;
         item < value->data.sequence.items.top; item++)
        if (!apply_option_value(reader, key, get_node(reader, *item), entry))
            return false;
    return true;
}

[[nodiscard]] static bool apply_options(struct easystack_reader *reader, const yaml_node_t *mapping,
                                        struct easystack_entry *entry)
{
    if (is_empty_scalar(mapping))
        return true;
    if (mapping->type != YAML_MAPPING_NODE)
        return fail_at(reader, mapping->start_mark, "the options must be lines of `name: value`");
    for (const yaml_node_pair_t *pair = mapping->data.mapping.pairs.start;
         pair < mapping->data.mapping.pairs.top; pair++)
        if (!apply_option(reader, get_node(reader, pair->key), get_node(reader, pair->value),
                          entry))
            return false;
    return true;
}

// Returns the recipe argument for the entry `name`. A file in the easystack's directory is found
// whatever the current directory is.
static const char *resolve_recipe_name(const struct easystack_reader *reader, const char *name)
{
    const char *filename = str_ends_with(name, ".eb") ? name : str_format("%s.eb", name);
    const char *sibling = path_join(path_dirname(reader->path), filename);
    return !is_file(filename) && is_file(sibling) ? sibling : filename;
}

// Reads `node`, which is either a recipe's name or a mapping from that name to its `options`.
[[nodiscard]] static bool read_entry(struct easystack_reader *reader, const yaml_node_t *node,
                                     struct easystack_entry *entry)
{
    const yaml_node_t *name_node = node, *options_node = nullptr;
    if (node->type == YAML_MAPPING_NODE) {
        const yaml_node_pair_t *pair = node->data.mapping.pairs.start;
        if (node->data.mapping.pairs.top - pair != 1)
            return fail_at(reader, node->start_mark,
                           "an entry must have one recipe; indent `options:` further than the "
                           "recipe's name");
        name_node = get_node(reader, pair->key);
        if (!find_mapping_value(reader, get_node(reader, pair->value), "options", "",
                                &options_node))
            return false;
    }
    const char *name = get_scalar_text(name_node);
    if (!*name)
        return fail_at(reader, node->start_mark, "an entry must be a recipe's name");
    entry->options.arguments = STRING_LIST(resolve_recipe_name(reader, name));
    if (!options_node)
        return true;
    return apply_options(reader, options_node, entry);
}

[[nodiscard]] static bool read_batches(struct easystack_reader *reader,
                                       const struct options *base_options, options_list *batches)
{
    const yaml_node_t *root = yaml_document_get_root_node(&reader->document), *list = nullptr;
    if (root && !find_mapping_value(reader, root, "easyconfigs", "easybuild_version robot", &list))
        return false;
    if (!list || list->type != YAML_SEQUENCE_NODE ||
        list->data.sequence.items.top == list->data.sequence.items.start)
        return fail_at(reader, list ? list->start_mark : (yaml_mark_t){},
                       "an easystack needs `easyconfigs:`, followed by a line `- RECIPE` for each "
                       "recipe");
    const char *previous_assignments = nullptr;
    for (const yaml_node_item_t *item = list->data.sequence.items.start;
         item < list->data.sequence.items.top; item++) {
        struct easystack_entry entry = {.options = options_copy(base_options)};
        if (!read_entry(reader, get_node(reader, *item), &entry))
            return false;
        entry.options.batch_index = batches->count;
        const char *assignments = string_list_join(entry.assignments, "\n");
        if (batches->count && str_equal(assignments, previous_assignments))
            PUSH(batches->items[batches->count - 1].arguments, entry.options.arguments.items[0]);
        else
            PUSH(*batches, entry.options);
        previous_assignments = assignments;
    }
    return true;
}

static void initialize_parser(yaml_parser_t *parser, const char *text)
{
    yaml_parser_initialize(parser);
    yaml_parser_set_input_string(parser, (const unsigned char *)text, strlen(text));
}

// Checks the syntax and the nesting depth of all of `text`. yaml_parser_load() would read only the
// first document, and ignore the rest.
[[nodiscard]] static bool check_syntax(const struct easystack_reader *reader, const char *text)
{
    CLEANUP(yaml_parser_delete) yaml_parser_t parser;
    initialize_parser(&parser, text);
    int depth = 0, document_count = 0;
    yaml_event_t event;
    while (yaml_parser_parse(&parser, &event)) {
        yaml_event_type_t type = event.type;
        yaml_mark_t mark = event.start_mark;
        yaml_event_delete(&event);
        if (type == YAML_STREAM_END_EVENT)
            return true;
        if (type == YAML_SEQUENCE_START_EVENT || type == YAML_MAPPING_START_EVENT) {
            document_count += depth == 0;
            depth++;
        } else if (type == YAML_SEQUENCE_END_EVENT || type == YAML_MAPPING_END_EVENT) {
            depth--;
        }
        if (document_count > 1)
            return fail_at(reader, mark, "an easystack must be one YAML document");
        if (depth > MAX_NESTING_DEPTH)
            return fail_at(reader, mark, "the easystack is nested too deeply");
    }
    error_set(reader->error, STATUS_OPTION, "%s", parser.problem);
    if (strchr(text, '\t'))
        error_set_hint(reader->error, "YAML is indented with spaces, not tabs");
    set_error_location(reader, parser.problem_mark);
    return false;
}

bool easystack_read(const char *path, const struct options *base_options, options_list *batches,
                    struct error *error)
{
    *batches = (options_list){};
    if (base_options->arguments.count)
        return fail(error, STATUS_OPTION, "--easystack takes no recipe argument; got '%s'",
                    base_options->arguments.items[0]);
    const char *text;
    if (!file_read_text(path, MAX_EASYSTACK_BYTES, &text, error))
        return fail_with_context(error, STATUS_OPTION, "--easystack");
    text =
        str_replace(text, "\xc2\xa0", " "); // YAML does not accept no-break spaces as indentation
    struct easystack_reader reader = {.path = path, .error = error};
    if (!check_syntax(&reader, text))
        return false;

    CLEANUP(yaml_parser_delete) yaml_parser_t parser;
    initialize_parser(&parser, text);
    if (!yaml_parser_load(&parser, &reader.document))
        return fail_at(&reader, parser.problem_mark, parser.problem);
    bool is_valid = read_batches(&reader, base_options, batches);
    yaml_document_delete(&reader.document);
    return is_valid;
}
