// An output buffer for Lua that preserves the line breaks, indentation and comments of the Python
// source.
#pragma once

#include "recipe/python/python.h"
#include "recipe/python/syntax.h"

struct writer {
    struct buffer text;
    line_map line_map; // the source line number of each output line
    source_line_list source_lines;
    int line;               // the source line that the output has reached
    bool is_line_open;      // an output line has been started
    bool has_pending_space; // a space precedes the next text, unless a line break comes first
};

// Appends `text` to the current line of `writer`.
void writer_add_text(struct writer *writer, const char *text);

// Appends `text`, followed by a space unless the line ends there.
void writer_add_word(struct writer *writer, const char *text);

// Appends a Lua string literal for `text`. The literal contains unescaped line breaks only if
// `spans_lines` is set.
void writer_add_string(struct writer *writer, const char *text, bool spans_lines);

// Appends `text` in Lua's long brackets, with a level that `text` cannot close.
void writer_add_long_string(struct writer *writer, const char *text);

// Starts a new output line if the source line `line` is after the current one. Comments and blank
// lines in between are copied.
void writer_advance_to_line(struct writer *writer, int line);

// Starts a new output line that maps to `source_line` and has its indentation.
void writer_start_line(struct writer *writer, int source_line);

// Copies the remaining comments of the source, and ends the last line of `writer`.
void writer_flush(struct writer *writer);
