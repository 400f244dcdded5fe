// Calls to the helper programs in libexec, which keep slow-loading libraries out of eb-lite itself.
// A helper reads one request from its standard input and writes one reply to its standard output.
#pragma once

#include "base/message.h"

// Runs the helper program that serves the type of `request`, and stores its answer in `reply`,
// which may be nullptr. Fails if the helper cannot run or reports an error; in the second case
// `reply` is set too. The helper inherits the channel of a transfer.
[[nodiscard]] bool helper_call(const struct message *request, struct reply_payload *reply,
                               struct error *error);

// Serves `request` and fills `reply`. Returns false and sets `error` on failure.
typedef bool helper_handler(const struct message *request, struct reply_payload *reply,
                            struct error *error);
// The main function of the helper program `name`: passes the request to `handle_request` if it has
// one of that program's types, and writes the reply. Returns the exit status.
int helper_serve(const char *name, helper_handler *handle_request);
