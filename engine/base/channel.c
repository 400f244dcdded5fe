#include "base/channel.h"

#include <errno.h>
#include <sys/socket.h>
#include <unistd.h>

constexpr int MAX_PAIR_BYTES = 16 * 1024;
constexpr int MAX_MESSAGE_BYTES = 8 * MAX_PAIR_BYTES;

bool channel_open(int ends[2], struct error *error)
{
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) != 0)
        return fail_system(error, "cannot open a socket pair");
    return true;
}

void channel_send(int channel, const struct message *message)
{
    kv_list pairs = message_serialize(message);
    EACH (pair, pairs)
        if (strlen(*pair) > MAX_PAIR_BYTES)
            *pair = str_format("%.*s...", MAX_PAIR_BYTES, *pair);
    struct buffer packet = kv_list_pack(pairs);
    TEMP_FAILURE_RETRY(send(channel, packet.bytes, packet.length, MSG_NOSIGNAL));
}

void channel_send_text(int channel, enum message_type type, const char *text)
{
    channel_send(channel, &(struct message){.type = type, .text = text});
}

void channel_send_notice(int channel, const char *format_string, ...)
{
    va_list arguments;
    va_start(arguments, format_string);
    channel_send_text(channel, MESSAGE_NOTICE, str_vformat(format_string, arguments));
    va_end(arguments);
}

enum receive_result channel_receive(int channel, struct message *message)
{
    char packet[MAX_MESSAGE_BYTES];
    ssize_t length = TEMP_FAILURE_RETRY(recv(channel, packet, sizeof packet, 0));
    if (length <= 0)
        return RECEIVE_CLOSED;
    if (!message_deserialize(kv_list_unpack(packet, (size_t)length), message))
        return RECEIVE_INVALID;
    return RECEIVE_OK;
}

bool channel_call(int channel, const struct message *request, struct message *reply)
{
    channel_send(channel, request);
    return channel_receive(channel, reply) == RECEIVE_OK;
}
