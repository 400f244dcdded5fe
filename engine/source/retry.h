// The retry policy for failed downloads.
#pragma once

enum failure_kind {
    FAILURE_PERMANENT,    // such as HTTP 404
    FAILURE_UNREACHABLE,  // no connection, or a redirect to a mirror that does not work
    FAILURE_TRANSIENT,    // such as HTTP 503, a timeout or a broken connection
    FAILURE_TOO_SLOW,     // data arrived, but below the minimum rate
    FAILURE_RATE_LIMITED, // HTTP 429
};

struct retry_advice {
    enum failure_kind kind;
    long long retry_after_seconds; // from the Retry-After header; 0 if there was none
};

constexpr int MAX_RETRY_DELAY_SECONDS = 600;

// Returns the seconds to wait after `attempt_count` failed attempts, of which the last produced
// `advice`. Returns a negative number if the URL must not be tried again, as after `max_attempts`.
double retry_get_delay(struct retry_advice advice, int attempt_count, int max_attempts);
