#include "worker/encoded_paths.h"

#include "source/archive_util.h"

#include <archive.h>
#include <archive_entry.h>
#include <stdlib.h>

static constexpr int MAX_NESTING_DEPTH = 8;
static constexpr int MAX_MEMBER_MIB = 256;
static constexpr size_t INITIAL_CAPACITY = 64 * 1024;

// Returns the offset of the first `path` whose characters are `width` bytes apart, or `length`.
// Without padding at either end, the pattern is the same for both byte orders.
static size_t find_wide_path(const char *path, size_t width, const char *bytes, size_t length)
{
    size_t character_count = 1; // the leading slash
    while (path[character_count] && (unsigned char)path[character_count] < 0x80)
        character_count++; // non-ASCII characters would depend on the encoding
    size_t pattern_length = (character_count - 1) * width + 1;
    char *pattern = arena_allocate(pattern_length);
    for (size_t i = 0; i < character_count; i++)
        pattern[i * width] = path[i];
    const char *match = memmem(bytes, length, pattern, pattern_length);
    return match ? (size_t)(match - bytes) : length;
}

bool encoded_paths_find_wide(prefix_map mappings, const char *bytes, size_t length,
                             size_t *position)
{
    size_t remaining_length = length - *position, first_offset = remaining_length;
    EACH (mapping, mappings) {
        if (str_equal(mapping->old_path, mapping->new_path))
            continue;
        for (size_t width = 2; width <= 4; width *= 2) {
            size_t offset =
                find_wide_path(mapping->old_path, width, bytes + *position, remaining_length);
            first_offset = offset < first_offset ? offset : first_offset;
        }
    }
    *position += first_offset;
    return first_offset < remaining_length;
}

// Joins lines, since a JAR manifest continues a long value on a new line after one space. Returns
// the new length.
static size_t unwrap_lines(char *bytes, size_t length)
{
    size_t new_length = 0;
    for (size_t i = 0; i < length; i++) {
        if (bytes[i] == '\n' && i + 1 < length && bytes[i + 1] == ' ')
            i++;
        else if (bytes[i] != '\n' && bytes[i] != '\r')
            bytes[new_length++] = bytes[i];
    }
    return new_length;
}

static void free_bytes(char **bytes)
{
    free(*bytes);
}

// Reads the current member of `reader` up to its end or to the first error, because no program can
// use what follows damaged data. Returns nullptr if the member is too large. The caller frees the
// result.
static char *read_member(struct archive *reader, size_t *length)
{
    char *bytes = nullptr;
    *length = 0;
    for (size_t capacity = INITIAL_CAPACITY; capacity <= (size_t)MAX_MEMBER_MIB << 20;
         capacity *= 2) {
        char *larger_bytes = realloc(bytes, capacity);
        if (!larger_bytes)
            break;
        bytes = larger_bytes;
        while (*length < capacity) {
            la_ssize_t count = archive_read_data(reader, bytes + *length, capacity - *length);
            if (count <= 0)
                return bytes;
            *length += (size_t)count;
        }
    }
    free(bytes);
    return nullptr;
}

static const char *check_members(prefix_map mappings, const char *bytes, size_t length, int depth);

static const char *check_member(prefix_map mappings, struct archive *reader,
                                struct archive_entry *entry, int depth)
{
    size_t length;
    CLEANUP(free_bytes) char *bytes = read_member(reader, &length);
    if (!bytes)
        return str_format("has more than %d MiB of compressed data to search for the old prefix",
                          MAX_MEMBER_MIB);
    const char *reason = check_members(mappings, bytes, length, depth + 1);
    if (reason)
        return reason;
    const char *link_target = archive_entry_symlink(entry);
    bool is_found =
        (link_target && prefix_map_has_match(mappings, link_target, strlen(link_target))) ||
        prefix_map_has_match(mappings, bytes, length) ||
        encoded_paths_find_wide(mappings, bytes, length, &(size_t){0});
    if (!is_found)
        is_found = prefix_map_has_match(mappings, bytes, unwrap_lines(bytes, length));
    return is_found ? "has the old prefix in compressed data" : nullptr;
}

static const char *check_members(prefix_map mappings, const char *bytes, size_t length, int depth)
{
    CLEANUP(archive_cleanup) struct archive *reader = archive_read_new();
    archive_read_support_filter_bzip2(reader);
    archive_read_support_filter_compress(reader);
    archive_read_support_filter_gzip(reader);
    archive_read_support_filter_lz4(reader);
    archive_read_support_filter_lzip(reader);
    archive_read_support_filter_lzma(reader);
    archive_read_support_filter_xz(reader);
    archive_read_support_filter_zstd(reader);
    archive_read_support_format_7zip(reader);
    archive_read_support_format_tar(reader);
    archive_read_support_format_zip(reader);
    archive_read_support_format_raw(reader);
    if (archive_read_open_memory(reader, bytes, length) != ARCHIVE_OK)
        return nullptr;
    struct archive_entry *entry;
    for (int status; (status = archive_read_next_header(reader, &entry)) == ARCHIVE_OK ||
                     status == ARCHIVE_WARN;) {
        if (archive_format(reader) == ARCHIVE_FORMAT_RAW &&
            archive_filter_code(reader, 0) == ARCHIVE_FILTER_NONE)
            return nullptr; // neither compressed nor an archive
        if (depth == MAX_NESTING_DEPTH)
            return str_format("has archives nested more than %d deep", MAX_NESTING_DEPTH);
        const char *reason = check_member(mappings, reader, entry, depth);
        if (reason)
            return reason;
    }
    return nullptr;
}

const char *encoded_paths_check_compressed(prefix_map mappings, const char *bytes, size_t length)
{
    return check_members(mappings, bytes, length, 0);
}
