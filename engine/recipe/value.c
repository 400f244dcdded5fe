#include "recipe/value.h"

#include <stdlib.h>

const struct value value_none = {.kind = VALUE_NONE};
const struct value value_false = {.kind = VALUE_BOOLEAN};
const struct value value_true = {.kind = VALUE_BOOLEAN, .integer = 1};

const struct value *value_new_string(const char *text)
{
    struct value *value = NEW(struct value);
    *value = (struct value){.kind = VALUE_STRING, .text = text};
    return value;
}

void value_put(struct value *map, const char *key, const struct value *value)
{
    for (size_t i = 0; i < map->keys.count; i++)
        if (str_equal(map->keys.items[i], key)) {
            map->items.items[i] = value;
            return;
        }
    PUSH(map->keys, key);
    PUSH(map->items, value);
}

const struct value *value_get(const struct value *map, const char *key)
{
    for (size_t i = 0; i < map->keys.count; i++)
        if (str_equal(map->keys.items[i], key))
            return map->items.items[i];
    return &value_none;
}

const struct value *value_get_at_key(const struct value *map, const char *const *key)
{
    return map->items.items[key - map->keys.items];
}

const struct value *value_get_item(const struct value *sequence, size_t index)
{
    return index < sequence->items.count ? sequence->items.items[index] : &value_none;
}

const struct value *value_or_default(const struct value *value, const struct value *default_value)
{
    return value->kind == VALUE_NONE ? default_value : value;
}

bool value_is_sequence(const struct value *value)
{
    return value->kind == VALUE_LIST || value->kind == VALUE_TUPLE;
}

bool value_is_map(const struct value *value)
{
    return value->kind == VALUE_MAP || (value->kind == VALUE_LIST && !value->items.count);
}

bool value_is_true(const struct value *value)
{
    if (value->kind == VALUE_STRING)
        return *value->text != '\0';
    if (value->kind == VALUE_FLOAT)
        return strtod(value->text, nullptr) != 0;
    return value->integer || value->items.count || value->kind == VALUE_FUNCTION;
}

bool value_equals(const struct value *a, const struct value *b)
{
    if (a->kind != b->kind || a->integer != b->integer || a->items.count != b->items.count)
        return false;
    if (a->text && !str_equal(a->text, b->text))
        return false;
    for (size_t i = 0; i < a->items.count; i++) {
        if (!value_equals(a->items.items[i], b->items.items[i]))
            return false;
        if (a->keys.count && !str_equal(a->keys.items[i], b->keys.items[i]))
            return false;
    }
    return true;
}

value_list value_to_list(const struct value *value)
{
    if (value_is_sequence(value))
        return value->items;
    value_list items = {};
    if (value->kind != VALUE_NONE)
        PUSH(items, value);
    return items;
}

string_list value_to_strings(const struct value *value)
{
    string_list strings = {};
    value_list items = value_to_list(value);
    EACH (item, items)
        if ((*item)->text)
            PUSH(strings, (*item)->text);
    return strings;
}

const char *value_describe(const struct value *value)
{
    switch (value->kind) {
    case VALUE_NONE:
        return "None";
    case VALUE_BOOLEAN:
        return value->integer ? "true" : "false";
    case VALUE_INTEGER:
    case VALUE_FLOAT:
        return str_format("the number %s", value->text);
    case VALUE_STRING:
        return str_format("the string '%.60s'", value->text);
    case VALUE_LIST:
        return "a list";
    case VALUE_TUPLE:
        return "a tuple";
    case VALUE_MAP:
        return "a map";
    default:
        return "a function";
    }
}

// The alternatives that a type can list.
static const struct {
    const char *name, *description;
    enum value_kind kind;
} types[] = {
    {"string", "a string", VALUE_STRING},
    {"strings", "a list of strings", VALUE_LIST},
    {"boolean", "true or false", VALUE_BOOLEAN},
    {"integer", "an integer", VALUE_INTEGER},
    {"list", "a list", VALUE_LIST},
    {"map", "a map", VALUE_MAP},
    {"function", "a function", VALUE_FUNCTION},
};

