#include "base/helper.h"

#include "base/descriptor.h"
#include "base/file.h"
#include "base/path.h"
#include "base/process.h"

#include <locale.h>
#include <signal.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <unistd.h>

// Returns nullptr if `type` is not a request to a helper.
static const char *get_helper_name(enum message_type type)
{
    if (type >= MESSAGE_DOWNLOAD_FILE && type <= MESSAGE_GIT_CHANGES)
        return "eb-lite-fetch";
    if (type >= MESSAGE_CACHE_CHECK_KEYS && type <= MESSAGE_CACHE_PUSH)
        return "eb-lite-cache";
    return type == MESSAGE_RENDER_MARKDOWN ? "eb-lite-markdown" : nullptr;
}

bool helper_call(const struct message *request, struct reply_payload *reply, struct error *error)
{
    const char *name = get_helper_name(request->type);
    struct buffer input = kv_list_pack(message_serialize(request)), output = {}, diagnostics = {};
    struct process helper = {.arguments = STRING_LIST(path_get_helper(name)),
                             .environment = process_get_environment(),
                             .input = &input,
                             .output = &output,
                             .diagnostics = &diagnostics};
    if (request->type == MESSAGE_DOWNLOAD_FILE && request->transfer.channel)
        PUSH(helper.inherited_descriptors, request->transfer.channel);
    if (!process_run(&helper, error))
        return false;
    if (helper.wait_status)
        return fail(error, STATUS_GENERAL, "%s %s: %s", name,
                    format_wait_status(helper.wait_status),
                    str_trim(buffer_get_string(&diagnostics)));
    struct message answer;
    if (!message_deserialize(kv_list_unpack(output.bytes, output.length), &answer) ||
        answer.type != MESSAGE_REPLY)
        return fail(error, STATUS_GENERAL, "%s sent an invalid reply", name);
    if (reply)
        *reply = answer.reply;
    return message_check_reply(&answer, error);
}

int helper_serve(const char *name, helper_handler *handle_request)
{
    prctl(PR_SET_PDEATHSIG, SIGKILL); // the helper may write under its parent's lock
    setlocale(LC_CTYPE, "C.UTF-8");
    struct buffer input = {};
    struct message request;
    if (!descriptor_read(STDIN_FILENO, NO_SIZE_LIMIT, &input) ||
        !message_deserialize(kv_list_unpack(input.bytes, input.length), &request) ||
        !str_equal(get_helper_name(request.type), name)) {
        fprintf(stderr, "%s is for eb-lite's own use\n", name);
        return STATUS_OPTION;
    }
    struct message answer = {.type = MESSAGE_REPLY, .reply = {}};
    struct error error;
    if (!handle_request(&request, &answer.reply, &error))
        answer.error = error;
    struct buffer output = kv_list_pack(message_serialize(&answer));
    return descriptor_write(STDOUT_FILENO, output.bytes, output.length) ? STATUS_OK
                                                                        : STATUS_GENERAL;
}
