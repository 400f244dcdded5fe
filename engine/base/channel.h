// Socket pairs that carry messages between the scheduler and the processes that work for it.
#pragma once

#include "base/message.h"

// Creates a channel and stores the descriptors of its two ends in `ends`.
[[nodiscard]] bool channel_open(int ends[2], struct error *error);
// Sends `message` on `channel`, with each string truncated to 16 KiB. Does nothing if the other end
// is closed.
void channel_send(int channel, const struct message *message);
// Sends on `channel` a message of a `type` whose payload is `text`.
void channel_send_text(int channel, enum message_type type, const char *text);
// Sends on `channel` a MESSAGE_NOTICE with the text that the printf `format_string` produces.
void channel_send_notice(int channel, const char *format_string, ...) PRINTF_LIKE(2);

enum receive_result {
    RECEIVE_OK,
    RECEIVE_INVALID, // the packet has an unknown type or an incomplete payload
    RECEIVE_CLOSED,
};

// Waits for the next packet on `channel`. Sets `message` only for RECEIVE_OK.
[[nodiscard]] enum receive_result channel_receive(int channel, struct message *message);
// Sends `request` on `channel` and waits for `reply`. Returns false if no valid reply arrives.
[[nodiscard]] bool channel_call(int channel, const struct message *request, struct message *reply);
