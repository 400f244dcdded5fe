// Tests retry delays, links on index pages, and the redaction of passwords in URLs.
#include "base/redact.h"
#include "source/pypi.h"
#include "source/retry.h"
#include "support.h"

static void test_retry_delays_grow_and_follow_retry_after(void **)
{
    constexpr int MAX_ATTEMPTS = 6;
    constexpr int EASYBUILD_TOTAL_SECONDS = 310;
    struct retry_advice rate_limited = {.kind = FAILURE_RATE_LIMITED};
    double total_delay = 0, previous_delay = 0;
    for (int attempt_count = 1; attempt_count < MAX_ATTEMPTS; attempt_count++) {
        double delay = retry_get_delay(rate_limited, attempt_count, MAX_ATTEMPTS);
        assert_true(delay > previous_delay);
        previous_delay = delay;
        total_delay += delay;
    }
    assert_true(total_delay >= EASYBUILD_TOTAL_SECONDS);
    assert_true(retry_get_delay(rate_limited, MAX_ATTEMPTS, MAX_ATTEMPTS) < 0);
    assert_int_equal((int)retry_get_delay(rate_limited, 4000, 4096), MAX_RETRY_DELAY_SECONDS);
    rate_limited.retry_after_seconds = 42;
    assert_int_equal((int)retry_get_delay(rate_limited, 1, MAX_ATTEMPTS), 42);
}

static void test_redaction_changes_only_passwords(void **)
{
    static const struct {
        const char *input;
        const char *expected; // nullptr if `input` must not change
    } cases[] = {
        {"'https://me:p@ss@h/a@b', 'ftp://u:x@h'", "'https://me:***@h/a@b', 'ftp://u:***@h'"},
        {"HTTPS://token@h http://token:@h", "HTTPS://***@h http://***@h"},
        {"ssh://git@h/a ftp://anonymous@h https://h:80/a@b https://h me@h", nullptr},
        {"https://u:$PASSWORD@h 'https://%s:%s@h' \"https://h\\nme@h\" ://@ s://a@", nullptr},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_string_equal(redact_passwords(cases[i].input),
                            cases[i].expected ? cases[i].expected : cases[i].input);
}

static void test_index_links_are_found_by_filename(void **)
{
    const char *page =
        "<A HREF = '/x/A.b-1.0.tar.gz?k=1&amp;l=2#md5=0'>x</A> <a href=y/a_b-1.0.tar.gz>"
        "<a data-href=\"z/a_b-2.tar.gz\" href=\"z/a_b-1-0.zip\"> href=";
    assert_string_equal(pypi_find_link(page, "a-b", "a_b-1.0.tar.gz"), "y/a_b-1.0.tar.gz");
    assert_string_equal(pypi_find_link(page, "a-b", "a-b-1.0.tar.gz"), "/x/A.b-1.0.tar.gz?k=1&l=2");
    assert_null(pypi_find_link(page, "a-b", "a-b-1.0.zip"));
    assert_null(pypi_find_link(page, "a-b", "a_b-2.tar.gz"));
    assert_null(pypi_find_link(page, "a-b", "other.zip"));
}

TEST_GROUP("downloads", TEST(test_retry_delays_grow_and_follow_retry_after),
           TEST(test_redaction_changes_only_passwords),
           TEST(test_index_links_are_found_by_filename))
