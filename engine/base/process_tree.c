#include "base/process_tree.h"

#include "base/descriptor.h"
#include "base/directory.h"
#include "base/file.h"

#include <fcntl.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

// Indices of the fields of /proc/<pid>/stat that follow the program's name.
enum { STATE = 0, PARENT = 1, START_TIME = 19 };

constexpr size_t MAX_STAT_BYTES = 1024;
constexpr long PIDFD_SEND_SIGNAL =
    424; // the system call's number, which older headers do not define
constexpr long GRACE_NANOSECONDS = 20L * 1000 * 1000;

// Returns an empty list if the process `pid` is not visible.
static string_list read_stat_fields(const char *pid)
{
    const char *name_end =
        strrchr(file_read_range(str_format("/proc/%s/stat", pid), 0, MAX_STAT_BYTES).bytes, ')');
    string_list fields = str_split(name_end, ") ");
    return fields.count > START_TIME ? fields : (string_list){};
}

bool proc_matches_pid_namespace(void)
{
    return str_equal(symlink_read("/proc/self"), str_format("%d", getpid()));
}

const char *process_get_start_time(pid_t pid)
{
    string_list fields =
        proc_matches_pid_namespace() ? read_stat_fields(str_format("%d", pid)) : (string_list){};
    if (!fields.count)
        return nullptr;
    return str_equal(fields.items[STATE], "Z") ? "ended" : fields.items[START_TIME];
}

void descendants_become_subreaper(void)
{
    prctl(PR_SET_CHILD_SUBREAPER, 1);
}

static void kill_process(const char *name, pid_t pid)
{
    AUTO_CLOSE int directory = open(str_format("/proc/%s", name), O_RDONLY | O_CLOEXEC);
    if (proc_matches_pid_namespace())
        kill(pid, SIGKILL);
    else
        syscall(PIDFD_SEND_SIGNAL, directory, SIGKILL, nullptr, 0);
}

void descendants_wait_briefly(void)
{
    sigset_t child_signal;
    sigemptyset(&child_signal);
    sigaddset(&child_signal, SIGCHLD);
    for (pid_t reaped_pid; (reaped_pid = waitpid(-1, nullptr, WNOHANG)) >= 0;)
        if (!reaped_pid &&
            sigtimedwait(&child_signal, nullptr, &(struct timespec){0, GRACE_NANOSECONDS}) < 0)
            return;
}

// Only children are killed. Their children are then reparented to this process for the next round.
void descendants_kill(void)
{
    for (pid_t reaped_pid; (reaped_pid = waitpid(-1, nullptr, WNOHANG)) >= 0;) {
        if (reaped_pid)
            continue;
        struct arena_mark mark = arena_get_mark();
        const char *self = symlink_read("/proc/self");
        string_list names = directory_list_names("/proc");
        EACH (name, names) {
            long long pid;
            string_list fields =
                str_parse_integer(*name, &pid) ? read_stat_fields(*name) : (string_list){};
            if (fields.count && str_equal(fields.items[PARENT], self))
                kill_process(*name, (pid_t)pid);
        }
        arena_release(mark);
        usleep(1000);
    }
}
