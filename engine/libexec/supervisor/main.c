// eb-lite-supervisor NAME=VALUE... -- PROGRAM...
// Runs PROGRAM, checks its system calls, and kills every process that it leaves running.
//
//   checks        any of: files, sockets, landlock, mounts, guard-only; see struct supervisor
//   channel, lock, network, install, guarded, replacement, writable
//                 the members of struct sandbox_policy; see supervisor_build_command()
//   readable      a path that Landlock lets the build read
//   scratch       a temporary directory that the build shares with other programs
//   tmpfs         a temporary directory that is private to the build
//   broker        1 to serve the supervisor inside a user namespace; see identities.c
//   wait-briefly  1 if the descendants exit by themselves soon after PROGRAM has succeeded
//
// The settings writable, readable, scratch and tmpfs may be repeated.
#include "base/path.h"
#include "base/process.h"
#include "base/process_tree.h"
#include "libexec/supervisor/supervisor.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sched.h>
#include <semaphore.h>
#include <signal.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

constexpr int WAIT_BATCH_SIZE = 16;
constexpr size_t CHILD_STACK_BYTES = 256 * 1024;
constexpr int EXIT_CANNOT_START = 126;

// These are newer than some systems' headers. The supervisor also works on kernels without them.
constexpr unsigned long WAIT_KILLABLE_RECV = 1UL << 5;
constexpr unsigned long NOTIF_SET_FLAGS = SECCOMP_IOW(4, __u64);
constexpr unsigned long NOTIF_SYNC_WAKE_UP = 1;

// The state of the program's start, in memory that is shared with the child.
struct launch {
    char **program;
    struct sock_fprog filter;
    int ruleset, listener;
    sem_t confinement_done;    // is posted once `listener` or `failed_action` is set
    const char *failed_action; // completes "cannot ..."
    int failure_errno;
};

static int install_filter(const struct sock_fprog *filter)
{
    // Without SPEC_ALLOW, kernels before 5.16 slow every filtered process down.
    unsigned long flags = SECCOMP_FILTER_FLAG_NEW_LISTENER | SECCOMP_FILTER_FLAG_SPEC_ALLOW;
    long listener =
        syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, flags | WAIT_KILLABLE_RECV, filter);
    if (listener < 0 && errno == EINVAL)
        listener = syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, flags, filter);
    return (int)listener;
}

// Runs in the child. The child shares the descriptor table until its exec, which is how the
// listener reaches the supervisor. The filter may send that exec to the supervisor, which therefore
// waits only for `confinement_done`.
static int start_program(void *context)
{
    struct launch *launch = context;
    sigset_t empty_set;
    sigemptyset(&empty_set);
    sigprocmask(SIG_SETMASK, &empty_set, nullptr);
    setpgid(0, 0);
    if (launch->filter.len)
        prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
    if (launch->ruleset >= 0 && !landlock_enforce_ruleset(launch->ruleset))
        launch->failed_action = "enter Landlock";
    else if (launch->filter.len && (launch->listener = install_filter(&launch->filter)) < 0)
        launch->failed_action = "install a seccomp filter with a supervisor";
    launch->failure_errno = errno;
    sem_post(&launch->confinement_done);
    if (launch->failed_action)
        return EXIT_CANNOT_START;
    execv(launch->program[0], launch->program);
    launch->failure_errno = errno;
    launch->failed_action = "run the program";
    return EXIT_CANNOT_START;
}

static void handle_notification(struct supervisor *supervisor)
{
    struct seccomp_notif call = {};
    if (ioctl(supervisor->listener, SECCOMP_IOCTL_NOTIF_RECV, &call) != 0)
        return; // a signal has interrupted the call
    typeof(check_file_call) *const checkers[] = {check_file_call, check_socket_call,
                                                 check_identity_call, check_signal_call};
    scratch_complete_claims((pid_t)call.pid);
    int verdict =
        caller_normalize_call(&call) ? VERDICT_CONTINUE : check_unreadable_call(supervisor, &call);
    for (size_t i = 0; i < COUNT_OF(checkers) && verdict == VERDICT_CONTINUE; i++)
        verdict = checkers[i](supervisor, &call);
    if (send_verdict(supervisor, call.id, verdict) && verdict == VERDICT_CONTINUE)
        signals_record_continued_call(&call);
}

