#include "base/string.h"

#include <ctype.h>
#include <errno.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

static char *allocate_string(size_t size)
{
    return arena_allocate_uninitialized(size, 1);
}

void buffer_grow(struct buffer *buffer, size_t extra_length)
{
    buffer->capacity = 2 * buffer->length + extra_length + 32;
    char *bytes = arena_allocate_uninitialized(buffer->capacity, alignof(max_align_t));
    buffer->bytes = memcpy(bytes, buffer_get_string(buffer), buffer->length);
    buffer->bytes[buffer->length] = '\0';
}

void buffer_format(struct buffer *buffer, const char *format_string, ...)
{
    va_list arguments;
    va_start(arguments, format_string);
    buffer_add(buffer, str_vformat(format_string, arguments));
    va_end(arguments);
}

const char *buffer_get_string(const struct buffer *buffer)
{
    return buffer->bytes ? buffer->bytes : "";
}

char *str_vformat(const char *format_string, va_list arguments)
{
    char short_result[512];
    va_list arguments_copy;
    va_copy(arguments_copy, arguments);
    size_t length =
        (size_t)vsnprintf(short_result, sizeof short_result, format_string, arguments_copy);
    va_end(arguments_copy);
    if (length < sizeof short_result)
        return str_ndup(short_result, length);
    char *text = allocate_string(length + 1);
    vsnprintf(text, length + 1, format_string, arguments);
    return text;
}

char *str_join_pair(const char *left, const char *separator, const char *right)
{
    char *text = allocate_string(strlen(left) + strlen(separator) + strlen(right) + 1);
    stpcpy(stpcpy(stpcpy(text, left), separator), right);
    return text;
}

char *str_format(const char *format_string, ...)
{
    va_list arguments;
    va_start(arguments, format_string);
    char *text = str_vformat(format_string, arguments);
    va_end(arguments);
    return text;
}

char *str_ndup(const char *start, size_t length)
{
    char *text = allocate_string(length + 1);
    text[length] = '\0';
    return memcpy(text, start, length);
}

const char *str_remove_suffix(const char *text, const char *suffix)
{
    return str_ends_with(text, suffix) ? str_ndup(text, strlen(text) - strlen(suffix)) : text;
}

char *str_dup(const char *text)
{
    return str_ndup(text, strlen(text));
}

static char *map_characters(const char *text, int (*map)(int))
{
    char *copy = str_dup(text);
    for (char *c = copy; *c; c++)
        *c = (char)map((unsigned char)*c);
    return copy;
}

char *str_to_lower(const char *text)
{
    return map_characters(text, tolower);
}

char *str_to_upper(const char *text)
{
    return map_characters(text, toupper);
}

char *str_trim(const char *text)
{
    text += strspn(text, " \t\r\n");
    size_t length = strlen(text);
    while (length && isspace((unsigned char)text[length - 1]))
        length--;
    return str_ndup(text, length);
}

const char *str_replace(const char *text, const char *old, const char *replacement)
{
    if (!strstr(text, old))
        return str_dup(text);
    struct buffer result = {};
    for (const char *found; (found = strstr(text, old)); text = found + strlen(old)) {
        buffer_add_bytes(&result, text, (size_t)(found - text));
        buffer_add(&result, replacement);
    }
    buffer_add(&result, text);
    return buffer_get_string(&result);
}

bool str_is_nonempty(const char *text)
{
    return text && *text;
}

bool is_word_in(const char *word, const char *words)
{
    for (const char *position = words; *word && (position = strchr(position, *word)); position++) {
        if (position != words && position[-1] != ' ')
            continue;
        size_t length = 0;
        while (word[length] && word[length] == position[length] && position[length] != ' ')
            length++;
        if (!word[length] && (!position[length] || position[length] == ' '))
            return true;
    }
    return false;
}

bool str_parse_integer(const char *text, long long *number)
{
    char *end;
    errno = 0;
    *number = strtoll(text, &end, 10);
    return end != text && !*end && errno == 0;
}

// Returns 0 if `bytes` does not start with a valid sequence.
static size_t get_utf8_sequence_length(const unsigned char *bytes, size_t available)
{
    static const unsigned min_code_points[] = {0, 0, 0x80, 0x800, 0x10000};
    if (bytes[0] < 0x80)
        return 1;
    size_t length = 2U + (bytes[0] >= 0xe0) + (bytes[0] >= 0xf0);
    if (bytes[0] < 0xc0 || bytes[0] > 0xf4 || length > available)
        return 0;
    unsigned code_point = bytes[0] & (0x7fU >> length);
    for (size_t i = 1; i < length; i++) {
        if ((bytes[i] & 0xc0) != 0x80)
            return 0;
        code_point = code_point << 6 | (bytes[i] & 0x3fU);
    }
    bool is_surrogate = code_point >= 0xd800 && code_point <= 0xdfff;
    return code_point < min_code_points[length] || code_point > 0x10ffff || is_surrogate ? 0
                                                                                         : length;
}

