// Relays input and output between the user's terminal and a new pseudoterminal.
#pragma once

#include "base/error.h"

#include <pthread.h>
#include <stdatomic.h>

// The relay's thread refers to this struct, so it must not be moved while it is open.
struct pty_relay {
    int slave_fd;  // for the standard streams of the program that uses the pseudoterminal
    int master_fd; // for the relay's thread
    bool is_running;
    atomic_bool is_closing;
    pthread_t thread;
};

// Initializes `relay` with a pseudoterminal that has the modes and the size of standard input.
// Fails if none can be opened, or if standard input is not a terminal.
[[nodiscard]] bool pty_relay_open(struct pty_relay *relay, struct error *error);

// Puts the user's terminal into raw mode and starts the thread of `relay`, unless it is running.
void pty_relay_start(struct pty_relay *relay);

// Prints the remaining output of `relay`, stops its thread, restores the user's terminal and closes
// the pseudoterminal.
void pty_relay_close(struct pty_relay *relay);
