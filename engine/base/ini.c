#include "base/ini.h"

#include "base/file.h"

#include <ctype.h>

constexpr size_t MAX_FILE_BYTES = (size_t)1024 * 1024;

static size_t count_leading_blanks(const char *line)
{
    return strspn(line, " \t");
}

// A value continues in lines that are indented further than `first_line`. Keys may be indented too,
// so a line that could be a setting continues only a value that ends with a separator.
static bool is_continuation_line(const char *first_line, const char *value_so_far, const char *line)
{
    const char *text = str_trim(line);
    if (count_leading_blanks(line) <= count_leading_blanks(first_line) || !*text ||
        strchr("#;[", *text) || !str_is_nonempty(value_so_far) || strchr("#;[", *value_so_far))
        return false;
    return strchr(",:", value_so_far[strlen(value_so_far) - 1]) || *text == '/' ||
           !strpbrk(text, "=:");
}

// Returns the text after the `=` or `:` of a setting, or nullptr if `line` has neither.
static const char *find_value(const char *line)
{
    const char *separator = strpbrk(line, "=:");
    return separator ? separator + 1 + count_leading_blanks(separator + 1) : nullptr;
}

// Returns nullptr unless `value` starts with a quoted string.
static const char *find_closing_quote(const char *value)
{
    return *value == '"' || *value == '\'' ? strchr(value + 1, *value) : nullptr;
}

// A comment starts with `#` or `;` at the start of the line or after a blank, outside a quoted
// value.
static const char *strip_comment(const char *line)
{
    const char *value = find_value(line);
    for (const char *c = line; *c; c++) {
        const char *closing_quote = c == value ? find_closing_quote(c) : nullptr;
        if (closing_quote)
            c = closing_quote;
        else if (strchr("#;", *c) && (c == line || isblank((unsigned char)c[-1])))
            return str_trim(str_ndup(line, (size_t)(c - line)));
    }
    return line;
}

// Returns the line at `index` of `lines` with its continuation lines and without comments. The
// continuation lines become empty, which preserves the line numbers.
static const char *join_logical_line(string_list lines, size_t index)
{
    const char *first_line = lines.items[index];
    struct buffer joined = {};
    buffer_add(&joined, strip_comment(str_trim(first_line)));
    while (++index < lines.count &&
           is_continuation_line(first_line, joined.bytes, lines.items[index])) {
        buffer_add(&joined, strip_comment(str_trim(lines.items[index])));
        lines.items[index] = "";
    }
    return buffer_get_string(&joined);
}

static const char *remove_quotes(const char *text)
{
    const char *quote = find_closing_quote(text);
    return quote ? str_ndup(text + 1, (size_t)(quote - text - 1)) : text;
}

bool ini_read_entries(const char *path, ini_entry_list *entries, struct error *error)
{
    const char *text;
    *entries = (ini_entry_list){};
    if (!file_read_text(path, MAX_FILE_BYTES, &text, error)) {
        error->status = STATUS_OPTION;
        return false;
    }
    string_list lines = str_split_lines(str_replace(text, "\xc2\xa0", " ")); // no-break spaces
    const char *section = "";
    for (size_t index = 0; index < lines.count; index++) {
        const char *line = join_logical_line(lines, index), *value = find_value(line);
        int line_number = (int)index + 1;
        if (*line == '[' && strchr(line, ']')) {
            section = str_trim(str_ndup(line + 1, strcspn(line + 1, "]")));
        } else if (*line != '[' && value) {
            const char *name = str_trim(str_ndup(line, strcspn(line, "=:")));
            PUSH(*entries, ((struct ini_entry){section, name, remove_quotes(value), line_number}));
        } else if (*line) {
            error_set(error, STATUS_OPTION,
                      "a line must be `option = value`, `[section]` or a comment");
            error->file = path;
            error->line = line_number;
            return false;
        }
    }
    return true;
}
