#include "source/download_attempts.h"

#include "base/channel.h"
#include "base/clock.h"
#include "base/helper.h"
#include "base/interrupt.h"
#include "base/process.h"
#include "source/url_util.h"

#include <unistd.h>

// Retries of the recipe's URLs that are due within this time precede the fallback mirrors.
constexpr int FALLBACK_DELAY_SECONDS = 2;
constexpr int MIN_REPORTED_DELAY_SECONDS = 2;
constexpr useconds_t POLL_MICROSECONDS = 20000;

struct attempt_state {
    const struct download_candidate *candidate;
    int attempt_count;
    double due_time; // of the next attempt, by the monotonic clock
    bool is_exhausted;
    struct error last_error;
};
typedef LIST(struct attempt_state) attempt_state_list;

// Returns the candidate whose next attempt is due first, or nullptr if all are exhausted.
static struct attempt_state *find_next_due(attempt_state_list states)
{
    struct attempt_state *next = nullptr;
    EACH (state, states)
        if (!state->is_exhausted && (!next || state->due_time < next->due_time))
            next = state;
    return next;
}

[[nodiscard]] static bool wait_for_retry(const struct attempt_state *state, int channel,
                                         struct error *error)
{
    double delay_seconds = state->due_time - get_monotonic_seconds();
    if (channel && delay_seconds >= MIN_REPORTED_DELAY_SECONDS)
        channel_send_notice(channel, "%s: %s; retrying in %.0f s",
                            url_strip_credentials(state->candidate->url), state->last_error.message,
                            delay_seconds);
    while (get_monotonic_seconds() < state->due_time) {
        if (is_interrupted())
            return fail_interrupted(error);
        usleep(POLL_MICROSECONDS);
    }
    return true;
}

// Sets `error` to a line for each candidate. A checksum error keeps its status and its hint.
[[nodiscard]] static bool fail_all_candidates(attempt_state_list states, struct error *error)
{
    struct buffer reasons = {};
    *error = (struct error){.status = STATUS_DOWNLOAD};
    EACH (state, states) {
        buffer_format(&reasons, "\n  %s: %s", url_strip_credentials(state->candidate->url),
                      state->last_error.message);
        if (state->attempt_count > 1)
            buffer_format(&reasons, " (%d attempts)", state->attempt_count);
        if (state->last_error.status == STATUS_CHECKSUM)
            *error = state->last_error;
    }
    error->message = buffer_get_string(&reasons);
    return false;
}

bool download_try_candidates(download_candidates candidates, int max_attempts, int channel,
                             download_attempt_function *attempt, const void *context,
                             struct error *error)
{
    attempt_state_list states = {};
    double start_time = get_monotonic_seconds();
    EACH (candidate, candidates) {
        double due_time = start_time + (candidate->is_fallback ? FALLBACK_DELAY_SECONDS : 0);
        PUSH(states, ((struct attempt_state){.candidate = candidate, .due_time = due_time}));
    }
    for (struct attempt_state *state; (state = find_next_due(states));) {
        if (state->attempt_count && !wait_for_retry(state, channel, error))
            return false;
        struct retry_advice advice = {.kind = FAILURE_PERMANENT};
        if (attempt(state->candidate, context, &advice, error))
            return true;
        if (error->status == STATUS_INTERRUPTED)
            return false;
        state->last_error = *error;
        state->attempt_count++;
        double delay_seconds = retry_get_delay(advice, state->attempt_count, max_attempts);
        state->is_exhausted = delay_seconds < 0;
        state->due_time = get_monotonic_seconds() + delay_seconds;
    }
    return fail_all_candidates(states, error);
}

bool download_request_transfer(const struct message *request, struct reply_payload *reply,
                               struct retry_advice *advice, struct error *error)
{
    *reply = (struct reply_payload){};
    if (helper_call(request, reply, error))
        return true;
    advice->kind = (enum failure_kind)reply->failure_kind;
    advice->retry_after_seconds = reply->retry_after_seconds;
    return false;
}
