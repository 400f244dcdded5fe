// Conversions between Jansson's values and strings that may not be UTF-8, such as file names and
// compiler output.
#pragma once

#include "base/string.h"

#include <jansson.h>

// Returns a new reference to `text` as a JSON string, with U+FFFD for each invalid byte. nullptr
// becomes JSON's null.
json_t *json_from_string(const char *text);
// Returns a new reference to an array of json_from_string() for each of `texts`.
json_t *json_from_string_list(string_list texts);
// Returns a copy of the string at `key` of `object`, or "" if it is absent or of another type.
const char *json_get_string(const json_t *object, const char *key);
// Returns copies of the strings in the array at `key` of `object`, and skips other values.
string_list json_get_string_list(const json_t *object, const char *key);

// Sets `key` of `object` to `value`, and takes ownership of that reference.
void json_put(json_t *object, const char *key, json_t *value);
// Returns `json` as text, encoded with Jansson's `flags`, and releases that reference.
const char *json_serialize(json_t *json, size_t flags);

// If `enabled`, makes Jansson allocate from the selected arena, which is faster for short-lived
// values. Until this is disabled again, no older value may change and no other thread may run.
void json_use_arena(bool enabled);