// Returns the exit code of `program`, as a shell would, or -1 while it runs.
static int handle_signal(struct supervisor *supervisor, pid_t program, int signals)
{
    struct signalfd_siginfo received;
    if (read(signals, &received, sizeof received) != sizeof received)
        return -1;
    if (received.ssi_signo != SIGCHLD)
        return 128 + (int)received.ssi_signo;
    int status;
    pid_t child;
    // A traced thread can stop again at once, so calls are answered between batches.
    for (int i = 0; i < WAIT_BATCH_SIZE; i++) {
        if ((child = waitpid(-1, &status, WNOHANG | __WALL)) <= 0)
            return -1;
        signals_handle_wait_status(supervisor, child, status);
        if (child == program && !WIFSTOPPED(status))
            return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
    }
    raise(SIGCHLD);
    return -1;
}

static int run_event_loop(struct supervisor *supervisor, pid_t program, int signals, int broker)
{
    ioctl(supervisor->listener, NOTIF_SET_FLAGS, NOTIF_SYNC_WAKE_UP);
    enum { POLL_SIGNALS, POLL_LISTENER, POLL_BROKER };
    struct pollfd descriptors[] = {
        {signals, POLLIN, 0}, {supervisor->listener, POLLIN, 0}, {broker, POLLIN, 0}};
    int exit_code = -1;
    while (exit_code < 0) {
        if (TEMP_FAILURE_RETRY(poll(descriptors, COUNT_OF(descriptors), -1)) < 0)
            return EXIT_CANNOT_START;
        struct arena_mark mark = arena_get_mark();
        if (descriptors[POLL_LISTENER].revents & POLLIN)
            handle_notification(supervisor);
        else if (descriptors[POLL_LISTENER].revents)
            descriptors[POLL_LISTENER].fd = -1;
        if (descriptors[POLL_BROKER].revents)
            broker_serve_request(broker);
        if (descriptors[POLL_SIGNALS].revents)
            exit_code = handle_signal(supervisor, program, signals);
        arena_release(mark);
    }
    return exit_code;
}

static string_list get_canonical_paths(kv_list settings, const char *name)
{
    string_list paths = kv_list_get_all(settings, name), canonical = {};
    EACH (path, paths)
        string_list_add_all(&canonical, STRING_LIST(path_realpath(*path)));
    return canonical;
}

static struct supervisor create_supervisor(kv_list settings, const char *checks)
{
    const char *install_directory = kv_list_get(settings, "install");
    const char *replacement = kv_list_get(settings, "replacement");
    struct supervisor supervisor = {
        .checks_files = is_word_in("files", checks),
        .checks_sockets = is_word_in("sockets", checks),
        .uses_landlock = is_word_in("landlock", checks),
        .uses_mounts = is_word_in("mounts", checks),
        .guard_only = is_word_in("guard-only", checks),
        .allows_network = kv_list_get_number(settings, "network"),
        .channel = (int)kv_list_get_number(settings, "channel"),
        .broker = is_word_in("mounts", checks) ? broker_inherit() : -1,
        .writable = get_canonical_paths(settings, "writable"),
        .scratch_directories = get_canonical_paths(settings, "scratch"),
        .private_mounts = get_canonical_paths(settings, "tmpfs"),
        .install_directory = install_directory ? path_realpath(install_directory) : nullptr,
        .old_installation = {.descriptor = -1,
                             .replacement = replacement ? path_realpath(replacement) : nullptr},
    };
    string_list readable = kv_list_get_all(settings, "readable");
    EACH (path, readable)
        map_put(&supervisor.readable, *path, *path);
    if (supervisor.install_directory && kv_list_get_number(settings, "guarded"))
        supervisor.old_installation.descriptor =
            open(supervisor.install_directory, O_PATH | O_CLOEXEC);
    if (supervisor.checks_sockets)
        supervisor.host_addresses = list_host_addresses();
    return supervisor;
}

