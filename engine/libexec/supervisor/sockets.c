// Checks the system calls that reach other hosts, or other programs on this host.
#include "base/descriptor.h"
#include "libexec/supervisor/supervisor.h"

#include "base/file.h"
#include "base/path.h"

#include <arpa/inet.h>
#include <errno.h>
#include <fcntl.h>
#include <ifaddrs.h>
#include <linux/net.h>
#include <seccomp.h>
#include <stddef.h>
#include <sys/un.h>

// The sockets through which glibc looks up users, groups and hosts.
constexpr char NAME_SERVICES[] = "/run/nscd /var/lib/sss/pipes/nss /run/systemd/userdb "
                                 "/run/systemd/resolve /run/nslcd /run/samba/winbindd";

constexpr unsigned MAX_MESSAGES = 1024;    // the kernel's limit for one sendmmsg(2)
constexpr size_t AUTOBIND_NAME_LENGTH = 5; // in hexadecimal digits
constexpr size_t MMSGHDR_32_BIT_SIZE = 32;

union address {
    struct sockaddr any;
    struct sockaddr_in v4;
    struct sockaddr_in6 v6;
    struct sockaddr_un local;
    char bytes[sizeof(struct sockaddr_storage) + 1];
};

void filter_add_socket_calls(void *filter)
{
    const int calls[] = {SCMP_SYS(connect), SCMP_SYS(bind), SCMP_SYS(sendmsg), SCMP_SYS(sendmmsg)};
    for (size_t i = 0; i < COUNT_OF(calls); i++)
        seccomp_rule_add(filter, SCMP_ACT_NOTIFY, calls[i], 0);
    seccomp_rule_add(filter, SCMP_ACT_NOTIFY, SCMP_SYS(sendto), 1, SCMP_A4(SCMP_CMP_NE, 0, 0));
    // A 32-bit program passes socketcall(2) a pointer to the arguments, which no filter can follow.
    seccomp_rule_add(filter, SCMP_ACT_NOTIFY, SCMP_SYS(socketcall), 1,
                     SCMP_A0(SCMP_CMP_EQ, SYS_SENDTO, 0));
    seccomp_rule_add(filter, SCMP_ACT_NOTIFY, SCMP_SYS(socket), 1,
                     SCMP_A0(SCMP_CMP_EQ, AF_PACKET, 0));
}

bool is_addressed_socket_call(const struct seccomp_notif *call)
{
    int number = call->data.nr;
    return number == SCMP_SYS(connect) || number == SCMP_SYS(bind) || number == SCMP_SYS(sendto) ||
           number == SCMP_SYS(sendmsg) || number == SCMP_SYS(sendmmsg);
}

// Returns nullptr unless `address` is IPv4 or IPv6. An IPv4-mapped address is formatted as IPv4.
static const char *format_ip_address(const struct sockaddr *address)
{
    char text[INET6_ADDRSTRLEN];
    const void *bytes = address->sa_family == AF_INET
                            ? (const void *)&((const struct sockaddr_in *)address)->sin_addr
                            : (const void *)&((const struct sockaddr_in6 *)address)->sin6_addr;
    if (!inet_ntop(address->sa_family, bytes, text, sizeof text))
        return nullptr;
    bool is_mapped_ipv4 = str_starts_with(text, "::ffff:") && strchr(text, '.');
    return str_dup(is_mapped_ipv4 ? text + strlen("::ffff:") : text);
}

// MPI ranks on one host connect to each other through its interface addresses, not only loopback.
string_list list_host_addresses(void)
{
    string_list addresses = STRING_LIST("0.0.0.0", "::", "::1");
    struct ifaddrs *interfaces;
    if (getifaddrs(&interfaces) != 0)
        return addresses;
    for (const struct ifaddrs *interface = interfaces; interface; interface = interface->ifa_next)
        if (interface->ifa_addr && format_ip_address(interface->ifa_addr))
            PUSH(addresses, format_ip_address(interface->ifa_addr));
    freeifaddrs(interfaces);
    return addresses;
}

// A denial matters only if the socket exists: hwloc, for example, always tries ten X displays.
// /proc/net/unix shows each NUL in a name as @.
static bool abstract_socket_exists(const char *name)
{
    struct buffer table = {};
    struct error ignored;
    if (!file_read("/proc/net/unix", NO_SIZE_LIMIT, &table, &ignored))
        return true;
    return strstr(buffer_get_string(&table), str_format(" %s\n", name)) ||
           strstr(buffer_get_string(&table), str_format(" %s@", name));
}

static int check_abstract_socket(struct supervisor *supervisor, const union address *address,
                                 size_t size, bool is_bind)
{
    size_t length = size - offsetof(struct sockaddr_un, sun_path);
    const char *name = length ? str_format("@%s", address->local.sun_path + 1) : "";
    if (is_bind) {
        supervisor->has_autobound_socket |= !length;
        string_list_add_unique_copy(arena_get_persistent(), &supervisor->bound_abstract_sockets,
                                    name);
    }
    bool is_autobind_name =
        length == AUTOBIND_NAME_LENGTH + 1 && strspn(name, "@0123456789abcdef") == length;
    if (string_list_contains(supervisor->bound_abstract_sockets, name) ||
        (is_autobind_name && supervisor->has_autobound_socket))
        return VERDICT_CONTINUE;
    record_denial(supervisor, str_format("connecting to the socket %s", name),
                  abstract_socket_exists(name));
    return ECONNREFUSED;
}

