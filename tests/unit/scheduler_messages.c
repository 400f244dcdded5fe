// Tests of the scheduler's message handlers, with mock children that have no process.
#include "base/file.h"
#include "install/scheduler_internal.h"
#include "support.h"

#include <sys/stat.h>
#include <unistd.h>

constexpr size_t SOURCE_COUNT = 2;

// A scheduler for one package, and the events that it has emitted.
struct fixture {
    struct scheduler scheduler;
    struct package package;
    struct build_result result;
    struct fetched_source sources[SOURCE_COUNT];
    LIST(struct event) events;
};

static const struct message fetch_messages[] = {
    {.type = MESSAGE_DOWNLOAD_STARTED, .text = "file:///mirror/new.tar"},
    {.type = MESSAGE_DOWNLOAD_PROGRESS, .progress = {10, 20}},
    {.type = MESSAGE_SOURCE_FETCHED, .fetched_source = {"/sources/new.tar", "new digest"}},
    {.type = MESSAGE_CACHE_HIT},
};

static void record_event(const struct event *event, void *context)
{
    struct fixture *fixture = context;
    PUSH(fixture->events, *event);
}

static struct fixture *create_fixture(void)
{
    struct fixture *fixture = NEW(struct fixture);
    fixture->package.module = "package/1";
    fixture->sources[0] = (struct fetched_source){"/sources/first.tar", "first digest"};
    fixture->result = (struct build_result){.sources = fixture->sources, .step = STEP_NONE};
    fixture->scheduler = (struct scheduler){.listener = record_event,
                                            .listener_context = fixture,
                                            .jobserver = {.total_tokens = 4, .free_tokens = 4},
                                            .results = &fixture->result};
    return fixture;
}

static struct child create_fetch_child(const struct fixture *fixture, size_t source_index)
{
    return (struct child){.kind = CHILD_FETCH,
                          .package = &fixture->package,
                          .fetch = {.package = &fixture->package, .source_index = source_index}};
}

static struct child create_installer_child(struct fixture *fixture)
{
    return (struct child){.kind = CHILD_INSTALLER,
                          .package = &fixture->package,
                          .lease = jobserver_acquire_lease(&fixture->scheduler.jobserver)};
}

static void deliver_message(struct fixture *fixture, struct child *child, struct message message)
{
    scheduler_handle_message(&fixture->scheduler, child, &message);
}

static struct message create_failure_message(const char *text)
{
    return (struct message){.type = MESSAGE_FAILED,
                            .error = {.status = STATUS_GENERAL, .message = text},
                            .failed_command = {}};
}

static void test_fetch_messages_from_a_fetch_are_applied(void **)
{
    struct fixture *fixture = create_fixture();
    struct child child = create_fetch_child(fixture, 1);
    for (size_t i = 0; i < COUNT_OF(fetch_messages); i++)
        deliver_message(fixture, &child, fetch_messages[i]);

    assert_string_equal(fixture->sources[0].path, "/sources/first.tar");
    assert_string_equal(fixture->sources[1].path, "/sources/new.tar");
    assert_string_equal(fixture->sources[1].sha256, "new digest");
    assert_true(fixture->result.is_restoring);
    assert_int_equal(fixture->events.count, 2);
    assert_int_equal(fixture->events.items[0].type, EVENT_DOWNLOAD);
    assert_int_equal(fixture->events.items[1].type, EVENT_TRANSFER);
    assert_int_equal(fixture->events.items[1].source_index, 1);
    assert_int_equal(fixture->events.items[1].transferred_bytes, 10);
}

// A worker sends on its installer's channel.
static void test_fetch_messages_from_a_worker_are_ignored(void **)
{
    struct fixture *fixture = create_fixture();
    struct child child = create_installer_child(fixture);
    for (size_t i = 0; i < COUNT_OF(fetch_messages); i++)
        deliver_message(fixture, &child, fetch_messages[i]);

    assert_string_equal(fixture->sources[0].path, "/sources/first.tar");
    assert_string_equal(fixture->sources[0].sha256, "first digest");
    assert_false(fixture->result.is_restoring);
    assert_int_equal(fixture->events.count, 0);
}

