#include "base/lock.h"

#include "base/descriptor.h"
#include "base/directory.h"
#include "base/file.h"
#include "base/interrupt.h"
#include "base/parallel.h"
#include "base/path.h"
#include "base/process_tree.h"
#include "base/shared_group.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

constexpr int HEARTBEAT_MILLISECONDS = 3000;
constexpr int MIN_RETRY_MILLISECONDS = 5;
constexpr int MAX_RETRY_MILLISECONDS = 500;
constexpr int MAX_BREAK_DEPTH = 4;

// The fields of a token. A token is short enough to fit in the inode, so a lease needs no free
// block.
enum { BOOT_ID, PID_NAMESPACE, PID, START_TIME, HAS_FCNTL_LOCK, TOKEN_FIELD_COUNT };

static const char *create_token(bool has_fcntl_lock)
{
    struct stat pid_namespace = {};
    stat("/proc/self/ns/pid", &pid_namespace);
    const char *start = process_get_start_time(getpid());
    return str_format(
        "%.13s:%lx:%d:%s:%d", file_read_range("/proc/sys/kernel/random/boot_id", 0, 13).bytes,
        (unsigned long)pid_namespace.st_ino, getpid(), start ? start : "0", has_fcntl_lock);
}

// Uses the file server's clock, which all nodes share.
static bool has_expired(const struct lock *lock, const char *lease)
{
    struct stat lease_status, now;
    if (lstat(lease, &lease_status) != 0 || futimens(lock->descriptor, nullptr) != 0 ||
        fstat(lock->descriptor, &now) != 0)
        return false;
    // After the clock was set back, the lease's time is in the future. Its timeout restarts now.
    if (lease_status.st_mtime > now.st_mtime)
        utimensat(AT_FDCWD, lease, nullptr, AT_SYMLINK_NOFOLLOW);
    return now.st_mtime - lease_status.st_mtime > LEASE_SECONDS;
}

static bool is_stale(const struct lock *lock, const char *lease, const char *token)
{
    string_list holder = str_split(token, ":"), self = str_split(lock->token, ":");
    long long pid;
    if (holder.count != TOKEN_FIELD_COUNT || self.count != TOKEN_FIELD_COUNT ||
        !str_equal(holder.items[BOOT_ID], self.items[BOOT_ID]) ||
        !str_parse_integer(holder.items[PID], &pid) || pid <= 0)
        return has_expired(lock, lease);
    if (!str_equal(holder.items[PID_NAMESPACE], self.items[PID_NAMESPACE])) {
        // On one node fcntl locks are exclusive, so the holder has lost the one that we have.
        if (str_equal(holder.items[HAS_FCNTL_LOCK], "1") &&
            str_equal(self.items[HAS_FCNTL_LOCK], "1"))
            return true;
        return has_expired(lock, lease);
    }
    const char *start_time = process_get_start_time((pid_t)pid);
    if (start_time)
        return !str_equal(start_time, holder.items[START_TIME]);
    // /proc may hide other users' processes.
    if (kill((pid_t)pid, 0) != 0 && errno == ESRCH)
        return true;
    return has_expired(lock, lease);
}

// Sets errno to EEXIST if another process holds `lease`. Breaking a lease requires a second lease:
// otherwise the slower of two processes would remove the faster one's new lease.
static bool try_lease(const struct lock *lock, const char *lease, int depth)
{
    if (symlink(lock->token, lease) == 0)
        return true;
    if (errno != EEXIST)
        return false;
    const char *holder = symlink_read(lease), *break_lease = str_format("%s~", lease);
    bool is_acquired = false;
    if (holder && depth < MAX_BREAK_DEPTH && is_stale(lock, lease, holder) &&
        try_lease(lock, break_lease, depth + 1)) {
        is_acquired = str_equal(symlink_read(lease), holder) && rename(break_lease, lease) == 0;
        if (!is_acquired)
            unlink(break_lease);
    }
    errno = EEXIST;
    return is_acquired;
}

// The previous holder may have removed the file after this process opened it.
static bool is_lock_file_current(const struct lock *lock)
{
    struct stat opened_status, current_status;
    AUTO_CLOSE int reopened =
        open(lock->path, O_RDONLY | O_CLOEXEC); // open() bypasses NFS's caches
    return reopened >= 0 && fstat(lock->descriptor, &opened_status) == 0 &&
           fstat(reopened, &current_status) == 0 && opened_status.st_ino == current_status.st_ino;
}

