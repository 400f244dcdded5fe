#include "recipe/python/writer.h"

#include <ctype.h>

void writer_add_text(struct writer *writer, const char *text)
{
    bool opens_long_string =
        *text == '[' && writer->text.length && writer->text.bytes[writer->text.length - 1] == '[';
    if (writer->has_pending_space || opens_long_string)
        buffer_add_bytes(&writer->text, " ", 1);
    writer->has_pending_space = false;
    buffer_add(&writer->text, text);
}

void writer_add_word(struct writer *writer, const char *text)
{
    writer_add_text(writer, text);
    writer->has_pending_space = true;
}

// Ends the current output line, after converting the comment of its source line to Lua.
static void end_line(struct writer *writer)
{
    if (!writer->is_line_open)
        return;
    const char **comment = &writer->source_lines.items[writer->line - 1].comment;
    if (*comment) {
        char *text = str_dup(*comment);
        memset(text, '-', strspn(text, "#"));
        bool follows_code = writer->text.length &&
                            !isspace((unsigned char)writer->text.bytes[writer->text.length - 1]);
        buffer_add(&writer->text, follows_code ? " -" : "-");
        // "--[" could open a long comment, so a space is inserted.
        buffer_add(&writer->text,
                   str_starts_with(text, "-[") ? str_format("- %s", text + 1) : text);
    }
    *comment = nullptr;
    buffer_add(&writer->text, "\n");
    writer->is_line_open = writer->has_pending_space = false;
}

void writer_start_line(struct writer *writer, int source_line)
{
    end_line(writer);
    const char *start = writer->source_lines.items[source_line - 1].start;
    size_t indent = strspn(start, " \t");
    buffer_add_bytes(&writer->text, start, start[indent] == '\n' ? 0 : indent);
    PUSH(writer->line_map, source_line);
    writer->is_line_open = true;
}

void writer_advance_to_line(struct writer *writer, int line)
{
    while (writer->line < line) {
        end_line(writer);
        const struct source_line *next = &writer->source_lines.items[writer->line++];
        if (writer->line == line || next->comment ||
            next->start[strspn(next->start, " \t")] == '\n')
            writer_start_line(writer, writer->line);
    }
}

void writer_flush(struct writer *writer)
{
    int last_line = (int)writer->source_lines.count;
    while (last_line > writer->line && !writer->source_lines.items[last_line - 1].comment)
        last_line--;
    writer_advance_to_line(writer, last_line);
    end_line(writer);
}

void writer_add_long_string(struct writer *writer, const char *text)
{
    // A level above the longest run of = after a ] cannot be closed, and is found in one pass.
    size_t level = strstr(text, "]]") || str_ends_with(text, "]");
    for (const char *bracket = text; (bracket = strstr(bracket, "]=")); bracket++) {
        size_t run_length = strspn(bracket + 1, "=");
        if (run_length >= level)
            level = run_length + 1;
    }
    const char *equals = memset(arena_allocate(level + 1), '=', level);
    // Lua drops a line break that directly follows the opening bracket.
    const char *literal =
        str_format("[%s[%s%s]%s]", equals, *text == '\n' ? "\n" : "", text, equals);
    writer_add_text(writer, literal);
    int line = writer->line - (*text == '\n');
    for (const char *newline = literal; (newline = strchr(newline, '\n')); newline++) {
        if (line < (int)writer->source_lines.count)
            line++;
        PUSH(writer->line_map, line);
    }
}

static void add_escaped(struct buffer *output, const char *text, char quote)
{
    for (const char *cursor = text; *cursor; cursor++) {
        if (*cursor == '\n' || *cursor == '\t')
            buffer_add(output, *cursor == '\n' ? "\\n" : "\\t");
        else if (iscntrl((unsigned char)*cursor))
            buffer_add(output, str_format("\\%03d", *cursor));
        else if (*cursor == quote || *cursor == '\\')
            buffer_add(output, (char[]){'\\', *cursor, '\0'});
        else
            buffer_add_bytes(output, cursor, 1);
    }
}

void writer_add_string(struct writer *writer, const char *text, bool spans_lines)
{
    // Skip the characters that never need an escape. Most strings contain no others.
    const char *rest = text;
    while ((*rest > '\'' && *rest != '\\' && *rest != '\x7f') || *rest == ' ' || *rest == '%')
        rest++;
    char quote = *rest && strchr(text, '\'') && !strchr(text, '"') ? '"' : '\'';
    bool needs_escapes = false, fits_long_string = true;
    for (; *rest; rest++) {
        bool is_control = (unsigned char)*rest < ' ' || *rest == '\x7f';
        needs_escapes |= is_control || *rest == quote || *rest == '\\';
        fits_long_string &= !is_control || (spans_lines && (*rest == '\n' || *rest == '\t'));
    }
    if (needs_escapes && fits_long_string) {
        writer_add_long_string(writer, text);
        return;
    }
    writer_add_text(writer, quote == '"' ? "\"" : "'");
    if (needs_escapes)
        add_escaped(&writer->text, text, quote);
    else
        buffer_add(&writer->text, text);
    buffer_add_bytes(&writer->text, &quote, 1);
}
