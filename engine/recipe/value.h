// The C representation of Lua data, such as the parameters of an evaluated recipe. A value is
// immutable once it has been built. No function here takes or returns a null value pointer: an
// absent value is `value_none`.
#pragma once

#include "base/error.h"

// Checkpoints store these numbers, as part of fingerprint_value().
enum value_kind {
    VALUE_NONE,
    VALUE_BOOLEAN,
    VALUE_INTEGER,
    VALUE_FLOAT,
    VALUE_STRING,
    VALUE_LIST, // includes the empty table
    VALUE_TUPLE,
    VALUE_MAP,
    VALUE_FUNCTION,
};

typedef LIST(const struct value *) value_list;

struct value {
    enum value_kind kind;
    bool is_ordered;   // the recipe chose the order of this map's keys; other maps are sorted
    long long integer; // the value of an integer or a boolean
    const char *text;  // a string, or the text of a number; nullptr for the other kinds
    value_list items;  // the items of a list or tuple, or the values of a map
    string_list keys;  // the keys of a map, parallel to `items`
};

extern const struct value value_none, value_false, value_true;

// Returns a new string value that refers to `text` without copying it.
const struct value *value_new_string(const char *text);
// Sets `key` to `value` in a `map` that is being built. An existing key keeps its position.
void value_put(struct value *map, const char *key, const struct value *value);

// Returns the value of `key` in `map`, or None if `map` has no such key or is not a map.
const struct value *value_get(const struct value *map, const char *key);
// Returns the value for `key`, which must point into `map->keys`, as the cursor of EACH does.
const struct value *value_get_at_key(const struct value *map, const char *const *key);
// Returns the item of `sequence` at the zero-based `index`, or None if there is no such item.
const struct value *value_get_item(const struct value *sequence, size_t index);
// Returns `value`, or `default_value` if `value` is None.
const struct value *value_or_default(const struct value *value, const struct value *default_value);

// Returns true if `value` is a list or a tuple.
bool value_is_sequence(const struct value *value);
// Returns true if `value` is a map or an empty list, which Lua writes like an empty map.
bool value_is_map(const struct value *value);
// Returns the truth of `value` as in Python: None, false, 0, '' and empty tables are false.
bool value_is_true(const struct value *value);
// Returns true if `a` and `b` have equal kinds and contents. All functions are equal.
bool value_equals(const struct value *a, const struct value *b);

// Returns the items of `value` if it is a sequence, an empty list if it is None, and otherwise a
// list that contains only `value`.
value_list value_to_list(const struct value *value);
// Returns the text of each string and number in value_to_list(`value`).
string_list value_to_strings(const struct value *value);
// Returns a description of `value` for messages, such as "a list" or "the number 3".
const char *value_describe(const struct value *value);

// Checks that `value` has the `type`, which lists alternatives separated by `|`: string, strings,
// boolean, integer, list, map and function. Fails with STATUS_BAD_RECIPE and a message in which
// `label` identifies the value.
[[nodiscard]] bool value_check_type(const struct value *value, const char *type, const char *label,
                                    struct error *error);
// Checks that `map` is a map that conforms to `schema`, which has the form "key:type key:type ...".
// Every key is optional, and an unknown key is an error. Fails as value_check_type() does.
[[nodiscard]] bool value_check_map(const struct value *map, const char *schema, const char *label,
                                   struct error *error);
