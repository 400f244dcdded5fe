#include "source/retry.h"

// Each attempt at a slow server lasts for the full timeout, and the next one is rarely faster.
constexpr int MAX_SLOW_ATTEMPTS = 2;

// With six attempts, the delays after a rate limit add up to 341 s; EasyBuild's add up to 310 s.
static const struct {
    double first_delay_seconds, factor;
} backoff[] = {
    [FAILURE_UNREACHABLE] = {0.05, 2},
    [FAILURE_TRANSIENT] = {0.25, 2},
    [FAILURE_TOO_SLOW] = {0.25, 2},
    [FAILURE_RATE_LIMITED] = {1, 4},
};

double retry_get_delay(struct retry_advice advice, int attempt_count, int max_attempts)
{
    if (advice.kind == FAILURE_PERMANENT || attempt_count >= max_attempts)
        return -1;
    if (advice.kind == FAILURE_TOO_SLOW && attempt_count >= MAX_SLOW_ATTEMPTS)
        return -1;
    if (advice.retry_after_seconds > MAX_RETRY_DELAY_SECONDS)
        return -1;
    if (advice.retry_after_seconds > 0)
        return (double)advice.retry_after_seconds;
    double delay_seconds = backoff[advice.kind].first_delay_seconds;
    for (int i = 1; i < attempt_count && delay_seconds < MAX_RETRY_DELAY_SECONDS; i++)
        delay_seconds *= backoff[advice.kind].factor;
    return delay_seconds < MAX_RETRY_DELAY_SECONDS ? delay_seconds : MAX_RETRY_DELAY_SECONDS;
}