bool str_parse_boolean(const char *text, bool *value)
{
    *value = is_word_in(str_to_lower(text), "1 true yes on");
    return *value || is_word_in(str_to_lower(text), "0 false no off");
}

static bool starts_with_eight_ascii(const char *bytes, size_t available)
{
    uint64_t word;
    if (available < sizeof word)
        return false;
    memcpy(&word, bytes, sizeof word);
    return !(word & 0x8080808080808080U);
}

size_t utf8_get_valid_length(const char *bytes, size_t length)
{
    size_t valid = 0, step = 1;
    while (valid < length && step) {
        step = starts_with_eight_ascii(bytes + valid, length - valid)
                   ? 8
                   : get_utf8_sequence_length((const unsigned char *)bytes + valid, length - valid);
        valid += step;
    }
    return valid;
}

const char *shell_quote(const char *text)
{
    bool is_safe = *text;
    for (const char *c = text; *c && is_safe; c++)
        is_safe = isalnum((unsigned char)*c) || strchr("_-+./:,@%=", *c);
    return is_safe ? text : str_format("'%s'", str_replace(text, "'", "'\\''"));
}

constexpr size_t MAX_COMPARED_LENGTH = 128;

static size_t min_size(size_t a, size_t b)
{
    return a < b ? a : b;
}

// Counts insertions, deletions, substitutions and transpositions, and ignores letter case.
static size_t compute_edit_distance(const char *a, const char *b)
{
    size_t rows[3][MAX_COMPARED_LENGTH + 1] = {};
    size_t a_length = strnlen(a, MAX_COMPARED_LENGTH);
    size_t b_length = strnlen(b, MAX_COMPARED_LENGTH);
    for (size_t j = 0; j <= b_length; j++)
        rows[0][j] = j;
    for (size_t i = 1; i <= a_length; i++) {
        size_t *row = rows[i % 3], *previous_row = rows[(i - 1) % 3];
        row[0] = i;
        for (size_t j = 1; j <= b_length; j++) {
            bool differ = tolower((unsigned char)a[i - 1]) != tolower((unsigned char)b[j - 1]);
            row[j] =
                min_size(min_size(previous_row[j], row[j - 1]) + 1, previous_row[j - 1] + differ);
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                row[j] = min_size(row[j], rows[(i - 2) % 3][j - 2] + 1);
        }
    }
    return rows[a_length % 3][b_length];
}

const char *find_similar_name(const char *name, string_list candidates)
{
    const char *best_match = nullptr;
    size_t min_distance = strlen(name) / 3 + 2;
    EACH (candidate, candidates) {
        size_t distance = compute_edit_distance(name, *candidate);
        if (distance < min_distance) {
            min_distance = distance;
            best_match = *candidate;
        }
    }
    return best_match;
}

string_list string_list_from_array(const char *const *items)
{
    string_list list = {};
    for (; *items; items++)
        PUSH(list, *items);
    return list;
}

string_list str_split(const char *text, const char *separators)
{
    string_list parts = {};
    while (text && *(text += strspn(text, separators))) {
        size_t length = strcspn(text, separators);
        PUSH(parts, str_ndup(text, length));
        text += length;
    }
    return parts;
}

string_list str_split_lines(const char *text)
{
    string_list lines = {};
    while (*text) {
        size_t length = strcspn(text, "\n");
        PUSH(lines, str_ndup(text, length));
        text += length + (text[length] == '\n');
    }
    return lines;
}

const char *string_list_join(string_list list, const char *separator)
{
    struct buffer joined = {};
    EACH (item, list) {
        buffer_add(&joined, item == list.items ? "" : separator);
        buffer_add(&joined, *item);
    }
    return buffer_get_string(&joined);
}

bool string_list_contains(string_list list, const char *text)
{
    EACH (item, list)
        if (str_equal(*item, text))
            return true;
    return false;
}

void string_list_add_unique(string_list *list, const char *text)
{
    if (!string_list_contains(*list, text))
        PUSH(*list, text);
}

void string_list_add_unique_copy(struct arena *arena, string_list *list, const char *text)
{
    if (string_list_contains(*list, text))
        return;
    struct arena *previous_arena = arena_select(arena);
    PUSH(*list, str_dup(text));
    arena_restore(previous_arena);
}

void string_list_add_all(string_list *list, string_list items_to_add)
{
    EACH (item, items_to_add)
        PUSH(*list, *item);
}

static int compare_strings(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

void string_list_sort(string_list *list)
{
    if (list->count)
        qsort(list->items, list->count, sizeof *list->items, compare_strings);
}
