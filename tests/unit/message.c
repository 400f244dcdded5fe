// The messages between processes.
#include "base/channel.h"
#include "base/descriptor.h"
#include "support.h"

#include <unistd.h>

static void test_every_message_type_has_a_payload_table(void **)
{
    for (enum message_type type = MESSAGE_NOTICE; type < MESSAGE_TYPE_END; type++) {
        struct message message;
        memset(&message, 0, sizeof message); // also clears the larger members of the union
        message.type = type;
        assert_int_equal(kv_list_get_number(message_serialize(&message), "type"), type);
    }
}

static void test_payload_and_error_round_trip(void **)
{
    struct message sent = {.type = MESSAGE_FAILED,
                           .error = {STATUS_BUILD, "a=b\nc", "hint", "a.eb", 7},
                           .failed_command = {.command = "make", .output_offset = 1LL << 40}};
    struct message received;
    assert_true(message_deserialize(message_serialize(&sent), &received));
    assert_int_equal(received.type, MESSAGE_FAILED);
    assert_int_equal(received.error.status, STATUS_BUILD);
    assert_string_equal(error_format(&received.error), "a.eb:7: a=b\nc");
    assert_string_equal(received.error.hint, "hint");
    assert_string_equal(received.failed_command.command, "make");
    assert_null(received.failed_command.directory);
    assert_int_equal(received.failed_command.output_offset, 1LL << 40);
}

static void test_unknown_and_incomplete_messages_are_rejected(void **)
{
    int ends[2];
    struct error error;
    struct message received;
    assert_true(channel_open(ends, &error));
    string_list packets =
        STRING_LIST("output of a build", "type=0", "type=-1", "type=host-library",
                    str_format("type=%d", MESSAGE_TYPE_END), str_format("type=%d", MESSAGE_FAILED),
                    str_format("type=%d", MESSAGE_HOST_LIBRARY));
    EACH (packet, packets) {
        assert_true(descriptor_write(ends[0], *packet, strlen(*packet)));
        assert_int_equal(channel_receive(ends[1], &received), RECEIVE_INVALID);
    }
    channel_send_text(ends[0], MESSAGE_HOST_LIBRARY, "/lib/libz.so.1");
    assert_int_equal(channel_receive(ends[1], &received), RECEIVE_OK);
    assert_string_equal(received.text, "/lib/libz.so.1");
    close(ends[0]);
    assert_int_equal(channel_receive(ends[1], &received), RECEIVE_CLOSED);
    close(ends[1]);
}

TEST_GROUP("message", TEST(test_every_message_type_has_a_payload_table),
           TEST(test_payload_and_error_round_trip),
           TEST(test_unknown_and_incomplete_messages_are_rejected))
