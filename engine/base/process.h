// Runs a program and collects its output. All of the engine's subprocesses but its own forks start
// here.
#pragma once

#include "base/message.h"
#include "base/spawn.h"

struct process {
    string_list arguments; // the first is the program's path
    kv_list environment;
    const char *directory;                 // nullptr for the current directory
    const struct buffer *input;            // nullptr for an empty standard input
    descriptor_list inherited_descriptors; // all other descriptors above 2 are closed
    bool stops_gracefully;                 // an interrupt sends it SIGTERM instead of SIGKILL

    // Both output streams go to the descriptor `log` if that is positive, and to `output` if that
    // is set. If `diagnostics` is set, standard error goes there instead.
    int log;
    struct buffer *output, *diagnostics;
    // If set, these are its three standard streams, and `input` and the outputs above are unused.
    // It then leads a new session, whose controlling terminal is the first stream if that is a
    // terminal.
    const int *streams;

    // If set, `on_message` is called with `context` for each message on `channel` while it runs.
    void (*on_message)(const struct message *message, void *context);
    void *context;
    int channel;

    // process_run() sets these.
    int wait_status;
    int log_errno; // nonzero if a write to `log` failed
};

// Runs `process` until it exits. Fails if the program cannot start or this process is interrupted.
// A nonzero exit status is not a failure: the caller checks `wait_status`.
[[nodiscard]] bool process_run(struct process *process, struct error *error);
// Returns a phrase for `wait_status` such as "exited with status 2", or nullptr for a success.
const char *format_wait_status(int wait_status);
// Returns the environment of this process.
kv_list process_get_environment(void);