// Blocks the signals that the supervisor reads from a signalfd, and returns them.
static sigset_t block_handled_signals(void)
{
    sigset_t signals;
    sigemptyset(&signals);
    const int numbers[] = {SIGCHLD, SIGTERM, SIGINT, SIGHUP};
    for (size_t i = 0; i < COUNT_OF(numbers); i++)
        sigaddset(&signals, numbers[i]);
    sigprocmask(SIG_BLOCK, &signals, nullptr);
    return signals;
}

// The timeout detects a child that was killed before it could post the semaphore.
[[nodiscard]] static bool wait_for_confinement(struct launch *launch, pid_t child,
                                               struct error *error)
{
    while (sem_timedwait(&launch->confinement_done, &(struct timespec){time(nullptr) + 2, 0}) != 0)
        if (waitpid(child, nullptr, WNOHANG) != 0)
            return fail(error, STATUS_HOST, "%s was killed before it could start",
                        launch->program[0]);
    return true;
}

[[nodiscard]] static bool run_supervised_program(kv_list settings, char **program, int *exit_code,
                                                 struct error *error)
{
    sigset_t handled_signals = block_handled_signals();
    prctl(PR_SET_PDEATHSIG, SIGTERM);
    descendants_become_subreaper();
    if (kv_list_get_number(settings, "lock"))
        fcntl((int)kv_list_get_number(settings, "lock"), F_SETFD, FD_CLOEXEC);

    const char *checks = kv_list_get(settings, "checks");
    if (*checks && !proc_matches_pid_namespace())
        return fail(error, STATUS_HOST, "/proc belongs to another PID namespace");
    struct supervisor supervisor = create_supervisor(settings, checks);
    struct launch *launch =
        mmap(nullptr, sizeof *launch, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (launch == MAP_FAILED)
        return fail_system(error, "cannot map shared memory for the supervisor");
    *launch = (struct launch){.program = program, .ruleset = -1, .listener = -1};
    if (supervisor.uses_landlock && !landlock_create_ruleset(&supervisor, &launch->ruleset, error))
        return false;
    if (*checks && !filter_compile(&supervisor, &launch->filter, error))
        return false;
    int broker = kv_list_get_number(settings, "broker") ? broker_open() : -1;
    sem_init(&launch->confinement_done, true, 0);
    pid_t child =
        clone(start_program, (char *)arena_allocate(CHILD_STACK_BYTES) + CHILD_STACK_BYTES,
              CLONE_FILES | SIGCHLD, launch);
    if (child < 0)
        return fail_system(error, "cannot start a process for %s", program[0]);
    if (!wait_for_confinement(launch, child, error))
        return false;
    supervisor.listener = launch->listener;
    *exit_code =
        run_event_loop(&supervisor, child, signalfd(-1, &handled_signals, SFD_CLOEXEC), broker);
    if (launch->failed_action) {
        errno = launch->failure_errno;
        return fail_system(error, "cannot %s", launch->failed_action);
    }
    if (*exit_code == 0 && kv_list_get_number(settings, "wait-briefly"))
        descendants_wait_briefly();
    return true;
}

int main(int argc, char **argv)
{
    kv_list settings = {};
    int argument_index = 1;
    while (argument_index < argc && !str_equal(argv[argument_index], "--"))
        PUSH(settings, argv[argument_index++]);
    if (argument_index + 1 >= argc || !kv_list_get(settings, "checks")) {
        fputs("eb-lite-supervisor is for eb-lite's own use\n", stderr);
        return STATUS_OPTION;
    }
    int exit_code = EXIT_CANNOT_START;
    struct error error;
    if (!run_supervised_program(settings, argv + argument_index + 1, &exit_code, &error))
        fprintf(stderr, "%s\n", error.message);
    descendants_kill();
    scratch_remove_entries();
    return exit_code;
}
