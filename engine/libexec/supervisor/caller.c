// Inspects the process that made a system call: its memory, its ABI and its entries in /proc.
#include "libexec/supervisor/supervisor.h"

#include "base/file.h"

#include <errno.h>
#include <limits.h>
#include <linux/net.h>
#include <seccomp.h>
#include <stdlib.h>
#include <sys/uio.h>
#include <unistd.h>

constexpr size_t PAGE_BYTES = 4096;
constexpr size_t MAX_PROC_FILE_BYTES = 16 * 1024;
constexpr size_t TYPICAL_PATH_BYTES = 256;

[[nodiscard]] static bool copy_memory(typeof(process_vm_readv) *copy,
                                      const struct seccomp_notif *call, unsigned long long address,
                                      void *bytes, size_t size)
{
    struct iovec local = {bytes, size},
                 remote = {(void *)address, size}; // NOLINT(performance-no-int-to-ptr)
    errno = EFAULT;                                // for a partial copy
    return copy((pid_t)call->pid, &local, 1, &remote, 1, 0) == (ssize_t)size;
}

bool caller_read_memory(const struct seccomp_notif *call, unsigned long long address, void *bytes,
                        size_t size)
{
    return copy_memory(process_vm_readv, call, address, bytes, size);
}

bool caller_write_memory(const struct seccomp_notif *call, unsigned long long address, void *bytes,
                         size_t size)
{
    return copy_memory(process_vm_writev, call, address, bytes, size);
}

// No read crosses a page boundary, because the page after the string may be unmapped.
const char *caller_read_string(const struct seccomp_notif *call, unsigned long long address)
{
    char text[PATH_MAX];
    for (size_t length = 0; length < PATH_MAX;) {
        size_t size = PAGE_BYTES - (address + length) % PAGE_BYTES;
        size_t limit = length ? PATH_MAX - length : TYPICAL_PATH_BYTES;
        size = size < limit ? size : limit;
        if (!caller_read_memory(call, address + length, text + length, size))
            return nullptr;
        if (memchr(text + length, '\0', size))
            return str_dup(text);
        length += size;
    }
    errno = ENAMETOOLONG;
    return nullptr;
}

bool caller_is_32_bit(const struct seccomp_notif *call)
{
    return call->data.arch == SCMP_ARCH_X86;
}

[[nodiscard]] static bool unpack_socketcall(struct seccomp_notif *call)
{
    static const struct {
        unsigned selector;
        int number;
        size_t argument_count;
    } operations[] = {
        {SYS_SOCKET, SCMP_SYS(socket), 3},   {SYS_BIND, SCMP_SYS(bind), 3},
        {SYS_CONNECT, SCMP_SYS(connect), 3}, {SYS_SENDTO, SCMP_SYS(sendto), 6},
        {SYS_SENDMSG, SCMP_SYS(sendmsg), 3}, {SYS_SENDMMSG, SCMP_SYS(sendmmsg), 4},
    };
    for (size_t i = 0; i < COUNT_OF(operations); i++) {
        if (operations[i].selector != call->data.args[0])
            continue;
        uint32_t arguments[COUNT_OF(call->data.args)] = {};
        if (!caller_read_memory(call, call->data.args[1], arguments,
                                operations[i].argument_count * sizeof *arguments))
            return false;
        call->data.nr = operations[i].number;
        for (size_t j = 0; j < COUNT_OF(arguments); j++)
            call->data.args[j] = arguments[j];
        break;
    }
    return true;
}

bool caller_normalize_call(struct seccomp_notif *call)
{
    if (!caller_is_32_bit(call))
        return true;
    char *name = seccomp_syscall_resolve_num_arch(call->data.arch, call->data.nr);
    call->data.nr = name ? seccomp_syscall_resolve_name(name) : __NR_SCMP_ERROR;
    free(name);
    for (size_t i = 0; i < COUNT_OF(call->data.args); i++)
        call->data.args[i] = (uint32_t)call->data.args[i];
    if (call->data.nr == SCMP_SYS(socketcall))
        return unpack_socketcall(call);
    return true;
}

bool caller_has_other_mounts(const struct seccomp_notif *call)
{
    return !str_equal(symlink_read(str_format("/proc/%u/ns/mnt", call->pid)),
                      symlink_read("/proc/self/ns/mnt"));
}

const char *process_get_field(pid_t pid, const char *file, const char *name)
{
    struct buffer content =
        file_read_range(str_format("/proc/%d/%s", pid, file), 0, MAX_PROC_FILE_BYTES);
    const char *label = str_format("\n%s:\t", name),
               *line = strstr(buffer_get_string(&content), label);
    if (!line)
        return nullptr;
    const char *value = line + strlen(label);
    return str_ndup(value, strcspn(value, "\n"));
}

// The supervisor is a subreaper, so a daemon remains its descendant.
bool process_is_in_build(pid_t pid)
{
    long long parent = pid;
    while (parent > 1) {
        const char *text = process_get_field((pid_t)parent, "status", "PPid");
        if (!text || !str_parse_integer(text, &parent))
            return false;
        if (parent == getpid())
            return true;
    }
    return false;
}
