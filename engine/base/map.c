#include "base/map.h"

// Hashes eight bytes at a time. The last word may overlap the one before it.
uint64_t map_hash_key(const char *key)
{
    const uint64_t multiplier = 0x9e3779b97f4a7c15U;
    size_t length = strlen(key);
    uint64_t hash = length, word = 0;
    for (size_t offset = 0; offset + sizeof word < length; offset += sizeof word) {
        memcpy(&word, key + offset, sizeof word);
        hash = (hash ^ word) * multiplier;
        hash ^= hash >> 32;
    }
    uint32_t first, last;
    if (length >= sizeof word) {
        memcpy(&word, key + length - sizeof word, sizeof word);
    } else if (length >= sizeof first) {
        memcpy(&first, key, sizeof first);
        memcpy(&last, key + length - sizeof last, sizeof last);
        word = (uint64_t)first << 32 | last;
    } else {
        for (size_t offset = 0; offset < length; offset++)
            word = word << 8 | (unsigned char)key[offset];
    }
    hash = (hash ^ word) * multiplier;
    hash = (hash ^ hash >> 32) * multiplier;
    return hash ^ hash >> 32;
}

static uint32_t *find_slot(const struct map *map, const char *key)
{
    for (uint64_t hash = map_hash_key(key);; hash++) {
        uint32_t *slot = &map->slots[hash & (map->slot_count - 1)];
        if (!*slot || str_equal(map->entries.items[*slot - 1].key, key))
            return slot;
    }
}

void *map_get(const struct map *map, const char *key)
{
    size_t position = map->slots ? *find_slot(map, key) : 0;
    return position ? map->entries.items[position - 1].value : nullptr;
}

void map_put(struct map *map, const char *key, const void *value)
{
    if (!map->slots || 2 * map->entries.count >= map->slot_count) {
        map->slot_count = map->slot_count ? 4 * map->slot_count : 16;
        map->slots = arena_allocate(map->slot_count * sizeof *map->slots);
        for (size_t i = 0; i < map->entries.count; i++)
            *find_slot(map, map->entries.items[i].key) = (uint32_t)i + 1;
    }
    uint32_t *slot = find_slot(map, key);
    if (!*slot) {
        PUSH(map->entries, ((struct map_entry){.key = key}));
        *slot = (uint32_t)map->entries.count;
    }
    map->entries.items[*slot - 1].value = (void *)value;
}

void *map_get_or_create(struct map *map, const char *key, size_t size)
{
    void *value = map_get(map, key);
    if (!value) {
        value = arena_allocate(size);
        map_put(map, key, value);
    }
    return value;
}

string_list map_list_keys(const struct map *map)
{
    string_list keys = {};
    EACH (entry, map->entries)
        PUSH(keys, entry->key);
    return keys;
}

bool word_set_contains(struct word_set *set, const char *word)
{
    if (!set->index.slots) {
        struct arena *previous_arena = arena_select(arena_get_persistent());
        string_list words = str_split(set->words, " ");
        EACH (item, words)
            map_put(&set->index, *item, set);
        arena_restore(previous_arena);
    }
    return map_get(&set->index, word) != nullptr;
}