static bool is_name_service(const char *path)
{
    string_list services = str_split(NAME_SERVICES, " ");
    EACH (service, services)
        if (path_is_within(path, *service))
            return true;
    return false;
}

static int check_socket_file(struct supervisor *supervisor, const struct seccomp_notif *call,
                             const char *name, bool is_bind)
{
    const char *path = caller_resolve_path(call, AT_FDCWD, name, !is_bind, nullptr);
    if (!path || (!is_bind && !path_exists(path)))
        return ENOENT;
    if (is_bind && scratch_claim_entry(supervisor, path, (pid_t)call->pid))
        return VERDICT_CONTINUE;
    if (can_modify_path(supervisor, path, true) || (!is_bind && is_name_service(path)))
        return VERDICT_CONTINUE;
    if (is_bind && path_exists(path))
        return EADDRINUSE;
    record_denial(supervisor,
                  str_format("%s the socket %s", is_bind ? "creating" : "connecting to", path),
                  permissions_allow_change(path, is_bind));
    return EACCES;
}

static int check_address(struct supervisor *supervisor, const struct seccomp_notif *call,
                         unsigned long long pointer, socklen_t size)
{
    union address address = {};
    bool is_bind = call->data.nr == SCMP_SYS(bind);
    if (!pointer || size < sizeof(sa_family_t) || size >= sizeof address.bytes)
        return VERDICT_CONTINUE; // there is no address, or the kernel rejects it
    if (!caller_read_memory(call, pointer, &address, size))
        return check_unreadable_call(supervisor, call);
    if (address.any.sa_family == AF_UNIX && address.local.sun_path[0])
        return check_socket_file(supervisor, call, address.local.sun_path, is_bind);
    if (address.any.sa_family == AF_UNIX)
        return check_abstract_socket(supervisor, &address, size, is_bind);
    bool is_disconnect = address.any.sa_family == AF_UNSPEC && call->data.nr == SCMP_SYS(connect);
    if (is_bind || is_disconnect || supervisor->allows_network ||
        address.any.sa_family == AF_NETLINK)
        return VERDICT_CONTINUE;
    const char *host = format_ip_address(&address.any);
    if (host &&
        (str_starts_with(host, "127.") || string_list_contains(supervisor->host_addresses, host)))
        return VERDICT_CONTINUE;
    record_denial(supervisor,
                  host ? str_format("connecting to %s port %d", host, ntohs(address.v4.sin_port))
                       : str_format("connecting to an address of family %d", address.any.sa_family),
                  true);
    return ENETUNREACH;
}

// Checks the destination of the message at `index` in the call's array of headers.
static int check_message(struct supervisor *supervisor, const struct seccomp_notif *call,
                         unsigned index)
{
    if (caller_is_32_bit(call)) {
        uint32_t words[2]; // msg_name and msg_namelen
        if (!caller_read_memory(call, call->data.args[1] + index * MMSGHDR_32_BIT_SIZE, words,
                                sizeof words))
            return check_unreadable_call(supervisor, call);
        return check_address(supervisor, call, words[0], words[1]);
    }
    struct msghdr header;
    if (!caller_read_memory(call, call->data.args[1] + index * sizeof(struct mmsghdr), &header,
                            sizeof header))
        return check_unreadable_call(supervisor, call);
    return check_address(supervisor, call, (unsigned long long)header.msg_name, header.msg_namelen);
}

static int check_messages(struct supervisor *supervisor, const struct seccomp_notif *call,
                          unsigned count)
{
    int verdict = VERDICT_CONTINUE;
    for (unsigned i = 0; i < count && i < MAX_MESSAGES && verdict == VERDICT_CONTINUE; i++)
        verdict = check_message(supervisor, call, i);
    return verdict;
}

int check_socket_call(struct supervisor *supervisor, const struct seccomp_notif *call)
{
    const __u64 *arguments = call->data.args;
    int number = call->data.nr;
    if (number == SCMP_SYS(socket))
        return arguments[0] == AF_PACKET ? EAFNOSUPPORT : VERDICT_CONTINUE;
    if (number == SCMP_SYS(connect) || number == SCMP_SYS(bind))
        return check_address(supervisor, call, arguments[1], (socklen_t)arguments[2]);
    if (number == SCMP_SYS(sendto))
        return check_address(supervisor, call, arguments[4], (socklen_t)arguments[5]);
    if (number == SCMP_SYS(sendmsg) || number == SCMP_SYS(sendmmsg))
        return check_messages(supervisor, call,
                              number == SCMP_SYS(sendmsg) ? 1 : (unsigned)arguments[2]);
    return VERDICT_CONTINUE;
}
