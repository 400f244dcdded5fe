// Tries the candidate URLs of a file, with retries, until one download succeeds.
#pragma once

#include "base/message.h"
#include "source/mirrors.h"
#include "source/retry.h"

// Makes one attempt to download `candidate`. On failure, it may change `advice`, which is preset to
// FAILURE_PERMANENT.
typedef bool download_attempt_function(const struct download_candidate *candidate,
                                       const void *context, struct retry_advice *advice,
                                       struct error *error);

// Calls `attempt` with `context` on `candidates`, up to `max_attempts` times on each, until a call
// succeeds. While one candidate waits for a retry, the others are tried. Long waits are reported on
// `channel`, unless it is 0. If all candidates fail, the error message has a line for each.
[[nodiscard]] bool download_try_candidates(download_candidates candidates, int max_attempts,
                                           int channel, download_attempt_function *attempt,
                                           const void *context, struct error *error);
// Sends the transfer `request` to eb-lite-fetch and stores its `reply`. If the transfer fails,
// `advice` says whether to retry it.
[[nodiscard]] bool download_request_transfer(const struct message *request,
                                             struct reply_payload *reply,
                                             struct retry_advice *advice, struct error *error);
