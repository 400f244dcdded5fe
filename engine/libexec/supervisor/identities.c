// A user namespace maps one user and one group. Inside it, every other ID in a POSIX ACL reads as
// -1 and cannot be written, and chown rejects the user's other groups. So the supervisor inside
// passes these calls, with a descriptor of the file, to the supervisor outside: the broker. The
// descriptor belongs to the namespace's mounts, so a read-only mount stays read-only.
#include "base/descriptor.h"
#include "libexec/supervisor/supervisor.h"

#include "base/channel.h"
#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/limits.h>
#include <seccomp.h>
#include <stddef.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/xattr.h>
#include <unistd.h>

constexpr char BROKER_VARIABLE[] = "_EBLITE_BROKER";

enum operation { GET_ACL, SET_ACL, SET_GROUP };

constexpr int NONE = -1;
constexpr gid_t OVERFLOW_ID = 65534; // what stat reports for an unmapped ID

static const char *const acl_names[] = {"system.posix_acl_access", "system.posix_acl_default"};

// A request to the broker. The reply is the same message with `result` set.
struct broker_message {
    enum operation operation;
    bool is_default_acl;
    int flags;
    gid_t group;
    size_t size;
    long long result; // a negative errno on failure
    char value[XATTR_SIZE_MAX];
};
constexpr size_t HEADER_SIZE = offsetof(struct broker_message, value);

// `descriptor` and `path` are indexes of the call's arguments, or NONE. The operation's own
// arguments follow them.
static const struct identity_call {
    int number;
    enum operation operation;
    int descriptor, path;
    bool follows_links;
} identity_calls[] = {
    {SCMP_SYS(getxattr), GET_ACL, NONE, 0, true},   {SCMP_SYS(lgetxattr), GET_ACL, NONE, 0, false},
    {SCMP_SYS(fgetxattr), GET_ACL, 0, NONE, true},  {SCMP_SYS(setxattr), SET_ACL, NONE, 0, true},
    {SCMP_SYS(lsetxattr), SET_ACL, NONE, 0, false}, {SCMP_SYS(fsetxattr), SET_ACL, 0, NONE, true},
    {SCMP_SYS(chown), SET_GROUP, NONE, 0, true},    {SCMP_SYS(lchown), SET_GROUP, NONE, 0, false},
    {SCMP_SYS(fchown), SET_GROUP, 0, NONE, true},   {SCMP_SYS(fchownat), SET_GROUP, 0, 1, true},
};

union descriptor_control {
    struct cmsghdr header;
    char bytes[CMSG_SPACE(sizeof(int))];
};

// This process keeps the other end open too, so its own end never reports a hangup.
int broker_open(void)
{
    int ends[2];
    struct error ignored;
    if (!channel_open(ends, &ignored))
        return -1;
    fcntl(ends[1], F_SETFD, 0);
    setenv(BROKER_VARIABLE, str_format("%d", ends[1]), true);
    return ends[0];
}

int broker_inherit(void)
{
    const char *text = getenv(BROKER_VARIABLE);
    long long descriptor;
    if (!text || !str_parse_integer(text, &descriptor))
        return -1;
    unsetenv(BROKER_VARIABLE);
    fcntl((int)descriptor, F_SETFD, FD_CLOEXEC);
    return (int)descriptor;
}

static long long perform_operation(int file, struct broker_message *message)
{
    const char *path = str_format("/proc/self/fd/%d", file),
               *name = acl_names[message->is_default_acl];
    size_t size = message->size < sizeof message->value ? message->size : sizeof message->value;
    switch (message->operation) {
    case GET_ACL:
        return getxattr(path, name, message->value, size);
    case SET_ACL:
        return setxattr(path, name, message->value, size, message->flags);
    default:
        return fchownat(file, "", (uid_t)-1, message->group, AT_EMPTY_PATH);
    }
}

void broker_serve_request(int broker)
{
    static struct broker_message message;
    union descriptor_control control = {};
    struct iovec content = {&message, sizeof message};
    struct msghdr packet = {.msg_iov = &content,
                            .msg_iovlen = 1,
                            .msg_control = &control,
                            .msg_controllen = sizeof control};
    if (recvmsg(broker, &packet, MSG_CMSG_CLOEXEC) <= 0)
        return;
    AUTO_CLOSE int file = -1;
    if (CMSG_FIRSTHDR(&packet) && control.header.cmsg_type == SCM_RIGHTS)
        memcpy(&file, control.bytes + CMSG_LEN(0), sizeof file);
    errno = EBADF;
    message.result = file < 0 ? -1 : perform_operation(file, &message);
    if (message.result < 0)
        message.result = -errno;
    size_t value_size = message.result > 0 && message.size ? (size_t)message.result : 0;
    send(broker, &message, HEADER_SIZE + value_size, MSG_NOSIGNAL);
}