static void test_installer_messages_from_a_fetch_are_ignored(void **)
{
    struct fixture *fixture = create_fixture();
    struct child child = create_fetch_child(fixture, 0);
    deliver_message(fixture, &child,
                    (struct message){.type = MESSAGE_STEP_STARTED, .step = STEP_BUILD});
    deliver_message(fixture, &child, (struct message){.type = MESSAGE_SHARE_JOBS, .job_count = 4});
    deliver_message(fixture, &child, (struct message){.type = MESSAGE_INSTALL_DONE});

    assert_int_equal(fixture->result.step, STEP_NONE);
    assert_false(child.has_reported_success);
    assert_int_equal(fixture->events.count, 0);
}

static void test_installation_keeps_only_its_first_failure(void **)
{
    struct fixture *fixture = create_fixture();
    struct child child = create_installer_child(fixture);
    deliver_message(fixture, &child, create_failure_message("first"));
    deliver_message(fixture, &child, create_failure_message("second"));
    assert_string_equal(fixture->result.error.message, "first");
}

static void test_each_failed_source_is_reported(void **)
{
    struct fixture *fixture = create_fixture();
    for (size_t i = 0; i < SOURCE_COUNT; i++) {
        struct child child = create_fetch_child(fixture, i);
        deliver_message(fixture, &child, create_failure_message(str_format("source %zu", i)));
    }
    assert_string_equal(fixture->result.error.message, "source 0\nsource 1");
}

static void test_unreachable_cache_is_disabled_with_one_notice(void **)
{
    struct fixture *fixture = create_fixture();
    string_list *locations = &fixture->scheduler.settings.cache.locations;
    *locations = STRING_LIST("/first", "/second");
    struct child child = create_fetch_child(fixture, 0);
    struct message message = {.type = MESSAGE_CACHE_UNREACHABLE,
                              .cache_failure = {"/first", "timeout"}};
    deliver_message(fixture, &child, message);
    deliver_message(fixture, &child, message);

    assert_string_equal(string_list_join(*locations, " "), "/second");
    assert_int_equal(fixture->events.count, 1);
    assert_string_equal(fixture->events.items[0].text,
                        "skipping the cache /first for the rest of this run: timeout");
}

static void test_tokens_go_only_to_the_first_announced_fifo(void **)
{
    struct fixture *fixture = create_fixture();
    struct child child = create_installer_child(fixture);
    assert_int_equal(mkfifo("jobs", 0600), 0);
    write_file("other", "unchanged");
    deliver_message(fixture, &child,
                    (struct message){.type = MESSAGE_JOBSERVER_FIFO, .text = "jobs"});
    deliver_message(fixture, &child,
                    (struct message){.type = MESSAGE_JOBSERVER_FIFO, .text = "other"});
    deliver_message(fixture, &child, (struct message){.type = MESSAGE_SHARE_JOBS, .job_count = 4});
    jobserver_distribute_tokens(&fixture->scheduler.jobserver, false);

    assert_string_equal(file_read_range("other", 0, 100).bytes, "unchanged");
    char tokens[8] = {};
    assert_int_equal(read(child.lease->fifo, tokens, sizeof tokens - 1), 3);
    assert_string_equal(tokens, "+++");
    jobserver_release_lease(&fixture->scheduler.jobserver, child.lease);
}

TEST_GROUP("scheduler_messages", TEST(test_fetch_messages_from_a_fetch_are_applied),
           TEST(test_fetch_messages_from_a_worker_are_ignored),
           TEST(test_installer_messages_from_a_fetch_are_ignored),
           TEST(test_installation_keeps_only_its_first_failure),
           TEST(test_each_failed_source_is_reported),
           TEST(test_unreachable_cache_is_disabled_with_one_notice),
           TEST(test_tokens_go_only_to_the_first_announced_fifo))
