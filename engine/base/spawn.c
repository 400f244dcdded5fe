// posix_spawn() is not used: before glibc 2.29 it can neither change the directory nor let the
// child inherit a close-on-exec descriptor under the same number.
#include "base/spawn.h"

#include "base/path.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <signal.h>
#include <sys/ioctl.h>
#include <sys/wait.h>
#include <unistd.h>

constexpr size_t CHILD_STACK_BYTES = (size_t)64 * 1024;
constexpr int EXIT_CANNOT_EXECUTE = 127;

struct child_state {
    const struct spawn_request *request;
    int exec_errno; // the child sets it if it cannot execute the program
};

// The parent of eb-lite may have left descriptors open, which a build must not inherit.
static void close_all_on_exec(void)
{
    DIR *open_descriptors = opendir("/proc/self/fd");
    if (!open_descriptors)
        return;
    long long number;
    for (const struct dirent *entry; (entry = readdir(open_descriptors));)
        if (str_parse_integer(entry->d_name, &number) && number > STDERR_FILENO)
            fcntl((int)number, F_SETFD, FD_CLOEXEC);
    closedir(open_descriptors);
}

[[nodiscard]] static bool set_up_descriptors(const struct spawn_request *request)
{
    for (int target = STDIN_FILENO; target <= STDERR_FILENO; target++) {
        int source = request->streams[target];
        int result = source == target ? fcntl(target, F_SETFD, 0) : dup2(source, target);
        if (result < 0)
            return false;
    }
    EACH (descriptor, request->inherited_descriptors)
        if (fcntl(*descriptor, F_SETFD, 0) != 0)
            return false;
    return true;
}

// Returns only on failure, with errno set.
[[gnu::no_sanitize_address]] static void execute_program(const struct spawn_request *request)
{
    for (int number = 1; number < NSIG; number++)
        sigaction(number, &(struct sigaction){.sa_handler = SIG_DFL}, nullptr);
    if (request->starts_session && setsid() > 0)
        ioctl(request->streams[0], TIOCSCTTY, 0);
    if (!set_up_descriptors(request))
        return;
    if (request->directory && chdir(request->directory) != 0)
        return;
    sigset_t empty_mask;
    sigemptyset(&empty_mask);
    if (sigprocmask(SIG_SETMASK, &empty_mask, nullptr) != 0)
        return;
    execve(request->arguments.items[0], (char **)request->arguments.items,
           request->environment.count ? (char **)request->environment.items : (char *[]){nullptr});
}

// The child shares its parent's memory, so it may only make system calls.
[[gnu::no_sanitize_address]] static int run_child(void *context)
{
    struct child_state *state = context;
    execute_program(state->request);
    state->exec_errno = errno;
    return EXIT_CANNOT_EXECUTE;
}

bool spawn_program(const struct spawn_request *request, pid_t *child, struct error *error)
{
    close_all_on_exec();
    struct child_state state = {.request = request};
    alignas(max_align_t) char stack[CHILD_STACK_BYTES];
    sigset_t all_signals, previous_mask;
    sigfillset(&all_signals);
    pthread_sigmask(SIG_BLOCK, &all_signals, &previous_mask); // no handler may run in the child
    *child = clone(run_child, stack + sizeof stack, CLONE_VM | CLONE_VFORK | SIGCHLD, &state);
    int spawn_errno = *child < 0 ? errno : state.exec_errno;
    if (*child > 0 && spawn_errno)
        waitpid(*child, nullptr, 0);
    pthread_sigmask(SIG_SETMASK, &previous_mask, nullptr);
    if (!spawn_errno)
        return true;

    errno = spawn_errno;
    if (request->directory && !is_directory(request->directory))
        return fail_system(error, "cannot enter %s", request->directory);
    return fail_system(error, "cannot run %s", request->arguments.items[0]);
}