[[nodiscard]] static bool call_broker(int broker, int file, struct broker_message *message)
{
    union descriptor_control control = {.header = {.cmsg_len = CMSG_LEN(sizeof file),
                                                   .cmsg_level = SOL_SOCKET,
                                                   .cmsg_type = SCM_RIGHTS}};
    memcpy(control.bytes + CMSG_LEN(0), &file, sizeof file);
    struct iovec content = {message,
                            HEADER_SIZE + (message->operation == SET_ACL ? message->size : 0)};
    struct msghdr packet = {.msg_iov = &content,
                            .msg_iovlen = 1,
                            .msg_control = &control,
                            .msg_controllen = sizeof control};
    if (sendmsg(broker, &packet, MSG_NOSIGNAL) < 0)
        return false;
    return recv(broker, message, sizeof *message, 0) >= (ssize_t)HEADER_SIZE;
}

// filter_add_file_calls() has added the calls that change a file.
void filter_add_identity_calls(void *filter)
{
    for (size_t i = 0; i < COUNT_OF(identity_calls); i++)
        if (identity_calls[i].operation == GET_ACL)
            seccomp_rule_add(filter, SCMP_ACT_NOTIFY, identity_calls[i].number, 0);
}

// Returns false for a call that the kernel can run in the namespace, or will reject.
[[nodiscard]] static bool decode_request(const struct seccomp_notif *call, const __u64 *arguments,
                                         struct broker_message *message)
{
    if (message->operation == SET_GROUP) {
        uid_t user = (uid_t)arguments[0];
        message->group = (gid_t)arguments[1];
        return (user == (uid_t)-1 || user == getuid()) && message->group != (gid_t)-1 &&
               message->group != getgid() && message->group != OVERFLOW_ID;
    }
    const char *name = caller_read_string(call, arguments[0]);
    message->is_default_acl = str_equal(name, acl_names[true]);
    message->size = arguments[2];
    message->flags = (int)arguments[3];
    if (!str_equal(name, acl_names[message->is_default_acl]))
        return false;
    if (message->operation == GET_ACL)
        return true;
    if (message->size > sizeof message->value)
        return false;
    return caller_read_memory(call, arguments[1], message->value, message->size);
}

static int open_operand(const struct seccomp_notif *call, const struct identity_call *row)
{
    const __u64 *arguments = call->data.args;
    const char *name = row->path == NONE ? "" : caller_read_string(call, arguments[row->path]);
    if (!name)
        return -1;
    int directory = row->descriptor == NONE ? AT_FDCWD : (int)arguments[row->descriptor];
    if (!*name)
        return open(str_format("/proc/%u/fd/%d", call->pid, directory), O_PATH | O_CLOEXEC);
    bool follows_symlink = row->number == SCMP_SYS(fchownat) ? !(arguments[4] & AT_SYMLINK_NOFOLLOW)
                                                             : row->follows_links;
    const char *path = caller_resolve_path(call, directory, name, follows_symlink, nullptr);
    return path && *path == '/' ? open(path, O_PATH | O_NOFOLLOW | O_CLOEXEC) : -1;
}

int check_identity_call(struct supervisor *supervisor, const struct seccomp_notif *call)
{
    const struct identity_call *row = nullptr;
    for (size_t i = 0; supervisor->broker >= 0 && i < COUNT_OF(identity_calls); i++)
        if (identity_calls[i].number == call->data.nr)
            row = &identity_calls[i];
    if (!row)
        return VERDICT_CONTINUE;
    static struct broker_message message;
    message.operation = row->operation;
    const __u64 *arguments = call->data.args + (row->path == NONE ? 0 : row->path) + 1;
    if (!decode_request(call, arguments, &message) || caller_has_other_mounts(call))
        return VERDICT_CONTINUE;
    AUTO_CLOSE int file = open_operand(call, row);
    if (file < 0)
        return VERDICT_CONTINUE;
    // Most files have no ACL, and the kernel reports that correctly inside the namespace.
    if (row->operation == GET_ACL && getxattr(str_format("/proc/self/fd/%d", file),
                                              acl_names[message.is_default_acl], nullptr, 0) < 0)
        return VERDICT_CONTINUE;
    if (!call_broker(supervisor->broker, file, &message))
        return VERDICT_CONTINUE;
    if (message.result < 0)
        return (int)-message.result;
    if (row->operation == GET_ACL && message.size &&
        !caller_write_memory(call, arguments[1], message.value, (size_t)message.result))
        return EFAULT;
    supervisor->emulated_result = message.result;
    return VERDICT_EMULATED;
}
