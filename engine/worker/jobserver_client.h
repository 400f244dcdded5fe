// The worker's side of the scheduler's jobserver, which shares job tokens among concurrent builds.
#pragma once

#include "base/process.h"
#include "worker/worker.h"

// Adds the jobserver to the MAKEFLAGS of `command`, and has the scheduler supply tokens until
// jobserver_client_detach(). Returns false and changes nothing if `worker` has reserved tokens, is
// limited to one job, or has no GNU make in its PATH.
[[nodiscard]] bool jobserver_client_attach(struct worker *worker, struct process *command);

// Closes the jobserver descriptors of the finished `command`, and gives the tokens of `worker` back
// to the scheduler.
void jobserver_client_detach(const struct worker *worker, const struct process *command);

// Reserves tokens for a tool that takes a fixed job count, and returns that count. `worker` holds
// the tokens until jobserver_client_release(). A dry run reserves nothing and returns the limit.
int jobserver_client_reserve(struct worker *worker);

// Gives any tokens that `worker` has reserved back to the scheduler.
void jobserver_client_release(struct worker *worker);