static bool has_kind(const struct value *value, enum value_kind kind)
{
    if (kind == VALUE_LIST)
        return value_is_sequence(value);
    if (kind == VALUE_MAP)
        return value_is_map(value);
    return value->kind == kind;
}

static const struct value *find_non_string_item(const struct value *sequence)
{
    EACH (item, sequence->items)
        if ((*item)->kind != VALUE_STRING)
            return *item;
    return nullptr;
}

// `type` may point into a schema, so a space also terminates it.
static bool has_alternative(const char *type, const char *name)
{
    for (;; type++) {
        const char *unmatched = name;
        while (*unmatched && *type == *unmatched) {
            type++;
            unmatched++;
        }
        if (!*unmatched && (!*type || *type == '|' || *type == ' '))
            return true;
        while (*type && *type != '|' && *type != ' ')
            type++;
        if (*type != '|')
            return false;
    }
}

// Returns `value` or the item of `value` that violates `type`, or nullptr if `value` conforms.
static const struct value *find_type_mismatch(const struct value *value, const char *type)
{
    if (value->kind == VALUE_STRING)
        return has_alternative(type, "string") ? nullptr : value;
    const struct value *mismatch = value;
    for (size_t i = 0; i < COUNT_OF(types) && mismatch; i++)
        if (has_kind(value, types[i].kind) && has_alternative(type, types[i].name))
            mismatch = str_equal(types[i].name, "strings") ? find_non_string_item(value) : nullptr;
    return mismatch;
}

bool value_check_type(const struct value *value, const char *type, const char *label,
                      struct error *error)
{
    const struct value *mismatch = find_type_mismatch(value, type);
    if (!mismatch)
        return true;
    string_list expected = {};
    for (size_t i = 0; i < COUNT_OF(types); i++)
        if (has_alternative(type, types[i].name))
            PUSH(expected, types[i].description);
    error_set(error, STATUS_BAD_RECIPE, "%s must be %s, %s %s", label,
              string_list_join(expected, " or "),
              mismatch == value ? "not" : "but the list contains", value_describe(mismatch));
    bool is_number = mismatch->kind == VALUE_INTEGER || mismatch->kind == VALUE_FLOAT;
    if (is_number && (has_alternative(type, "string") || has_alternative(type, "strings")))
        error_set_hint(error, "put the value in quotes: as a number, 1.10 would be 1.1");
    return false;
}

// Returns the position of the type of `key` in `schema`, or nullptr if `schema` has no such key.
static const char *find_type_in_schema(const char *schema, const char *key)
{
    size_t length = strlen(key);
    for (const char *match = schema; length && (match = strstr(match, key)); match++)
        if ((match == schema || match[-1] == ' ') && match[length] == ':' && !strpbrk(key, " :"))
            return match + length + 1;
    return nullptr;
}

static string_list list_schema_keys(const char *schema)
{
    string_list keys = str_split(schema, " ");
    EACH (entry, keys)
        *entry = str_ndup(*entry, strcspn(*entry, ":"));
    return keys;
}

bool value_check_map(const struct value *map, const char *schema, const char *label,
                     struct error *error)
{
    if (!value_check_type(map, "map", label, error))
        return false;
    EACH (key, map->keys) {
        const struct value *item = value_get_at_key(map, key);
        const char *type = find_type_in_schema(schema, *key);
        if (!type) {
            error_set(error, STATUS_BAD_RECIPE, "unknown key '%s' in %s", *key, label);
            return fail_with_suggestion(error, *key, list_schema_keys(schema));
        }
        // The item's label is formatted only for a mismatch, because this loop is hot.
        if (item->kind != VALUE_NONE && find_type_mismatch(item, type))
            return value_check_type(item, type, str_format("'%s' in %s", *key, label), error);
    }
    return true;
}
