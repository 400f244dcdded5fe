// The pool of job tokens that all builds of a run share. Each running build holds one token. A
// build that runs make borrows more through a FIFO that no other build uses, so the jobserver
// always knows where its tokens are, and none is lost when a step is killed while it holds some.
#pragma once

#include "base/arena.h"

// The interval at which tokens are rebalanced while builds compete for them.
constexpr int JOBSERVER_TICK_MILLISECONDS = 10;

enum lease_state {
    LEASE_SERIAL,   // the build uses only its own token
    LEASE_SHARING,  // the build takes further tokens from its FIFO, and returns them there
    LEASE_WAITING,  // the build has requested a fixed number of tokens
    LEASE_RESERVED, // that request has been granted
};

// The tokens that one build holds.
struct token_lease {
    enum lease_state state;
    int token_count; // includes the build's own token
    int max_tokens;
    int fifo, channel; // descriptors that the scheduler sets; -1 until then
    bool needs_tokens; // it is sharing, is below `max_tokens`, and its FIFO is empty
};

struct jobserver {
    int total_tokens, free_tokens;
    LIST(struct token_lease *) leases;
};

// Returns a new lease with one token of `jobserver`, or nullptr if no token is free.
struct token_lease *jobserver_acquire_lease(struct jobserver *jobserver);
// Returns all tokens of `lease` to `jobserver`, closes its FIFO, and ends the lease.
void jobserver_release_lease(struct jobserver *jobserver, struct token_lease *lease);

// Lets `lease` grow to `max_tokens` through its FIFO, and sends MESSAGE_JOBS_GRANTED at once.
void jobserver_share_tokens(struct token_lease *lease, int max_tokens);
// Requests up to `max_tokens` for `lease`, for a tool that cannot use the FIFO.
// jobserver_distribute_tokens() sends MESSAGE_JOBS_GRANTED once the lease has its fair share.
void jobserver_reserve_tokens(struct token_lease *lease, int max_tokens);
// Returns to `jobserver` all tokens of `lease` except the build's own.
void jobserver_return_tokens(struct jobserver *jobserver, struct token_lease *lease);

// Takes the unused tokens in the FIFOs back into `jobserver`, if a running build needs tokens or
// `has_ready_build` says that another build could start.
void jobserver_reclaim_idle_tokens(struct jobserver *jobserver, bool has_ready_build);
// Gives the free tokens of `jobserver` to the builds that need them. Returns true if tokens are
// contended, also by a build that could start (`has_ready_build`); the caller must then rebalance
// within JOBSERVER_TICK_MILLISECONDS.
bool jobserver_distribute_tokens(struct jobserver *jobserver, bool has_ready_build);
