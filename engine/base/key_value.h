// Lists of "key=value" strings, for process environments and serialized data. A key may occur more
// than once, and a value may contain any byte but NUL.
#pragma once

#include "base/error.h"

typedef string_list kv_list;

// Returns the part of `pair` before the first "=".
const char *kv_get_key(const char *pair);
// Returns the part of `pair` after the first "=", or "" if there is none.
const char *kv_get_value(const char *pair);

// Returns the first value of `key` in `list`, or nullptr if it is absent.
const char *kv_list_get(kv_list list, const char *key);
// Returns the first value of `key` in `list` as an integer, or 0 if it is absent or not a number.
long long kv_list_get_number(kv_list list, const char *key);
// Returns all values of `key` in `list`.
string_list kv_list_get_all(kv_list list, const char *key);
// Appends `key` with `value` to `list`, unless `value` is nullptr.
void kv_list_add(kv_list *list, const char *key, const char *value);
// Appends `key` with `value` in decimal to `list`.
void kv_list_add_number(kv_list *list, const char *key, long long value);
// Appends `key` to `list` once for each of `values`.
void kv_list_add_each(kv_list *list, const char *key, string_list values);
// Replaces all values of `key` in `list` with `value`; nullptr removes the key. Copies of the list
// are not affected.
void kv_list_set(kv_list *list, const char *key, const char *value);
// Sets `key` in `list` to `value`, followed by `separator` and the current value if that is not
// empty.
void kv_list_prepend(kv_list *list, const char *key, const char *value, const char *separator);

// Returns the pairs of `list`, each terminated by NUL.
struct buffer kv_list_pack(kv_list list);
// Returns the pairs in the `length` `bytes` that kv_list_pack() produced.
kv_list kv_list_unpack(const char *bytes, size_t length);
