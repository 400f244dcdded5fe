#include "worker/prefix_map.h"

#include "base/path.h"

#include <ctype.h>
#include <stdlib.h>

// No path that starts with this prefix can exist.
static constexpr char INVALID_PREFIX[] = "/dev/null/";

static int compare_longest_first(const void *left, const void *right)
{
    const struct prefix_mapping *a = left, *b = right;
    return (int)strlen(b->old_path) - (int)strlen(a->old_path);
}

// Returns true if `mappings` has the same old path, or already maps it to the same new path.
static bool is_redundant(struct prefix_mapping mapping, prefix_map mappings)
{
    EACH (other, mappings) {
        if (str_equal(mapping.old_path, other->old_path))
            return true;
        if (!path_is_within(mapping.old_path, other->old_path))
            continue;
        const char *suffix = mapping.old_path + strlen(other->old_path);
        if (str_equal(mapping.new_path, str_format("%s%s", other->new_path, suffix)))
            return true;
    }
    return false;
}

// An unchanged directory keeps its mapping, because it may be inside a directory that changes.
prefix_map prefix_map_create(kv_list old_prefixes, kv_list new_prefixes)
{
    prefix_map mappings = {};
    bool has_change = false;
    EACH (entry, old_prefixes) {
        const char *key = kv_get_key(*entry);
        struct prefix_mapping mapping = {.old_path = kv_get_value(*entry),
                                         .new_path = kv_list_get(new_prefixes, key)};
        if (!mapping.new_path)
            mapping.new_path =
                kv_list_get(new_prefixes, str_remove_suffix(key, PREFIX_KEY_REAL_SUFFIX));
        bool is_below_root = mapping.old_path[0] == '/' && mapping.old_path[1] != '\0';
        if (str_equal(key, PREFIX_KEY_BUILD) || !mapping.new_path || !is_below_root ||
            is_redundant(mapping, mappings))
            continue;
        has_change |= !str_equal(mapping.old_path, mapping.new_path);
        PUSH(mappings, mapping);
    }
    if (!has_change)
        return (prefix_map){};
    qsort(mappings.items, mappings.count, sizeof *mappings.items, compare_longest_first);
    return mappings;
}

static bool is_filename_character(char c)
{
    return isalnum((unsigned char)c) || c == '_' || c == '-' || c == '+' || c == '.';
}

// Returns how many of the `bytes` match `path`, or 0 unless they start with all of `path` and its
// last component ends there. A period may follow, as at the end of a sentence.
static size_t get_match_length(const char *path, const char *bytes, size_t length)
{
    size_t offset = 0;
    for (const char *c = path; *c; c++) {
        if (offset == length || bytes[offset++] != *c)
            return 0;
        while (*c == '/' && c != path && offset < length && bytes[offset] == '/')
            offset++;
    }
    size_t next = offset < length && bytes[offset] == '.' ? offset + 1 : offset;
    return next < length && is_filename_character(bytes[next]) ? 0 : offset;
}

// Returns true if a path component precedes `start`, as in /x/a, but not in -I/a or ${prefix:-/a}.
static bool is_after_path_component(const char *bytes, size_t start)
{
    size_t offset = start;
    while (offset > 0 && is_filename_character(bytes[offset - 1]))
        offset--;
    return offset < start && offset > 0 && bytes[offset - 1] == '/';
}

bool prefix_map_find_next(prefix_map mappings, const char *bytes, size_t length,
                          struct prefix_match *match)
{
    for (size_t offset = match->start + match->length; offset < length; offset++) {
        const char *slash = memchr(bytes + offset, '/', length - offset);
        if (!slash)
            break;
        offset = (size_t)(slash - bytes);
        EACH (mapping, mappings) {
            size_t match_length = get_match_length(mapping->old_path, slash, length - offset);
            if (!match_length)
                continue;
            if (str_equal(mapping->old_path, mapping->new_path)) {
                offset += match_length - 1; // skips a directory that does not change
                break;
            }
            *match = (struct prefix_match){.start = offset,
                                           .length = match_length,
                                           .mapping = mapping,
                                           .is_inside_other_path =
                                               is_after_path_component(bytes, offset)};
            return true;
        }
    }
    return false;
}

bool prefix_map_has_match(prefix_map mappings, const char *bytes, size_t length)
{
    return prefix_map_find_next(mappings, bytes, length, &(struct prefix_match){});
}

struct buffer prefix_map_apply(prefix_map mappings, const char *bytes, size_t length)
{
    struct buffer result = {};
    size_t copied_length = 0;
    struct prefix_match match = {};
    while (prefix_map_find_next(mappings, bytes, length, &match)) {
        if (match.is_inside_other_path)
            continue;
        buffer_add_bytes(&result, bytes + copied_length, match.start - copied_length);
        buffer_add(&result, match.mapping->new_path);
        copied_length = match.start + match.length;
    }
    buffer_add_bytes(&result, bytes + copied_length, length - copied_length);
    return result;
}

// The slashes go after the first component: /new/a becomes /new/////a.
bool prefix_match_pad(const struct prefix_match *match, char *bytes)
{
    const char *new_path = match->mapping->new_path;
    size_t new_length = strlen(new_path);
    if (new_length > match->length)
        return false;
    size_t head_length = 1 + strcspn(new_path + 1, "/");
    size_t tail_length = new_length - head_length;
    char *start = bytes + match->start;
    memset(start, '/', match->length);
    memcpy(start, new_path, head_length);
    memcpy(start + match->length - tail_length, new_path + head_length, tail_length);
    return true;
}

bool prefix_match_invalidate(const struct prefix_match *match, char *bytes)
{
    constexpr size_t prefix_length = sizeof INVALID_PREFIX - 1;
    if (match->length < prefix_length)
        return false;
    const char *new_path = match->mapping->new_path;
    char *start = bytes + match->start;
    size_t overwritten_length = match->length, new_length = strlen(new_path);
    while (new_length > 0 && overwritten_length > prefix_length &&
           start[overwritten_length - 1] == new_path[new_length - 1]) {
        overwritten_length--;
        new_length--;
    }
    memset(start, '/', overwritten_length);
    memcpy(start, INVALID_PREFIX, prefix_length);
    return true;
}
