#include "module/references/scan.h"

#include "base/path.h"

constexpr size_t MAX_PATTERN_COUNT = 256;
constexpr size_t MAX_PATTERN_LENGTH = 1024;

void patterns_add_all(string_list *value, string_list added)
{
    EACH (pattern, added)
        string_list_add_unique(value, value->count < MAX_PATTERN_COUNT ? *pattern : UNKNOWN_TEXT);
}

string_list patterns_concatenate(string_list left, string_list right)
{
    if (!left.count || !right.count || left.count * right.count > MAX_PATTERN_COUNT)
        return UNKNOWN_VALUE;
    string_list product = {};
    EACH (start, left)
        EACH (end, right) {
            bool fits = strlen(*start) + strlen(*end) <= MAX_PATTERN_LENGTH;
            string_list_add_unique(&product,
                                   fits ? str_format("%s%s", *start, *end) : UNKNOWN_TEXT);
        }
    return product;
}

string_list patterns_join(pattern_set_list values, const char *separator)
{
    string_list joined = STRING_LIST("");
    EACH (value, values) {
        if (value != values.items)
            joined = patterns_concatenate(joined, STRING_LIST(separator));
        joined = patterns_concatenate(joined, *value);
    }
    return joined;
}

string_list patterns_format(pattern_set_list arguments)
{
    if (!arguments.count || arguments.items[0].count != 1)
        return UNKNOWN_VALUE;
    string_list result = STRING_LIST("");
    size_t next_argument = 1;
    for (const char *cursor = arguments.items[0].items[0]; *cursor;) {
        size_t length = strcspn(cursor, "%");
        string_list segment = STRING_LIST(str_ndup(cursor, length));
        if (!length) { // a conversion specification
            length = 1 + strspn(cursor + 1, "0123456789.-+ #");
            bool is_simple_conversion = length == 1 && (cursor[1] == 's' || cursor[1] == 'd');
            segment = is_simple_conversion && next_argument < arguments.count
                          ? arguments.items[next_argument]
                          : UNKNOWN_VALUE;
            next_argument += cursor[length] != '%';
            length += cursor[length] != '\0';
        }
        result = patterns_concatenate(result, segment);
        cursor += length;
    }
    return result;
}

string_list patterns_merge(pattern_set_list values)
{
    string_list merged = {};
    EACH (value, values)
        patterns_add_all(&merged, *value);
    return merged;
}

string_list patterns_split_words(string_list value)
{
    string_list words = {};
    EACH (pattern, value)
        string_list_add_all(&words, str_split(*pattern, " \t\r\n,:;{}\"'\\"));
    return words;
}

void scan_add_modules(struct reference_scan *scan, string_list value)
{
    string_list_add_all(&scan->patterns, patterns_split_words(value));
}

void scan_add_candidates(struct reference_scan *scan, string_list value)
{
    string_list words = patterns_split_words(value);
    EACH (word, words)
        if (!str_starts_with(*word, UNKNOWN_TEXT))
            map_put(&scan->candidates, *word, *word);
}

void scan_add_shell_command(struct reference_scan *scan, string_list value)
{
    EACH (text, value) {
        string_list commands = str_split(*text, ";&|\n");
        EACH (command, commands) {
            string_list words = str_split(*command, " \t\"'");
            bool is_load = false;
            EACH (word, words) {
                if (is_load)
                    PUSH(scan->patterns, *word);
                bool follows_module = word != words.items && str_equal(word[-1], "module");
                is_load |= str_equal(*word, "ml") ||
                           (follows_module && is_word_in(*word, "load add try-load swap switch"));
            }
        }
    }
}

void scan_add_alias_target(struct reference_scan *scan, bool is_module_alias,
                           pattern_set_list arguments)
{
    if (arguments.count < 2)
        return;
    string_list names =
        patterns_merge((pattern_set_list){arguments.items + 1, arguments.count - 1, 0});
    // A default version is not a reference, because Lmod selects another if it is removed.
    if (!is_module_alias && names.count == 1 && str_equal(names.items[0], "default"))
        return;
    string_list targets = arguments.items[is_module_alias ? 1 : 0];
    EACH (target, targets)
        PUSH(scan->patterns,
             **target == '/' ? str_format("%s%s", path_dirname(scan->module), *target) : *target);
}

bool scan_needs_candidates(const struct reference_scan *scan)
{
    EACH (pattern, scan->patterns)
        if (str_starts_with(*pattern, UNKNOWN_TEXT))
            return true;
    return false;
}
