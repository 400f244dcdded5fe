// Access to the user's terminal: its size, text styles and keyboard input.
#pragma once

#include <stdio.h>

// Returns true if `stream` is a terminal that supports escape sequences, and this process is in its
// foreground process group.
bool terminal_is_interactive(FILE *stream);

struct terminal_size {
    int rows, columns;
};

// Returns the size of the terminal `stream`, or 24 by 80 if that is unknown.
struct terminal_size terminal_get_size(FILE *stream);

enum text_style { STYLE_PLAIN, STYLE_BOLD, STYLE_FAINT, STYLE_SUCCESS, STYLE_WARNING, STYLE_ERROR };

// Returns `text` with the escape sequences for `style`. Returns `text` unchanged if `stream` does
// not support them or NO_COLOR is set.
const char *terminal_apply_style(FILE *stream, enum text_style style, const char *text);

// Disables line buffering and echo on standard input. If `is_raw`, also disables signals, so that
// Ctrl-C is an ordinary key. Returns false if standard input is not this process's foreground
// terminal.
[[nodiscard]] bool terminal_capture_input(bool is_raw);

// Restores the modes that terminal_capture_input() has changed, if any.
void terminal_restore_input(void);

// Returns the next key without blocking. Returns 0 if none is waiting or input is not captured.
char terminal_read_key(void);

// Returns true if standard input can be read without blocking.
bool terminal_has_input(void);
