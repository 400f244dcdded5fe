// Resolves a path as the kernel would for the process that made a system call.
#include "base/descriptor.h"
#include "libexec/supervisor/supervisor.h"

#include "base/file.h"
#include "base/path.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

constexpr int MAX_SYMLINKS = 40;

// These are defined here because older systems' headers lack them.
constexpr long SYSCALL_OPENAT2 = 437;
constexpr __u64 OPENAT2_NO_SYMLINKS = 0x04;

// The kernel does not report a path longer than PATH_MAX, and configure scripts create such paths.
// Returns the nearest ancestor that it does report, with one placeholder name for each level below.
static const char *abbreviate_long_path(const char *proc_link)
{
    AUTO_CLOSE int directory = open(proc_link, O_PATH | O_DIRECTORY | O_CLOEXEC);
    if (directory < 0) // a file: its directory was checked when it was created
        return ANONYMOUS_FILE;
    for (struct buffer placeholders = {};;) {
        int parent = openat(directory, "..", O_PATH | O_CLOEXEC);
        if (parent < 0)
            return nullptr;
        close(directory);
        directory = parent;
        buffer_add(&placeholders, "/...");
        const char *ancestor = symlink_read(str_format("/proc/self/fd/%d", directory));
        if (ancestor)
            return str_format("%s%s", ancestor, placeholders.bytes);
        if (errno != ENAMETOOLONG)
            return nullptr;
    }
}

// Returns true if `proc_link`, which points to `target`, refers to a file that has no path.
static bool is_anonymous(const char *proc_link, const char *target)
{
    if (target[0] != '/')
        return strchr(target, ':'); // as in pipe:[123]
    struct stat status;
    return str_ends_with(target, " (deleted)") && stat(proc_link, &status) == 0 &&
           !S_ISDIR(status.st_mode);
}

static const char *resolve_descriptor(const struct seccomp_notif *call, int descriptor)
{
    const char *proc_link = descriptor == AT_FDCWD
                                ? str_format("/proc/%u/cwd", call->pid)
                                : str_format("/proc/%u/fd/%d", call->pid, descriptor);
    const char *target = symlink_read(proc_link);
    if (target)
        return is_anonymous(proc_link, target) ? ANONYMOUS_FILE : target;
    if (errno == ENAMETOOLONG)
        return abbreviate_long_path(proc_link);
    errno = errno == ENOENT ? EBADF : EPERM;
    return nullptr;
}

// For most paths, this one system call saves a readlink for each component.
static bool may_contain_symlink(const char *path)
{
    const __u64 how[] = {O_PATH | O_CLOEXEC, 0, OPENAT2_NO_SYMLINKS}; // struct open_how
    AUTO_CLOSE int descriptor = (int)syscall(SYSCALL_OPENAT2, AT_FDCWD, path, how, sizeof how);
    return descriptor < 0 && errno != ENOENT;
}

// Applies the path component `name` to `directory`, without accessing the file system.
static const char *append_component(const char *directory, const char *name)
{
    if (str_equal(name, ".."))
        return path_dirname(directory);
    return str_equal(name, ".") ? directory : path_join(directory, name);
}

// realpath(3) is unsuitable: the last component may not exist, and /proc/self must refer to the
// caller.
const char *caller_resolve_path(const struct seccomp_notif *call, int directory, const char *path,
                                bool follows_symlink, const char *opaque_directory)
{
    const char *resolved = path[0] == '/' ? "/" : resolve_descriptor(call, directory);
    if (!resolved || str_equal(resolved, ANONYMOUS_FILE) || !*path)
        return resolved;
    bool reads_symlinks = may_contain_symlink(path_join(resolved, path));
    int symlink_count = 0;
    for (path += strspn(path, "/"); *path; path += strspn(path, "/")) {
        const char *name = str_ndup(path, strcspn(path, "/"));
        path += strlen(name);
        const char *next = append_component(resolved, name);
        if (str_equal(resolved, opaque_directory) && !is_word_in(name, ". .."))
            return next;
        if (str_equal(next, "/proc/self") || str_equal(next, "/proc/thread-self"))
            next = str_format("/proc/%u", call->pid);
        bool is_last_component = !path[strspn(path, "/")];
        const char *target = reads_symlinks && (follows_symlink || !is_last_component)
                                 ? symlink_read(next)
                                 : nullptr;
        if (!target) {
            resolved = next;
        } else if (path_is_within(next, "/proc") && is_anonymous(next, target)) {
            return ANONYMOUS_FILE;
        } else if (++symlink_count > MAX_SYMLINKS) {
            errno = ELOOP;
            return nullptr;
        } else {
            resolved = target[0] == '/' ? "/" : resolved;
            path = str_format("%s%s", target, path);
        }
    }
    return resolved;
}
