// Replies to the build's system calls, and reports of those that were denied.
#include "libexec/supervisor/supervisor.h"

#include "base/channel.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <sys/ioctl.h>

constexpr size_t MAX_DENIALS = 200;

// struct seccomp_notif_addfd, which is newer than some systems' headers.
struct descriptor_request {
    __u64 call_id;
    __u32 flags, source, target, target_flags;
};
constexpr unsigned long NOTIF_ADD_DESCRIPTOR = SECCOMP_IOW(3, struct descriptor_request);

bool send_verdict(const struct supervisor *supervisor, __u64 call_id, int verdict)
{
    if (verdict == VERDICT_DEFERRED)
        return true;
    struct seccomp_notif_resp response = {.id = call_id};
    if (verdict == VERDICT_CONTINUE)
        response.flags = SECCOMP_USER_NOTIF_FLAG_CONTINUE;
    else if (verdict == VERDICT_EMULATED)
        response.val = supervisor->emulated_result;
    else
        response.error = -verdict;
    if (ioctl(supervisor->listener, SECCOMP_IOCTL_NOTIF_SEND, &response) == 0)
        return true;
    if (errno == EINVAL) {
        fputs("this kernel cannot continue a supervised system call; Linux 5.5 is required\n",
              stderr);
        raise(SIGTERM);
    }
    return false;
}

bool return_descriptor(struct supervisor *supervisor, const struct seccomp_notif *call,
                       int descriptor, bool closes_on_exec)
{
    struct descriptor_request request = {.call_id = call->id,
                                         .source = (__u32)descriptor,
                                         .target_flags = closes_on_exec ? O_CLOEXEC : 0};
    supervisor->emulated_result = ioctl(supervisor->listener, NOTIF_ADD_DESCRIPTOR, &request);
    return supervisor->emulated_result >= 0;
}

// Denials that cannot change the result get only half of the limit, so they do not hide the others.
void record_denial(struct supervisor *supervisor, const char *access, bool changes_result)
{
    if (supervisor->denials.count >= (changes_result ? MAX_DENIALS : MAX_DENIALS / 2) ||
        string_list_contains(supervisor->denials, access))
        return;
    string_list_add_unique_copy(arena_get_persistent(), &supervisor->denials, access);
    struct message message = {.type = MESSAGE_ACCESS_DENIED, .denial = {access, changes_result}};
    if (supervisor->channel)
        channel_send(supervisor->channel, &message);
}

int check_unreadable_call(struct supervisor *supervisor, const struct seccomp_notif *call)
{
    if (errno != EPERM)
        return errno;
    record_denial(
        supervisor,
        str_format("a system call of process %u, whose arguments the sandbox cannot read: it "
                   "is non-dumpable, as when its executable has no read permission",
                   call->pid),
        true);
    return EACCES;
}
