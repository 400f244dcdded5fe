// Strings, lists of strings and growable buffers. Every result is in the selected arena, or is
// one of the arguments. Each `format_string` is that of printf.
#pragma once

#include "base/arena.h"

#include <stdarg.h>
#include <string.h>

#define PRINTF_LIKE(position) __attribute__((format(printf, (position), (position) + 1)))

typedef LIST(const char *) string_list;
// Makes a string_list of the arguments, up to the first nullptr.
#define STRING_LIST(...) string_list_from_array((const char *const[]){__VA_ARGS__, nullptr})

// A zero-initialized buffer is empty. A NUL always follows its bytes.
struct buffer {
    char *bytes;
    size_t length, capacity;
};

// Reallocates `buffer` so that `extra_length` more bytes fit.
void buffer_grow(struct buffer *buffer, size_t extra_length);

// Appends `length` `bytes` to `buffer`.
static inline void buffer_add_bytes(struct buffer *buffer, const char *bytes, size_t length)
{
    if (!buffer->bytes || buffer->length + length >= buffer->capacity)
        buffer_grow(buffer, length);
    char *end = buffer->bytes + buffer->length;
    buffer->length += length;
    memcpy(end, bytes, length);
    end[length] = '\0';
}

// Appends `text` to `buffer`.
static inline void buffer_add(struct buffer *buffer, const char *text)
{
    buffer_add_bytes(buffer, text, strlen(text));
}

// Appends formatted text to `buffer`.
void buffer_format(struct buffer *buffer, const char *format_string, ...) PRINTF_LIKE(2);
// Returns the content of `buffer`, which is "" if it is empty.
const char *buffer_get_string(const struct buffer *buffer);

// Returns the text that `format_string` and the arguments produce.
char *str_format(const char *format_string, ...) PRINTF_LIKE(1);
// Returns the text that `format_string` and `arguments` produce.
char *str_vformat(const char *format_string, va_list arguments)
    __attribute__((format(printf, 1, 0)));
// Returns the concatenation of `left`, `separator` and `right`. It is several times faster than
// str_format(), which matters in code that runs for each source, extension or path.
char *str_join_pair(const char *left, const char *separator, const char *right);
// Returns a NUL-terminated copy of exactly `length` bytes from `start`.
[[gnu::returns_nonnull]] char *str_ndup(const char *start, size_t length);
// Returns `text` without `suffix`, or unchanged if it does not end with `suffix`.
const char *str_remove_suffix(const char *text, const char *suffix);
// Returns a copy of `text`.
char *str_dup(const char *text);
// Returns a copy of `text` in lower case.
char *str_to_lower(const char *text);
// Returns a copy of `text` in upper case.
char *str_to_upper(const char *text);
// Returns a copy of `text` without leading and trailing whitespace.
char *str_trim(const char *text);
// Returns a copy of `text` with `replacement` for each occurrence of `old`, which must not be
// empty.
const char *str_replace(const char *text, const char *old, const char *replacement);

// Returns true if `a` and `b` are equal and not nullptr. It is inline because most calls compare
// with a literal and differ in the first byte.
#ifdef __clang_analyzer__ // it would conclude from the definition that each argument may be nullptr
bool str_equal(const char *a, const char *b);
#else
static inline bool str_equal(const char *a, const char *b)
{
    return a && b && *a == *b && (a == b || strcmp(a, b) == 0);
}
#endif

// Returns true if `text` starts with `prefix`.
static inline bool str_starts_with(const char *text, const char *prefix)
{
    return !*prefix || (*text == *prefix && strncmp(text, prefix, strlen(prefix)) == 0);
}

// Returns true if `text` ends with `suffix`.
static inline bool str_ends_with(const char *text, const char *suffix)
{
    size_t length = strlen(text), suffix_length = strlen(suffix);
    return length >= suffix_length && str_equal(text + length - suffix_length, suffix);
}

// Returns true if `text` is neither nullptr nor "".
bool str_is_nonempty(const char *text);
// Returns true if `word` is one of the space-separated `words`.
bool is_word_in(const char *word, const char *words);
// Sets `number` from the decimal `text`. Returns false unless all of `text` is a number in range.
bool str_parse_integer(const char *text, long long *number);
// Sets `value` from `text`, which is 1, true, yes or on, or 0, false, no or off, in any letter
// case. Returns false for any other text.
bool str_parse_boolean(const char *text, bool *value);
// Returns the length of the longest valid UTF-8 prefix of the `length` `bytes`.
size_t utf8_get_valid_length(const char *bytes, size_t length);
// Returns `text` as one word for a POSIX shell, in quotes only if it needs them.
const char *shell_quote(const char *text);
// Returns the one of `candidates` that `name` most likely misspells, or nullptr if none is similar.
const char *find_similar_name(const char *name, string_list candidates);

// Returns the `items` up to the first nullptr as a list.
string_list string_list_from_array(const char *const *items);
// Returns the nonempty parts of `text` between any of the characters in `separators`. `text` may be
// nullptr.
string_list str_split(const char *text, const char *separators);
// Returns the lines of `text`, including the empty ones, without their line breaks.
string_list str_split_lines(const char *text);
// Returns the items of `list` with `separator` between them.
const char *string_list_join(string_list list, const char *separator);
// Returns true if `list` has an item that is equal to `text`.
bool string_list_contains(string_list list, const char *text);
// Appends `text` to `list` unless the list contains it.
void string_list_add_unique(string_list *list, const char *text);
// Like string_list_add_unique(), but appends a copy of `text`. The copy and any growth of `list`
// are in `arena`.
void string_list_add_unique_copy(struct arena *arena, string_list *list, const char *text);
// Appends `items_to_add` to `list`.
void string_list_add_all(string_list *list, string_list items_to_add);
// Sorts `list` in byte order.
void string_list_sort(string_list *list);