enum attempt { ATTEMPT_ACQUIRED, ATTEMPT_BUSY, ATTEMPT_FAILED };

static enum attempt try_lock(struct lock *lock, struct error *error)
{
    lock->descriptor = open(lock->path, O_RDWR | O_CREAT | O_CLOEXEC | O_NOFOLLOW, 0666);
    if (lock->descriptor < 0) {
        error_set_system(error, "cannot write %s", lock->path);
        return ATTEMPT_FAILED;
    }
    file_apply_shared_group(lock->path);
    bool has_fcntl_lock =
        fcntl(lock->descriptor, F_OFD_SETLK, &(struct flock){.l_type = F_WRLCK}) == 0;
    if ((!has_fcntl_lock && (errno == EAGAIN || errno == EACCES)) || !is_lock_file_current(lock))
        return ATTEMPT_BUSY;
    lock->token = create_token(has_fcntl_lock);
    if (!try_lease(lock, lock->lease_path, 0)) {
        bool is_busy = errno == EEXIST;
        error_set_system(error, "cannot write %s", lock->lease_path);
        return is_busy ? ATTEMPT_BUSY : ATTEMPT_FAILED;
    }
    if (is_lock_file_current(lock))
        return ATTEMPT_ACQUIRED;
    unlink(lock->lease_path);
    return ATTEMPT_BUSY;
}

static void *refresh_lease(void *context)
{
    struct lock *lock = context;
    sem_post(&lock->heartbeat_started);
    while (poll(&(struct pollfd){lock->stop_pipe[0], POLLIN, 0}, 1, HEARTBEAT_MILLISECONDS) <= 0)
        utimensat(AT_FDCWD, lock->lease_path, nullptr, AT_SYMLINK_NOFOLLOW);
    return nullptr;
}

[[nodiscard]] static bool start_heartbeat(struct lock *lock)
{
    if (sem_init(&lock->heartbeat_started, 0, 0) != 0 || pipe2(lock->stop_pipe, O_CLOEXEC) != 0)
        return false;
    if (!thread_start(&lock->heartbeat_thread, refresh_lease, lock))
        return false;
    // A thread that is still starting may hold a lock of the C library when the caller forks.
    TEMP_FAILURE_RETRY(sem_wait(&lock->heartbeat_started));
    return true;
}

bool lock_acquire(struct lock *lock, const char *path, lock_wait_callback *should_wait,
                  void *context, struct error *error)
{
    *lock = (struct lock){.path = path, .lease_path = str_format("%s~lease", path)};
    if (!directory_create(path_dirname(path), error))
        return false;
    int delay = MIN_RETRY_MILLISECONDS;
    for (;;) {
        enum attempt attempt = try_lock(lock, error);
        if (attempt == ATTEMPT_ACQUIRED && start_heartbeat(lock))
            return true;
        descriptor_close(&lock->descriptor);
        if (attempt == ATTEMPT_ACQUIRED) {
            unlink(lock->lease_path);
            return fail(error, STATUS_GENERAL, "cannot start a thread to refresh the lock %s",
                        path);
        }
        if (attempt == ATTEMPT_FAILED)
            return false;
        if (should_wait && !should_wait(context))
            return fail(error, STATUS_GENERAL, "another process holds %s", path);
        should_wait = nullptr;
        poll(nullptr, 0, delay);
        if (is_interrupted())
            return fail_interrupted(error);
        if (delay < MAX_RETRY_MILLISECONDS)
            delay += delay / 4;
    }
}

bool lock_is_held(const struct lock *lock)
{
    return str_equal(symlink_read(lock->lease_path), lock->token);
}

void lock_release(struct lock *lock, bool keep_file)
{
    close(lock->stop_pipe[1]);
    pthread_join(lock->heartbeat_thread, nullptr);
    close(lock->stop_pipe[0]);
    if (lock_is_held(lock)) {
        if (!keep_file)
            unlink(lock->path);
        unlink(lock->lease_path);
    }
    close(lock->descriptor);
}

bool lock_do_not_wait(void *)
{
    return false;
}
