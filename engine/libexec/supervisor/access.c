// Decides which canonical paths a build may read and modify.
#include "libexec/supervisor/supervisor.h"

#include "base/path.h"
#include "sandbox/devices.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static bool is_within_any(const char *path, string_list directories)
{
    EACH (directory, directories)
        if (path_is_within(path, *directory))
            return true;
    return false;
}

static bool is_own_scratch_path(const struct supervisor *supervisor, const char *path)
{
    const char *entry = scratch_find_entry(supervisor, path);
    return entry && scratch_owns_entry(entry);
}

static bool is_on_private_mount(const struct supervisor *supervisor, const char *path)
{
    EACH (mount, supervisor->private_mounts) {
        struct stat root, status = {};
        if (!path_is_within(path, *mount) || stat(*mount, &root) != 0)
            continue;
        // Each level takes a single call, because another process may remove a file between two
        // calls.
        const char *existing = path;
        while (lstat(existing, &status) != 0 && !str_equal(existing, "/"))
            existing = path_dirname(existing);
        if (status.st_dev == root.st_dev)
            return true;
    }
    return false;
}

bool can_modify_path(struct supervisor *supervisor, const char *path, bool modifies_parent)
{
    if (supervisor->guard_only || str_equal(path, ANONYMOUS_FILE) ||
        is_within_any(modifies_parent ? path_dirname(path) : path, supervisor->writable))
        return true;
    if (supervisor->install_directory && path_is_within(path, supervisor->install_directory))
        return true;
    if (!modifies_parent && (is_word_in(path, BASIC_DEVICES) || str_starts_with(path, "/dev/pts/")))
        return true;
    return is_own_scratch_path(supervisor, path) || is_on_private_mount(supervisor, path);
}

// An example is /proc/PID/task/TID/comm, which a program writes to set the name of a thread.
static bool is_own_process_file(const char *path)
{
    if (!str_starts_with(path, "/proc/"))
        return false;
    long pid = strtol(path + strlen("/proc/"), nullptr, 10);
    return pid > 0 && process_is_in_build((pid_t)pid);
}

bool can_open_for_writing(struct supervisor *supervisor, const char *path, int flags)
{
    if (can_modify_path(supervisor, path, false) || is_own_process_file(path))
        return true;
    if ((flags & O_TMPFILE) == O_TMPFILE)
        return string_list_contains(supervisor->scratch_directories, path);
    return devices_is_accelerator(path) && path_exists(path);
}

// A scratch directory can be listed, so that a build can find its own files there with a glob.
bool can_read_path(struct supervisor *supervisor, const char *path)
{
    if (can_modify_path(supervisor, path, false) ||
        string_list_contains(supervisor->scratch_directories, path))
        return true;
    for (; !map_get(&supervisor->readable, path); path = path_dirname(path))
        if (str_equal(path, "/"))
            return false;
    return true;
}

// With `guard_only` the build may write anywhere, so only the system's directories count.
bool is_stable_path(const struct supervisor *supervisor, const char *path)
{
    if (path[0] != '/' || path_is_within(path, "/proc") || path_is_within(path, "/dev"))
        return false;
    if (supervisor->install_directory &&
        path_is_within(path, path_dirname(supervisor->install_directory)))
        return false;
    if (supervisor->guard_only)
        return is_within_any(path, STRING_LIST("/usr", "/lib", "/lib64", "/bin", "/sbin", "/etc"));
    return !is_within_any(path, supervisor->writable) && !scratch_find_entry(supervisor, path);
}

// On a read-only mount, access(2) reports EACCES in preference to EROFS.
bool permissions_allow_change(const char *path, bool modifies_parent)
{
    const char *modified_path = modifies_parent || !path_exists(path) ? path_dirname(path) : path;
    return access(modified_path, W_OK) == 0 || errno == EROFS;
}
