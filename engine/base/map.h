// A hash table from strings to pointers that preserves the order of insertion. It does not copy its
// keys. A zero-initialized map is empty.
#pragma once

#include "base/string.h"

#include <stdint.h>

struct map_entry {
    const char *key;
    void *value;
};

struct map {
    LIST(struct map_entry) entries;
    uint32_t *slots; // each is an index into `entries` plus one, or zero if it is free
    size_t slot_count;
};

// Returns the table's non-cryptographic hash of `key`.
uint64_t map_hash_key(const char *key);
// Returns the value of `key` in `map`, or nullptr if it is absent.
void *map_get(const struct map *map, const char *key);
// Sets `key` in `map` to `value`. An existing key keeps its position.
void map_put(struct map *map, const char *key, const void *value);
// Returns the value of `key` in `map`. If it is absent, inserts `size` zeroed bytes first.
[[gnu::returns_nonnull]] void *map_get_or_create(struct map *map, const char *key, size_t size);
// Returns the keys of `map` in the order of insertion.
string_list map_list_keys(const struct map *map);

// A set for a long list of words that is searched often. Define it as a static variable.
struct word_set {
    const char *words; // separated by spaces
    struct map index;  // is built at the first lookup
};

// Returns true if `word` is in `set`.
bool word_set_contains(struct word_set *set, const char *word);
