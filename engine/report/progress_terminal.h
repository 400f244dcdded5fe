// Draws the progress view at the bottom of a terminal, and prints a build's log while the user
// follows it with the key "l".
#pragma once

#include "install/install.h"

#include <stdio.h>

// Returns a display on the interactive `stream` for running `plan` with `settings`. It handles
// SIGTSTP until it is closed. Only one display may be open at a time.
struct progress_terminal *progress_terminal_open(FILE *stream, const struct plan *plan,
                                                 const struct build_settings *settings);

// Updates the state of `terminal` from `event`. On EVENT_TICK, also reads keys and redraws.
void progress_terminal_handle_event(struct progress_terminal *terminal, const struct event *event);

// Erases the display of `terminal`, which must be done before printing anything else. The next tick
// draws it again.
void progress_terminal_erase(struct progress_terminal *terminal);

// Erases the display of `terminal`, and restores the input mode and the SIGTSTP handler.
void progress_terminal_close(struct progress_terminal *terminal);
