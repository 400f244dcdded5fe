// A signal that arrives while a call waits for the supervisor makes it fail with EINTR, if the
// handler lacks SA_RESTART. No program expects that from mkdir or open, and no seccomp flag
// prevents it. So the supervisor traces the few processes that expect asynchronous signals, and at
// each signal tells the kernel to restart such a call after the handler. It detaches at exec, which
// resets the handlers, and whenever a debugger in the build attaches to the process.
#include "libexec/supervisor/supervisor.h"

#ifdef __x86_64__

#include "base/directory.h"
#include "base/file.h"

#include <fcntl.h>
#include <seccomp.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/ptrace.h>
#include <sys/user.h>
#include <sys/wait.h>

// The kernel's internal error codes.
constexpr int ERESTARTSYS = 512;    // restarts the call if the handler has SA_RESTART
constexpr int ERESTARTNOINTR = 513; // always restarts the call

constexpr unsigned CODE_SEGMENT_32_BIT = 0x23;

struct tracee {
    pid_t thread;
    bool is_detaching;
    __u64 attach_call_id; // of a ptrace call that waits for the detach, if `has_attach_call`
    bool has_attach_call;
    // The last socket call that reached the kernel, where it may block.
    struct seccomp_data socket_call;
    ino_t socket_inode;
};

static LIST(struct tracee) tracees;

// The calls that send a signal. `target` and `signal` are indexes of the call's arguments.
static const struct {
    int number;
    unsigned target, signal;
} sending_calls[] = {
    {SCMP_SYS(kill), 0, 1},
    {SCMP_SYS(tkill), 0, 1},
    {SCMP_SYS(tgkill), 0, 2},
    {SCMP_SYS(rt_sigqueueinfo), 0, 1},
    {SCMP_SYS(rt_tgsigqueueinfo), 0, 2},
};

static const int timer_calls[] = {SCMP_SYS(alarm), SCMP_SYS(setitimer), SCMP_SYS(timer_create)};

void filter_add_signal_calls(void *filter)
{
    for (size_t i = 0; i < COUNT_OF(timer_calls); i++)
        seccomp_rule_add(filter, SCMP_ACT_NOTIFY, timer_calls[i], 0);
    // This omits SIGKILL, which must work when the supervisor is dead, and SIGURG, which Go's
    // runtime sends constantly to a handler with SA_RESTART.
    const scmp_datum_t signals[] = {SIGHUP, SIGINT, SIGUSR1, SIGUSR2, SIGALRM, SIGTERM};
    for (size_t i = 0; i < COUNT_OF(sending_calls); i++) {
        for (size_t j = 0; j < COUNT_OF(signals); j++)
            seccomp_rule_add(filter, SCMP_ACT_NOTIFY, sending_calls[i].number, 1,
                             SCMP_CMP(sending_calls[i].signal, SCMP_CMP_EQ, signals[j], 0));
        seccomp_rule_add(filter, SCMP_ACT_NOTIFY, sending_calls[i].number, 1,
                         SCMP_CMP(sending_calls[i].signal, SCMP_CMP_GT, SIGURG, 0));
    }
    seccomp_rule_add(filter, SCMP_ACT_NOTIFY, SCMP_SYS(rt_sigaction), 2,
                     SCMP_A0(SCMP_CMP_EQ, SIGCHLD, 0), SCMP_A1(SCMP_CMP_NE, 0, 0));
    const scmp_datum_t requests[] = {PTRACE_TRACEME, PTRACE_ATTACH, PTRACE_SEIZE};
    for (size_t i = 0; i < COUNT_OF(requests); i++)
        seccomp_rule_add(filter, SCMP_ACT_NOTIFY, SCMP_SYS(ptrace), 1,
                         SCMP_A0(SCMP_CMP_EQ, requests[i], 0));
}

static struct tracee *find_tracee(pid_t thread)
{
    EACH (tracee, tracees)
        if (tracee->thread == thread)
            return tracee;
    return nullptr;
}

static struct tracee *add_tracee(pid_t thread)
{
    struct arena *previous_arena = arena_select(arena_get_persistent());
    PUSH(tracees, (struct tracee){.thread = thread});
    arena_restore(previous_arena);
    return &tracees.items[tracees.count - 1];
}

static void remove_tracee(const struct supervisor *supervisor, pid_t thread)
{
    struct tracee *tracee = find_tracee(thread);
    if (!tracee)
        return;
    if (tracee->has_attach_call)
        (void)send_verdict(supervisor, tracee->attach_call_id,
                           VERDICT_CONTINUE); // the debugger may be gone
    *tracee = tracees.items[--tracees.count];
}

// Attaching fails harmlessly if a debugger already traces the process.
static void trace_process(pid_t thread)
{
    if (find_tracee(thread))
        return;
    string_list names = directory_list_names(str_format("/proc/%d/task", thread));
    EACH (name, names) {
        pid_t task = (pid_t)strtol(*name, nullptr, 10);
        if (ptrace(PTRACE_SEIZE, task, 0L, (long)(PTRACE_O_TRACECLONE | PTRACE_O_TRACEEXEC)) == 0)
            add_tracee(task);
    }
}

static bool has_handler(pid_t process, int signal)
{
    if (signal < 1 || signal >= NSIG)
        return false;
    const char *mask = process_get_field(process, "status", "SigCgt");
    return mask && (strtoull(mask, nullptr, 16) >> (signal - 1) & 1);
}

// The kernel's struct sigaction starts with the handler and the flags, one word each.
static bool installs_interrupting_handler(const struct seccomp_notif *call)
{
    union {
        uint64_t wide[2];
        uint32_t narrow[2];
    } action;
    if (!caller_read_memory(call, call->data.args[1], &action, sizeof action))
        return false;
    uint64_t handler = caller_is_32_bit(call) ? action.narrow[0] : action.wide[0];
    uint64_t flags = caller_is_32_bit(call) ? action.narrow[1] : action.wide[1];
    return handler > (uintptr_t)SIG_IGN && !(flags & SA_RESTART);
}

// A thread has one tracer, and can be detached only while it is stopped.
static int detach_for_debugger(const struct seccomp_notif *call)
{
    bool is_caller = call->data.args[0] == PTRACE_TRACEME;
    struct tracee *tracee = find_tracee((pid_t)(is_caller ? call->pid : call->data.args[1]));
    if (!tracee || tracee->has_attach_call || ptrace(PTRACE_INTERRUPT, tracee->thread, 0L, 0L) != 0)
        return VERDICT_CONTINUE;
    tracee->is_detaching = true;
    if (tracee->thread == (pid_t)call->pid)
        return ERESTARTNOINTR; // the thread stops as it leaves the call, and then repeats it
    tracee->attach_call_id = call->id;
    tracee->has_attach_call = true;
    return VERDICT_DEFERRED;
}

static bool is_timer_call(int number)
{
    for (size_t i = 0; i < COUNT_OF(timer_calls); i++)
        if (timer_calls[i] == number)
            return true;
    return false;
}

int check_signal_call(struct supervisor *, const struct seccomp_notif *call)
{
    int number = call->data.nr;
    if (number == SCMP_SYS(ptrace))
        return detach_for_debugger(call);
    if (is_timer_call(number) ||
        (number == SCMP_SYS(rt_sigaction) && installs_interrupting_handler(call)))
        trace_process((pid_t)call->pid);
    for (size_t i = 0; i < COUNT_OF(sending_calls); i++) {
        pid_t target = (pid_t)call->data.args[sending_calls[i].target];
        if (sending_calls[i].number == number && target > 0 && !find_tracee(target) &&
            has_handler(target, (int)call->data.args[sending_calls[i].signal]) &&
            process_is_in_build(target))
            trace_process(target);
    }
    return VERDICT_CONTINUE;
}

static ino_t get_socket_inode(const struct seccomp_notif *call)
{
    struct stat status = {};
    stat(str_format("/proc/%u/fd/%d", call->pid, (int)call->data.args[0]), &status);
    return status.st_ino;
}

void signals_record_continued_call(const struct seccomp_notif *call)
{
    if (!is_addressed_socket_call(call))
        return;
    struct tracee *tracee = find_tracee((pid_t)call->pid);
    if (!tracee)
        return;
    tracee->socket_call = call->data;
    tracee->socket_inode = get_socket_inode(call);
}

// Returns true if `call` could have been waiting in the kernel, where EINTR is the correct result.
static bool socket_call_may_have_blocked(const struct tracee *tracee,
                                         const struct seccomp_notif *call)
{
    int number = call->data.nr;
    const char *flags = process_get_field(
        tracee->thread, str_format("fdinfo/%d", (int)call->data.args[0]), "flags");
    if (number == SCMP_SYS(bind) || (flags && (strtol(flags, nullptr, 8) & O_NONBLOCK)))
        return false;
    if (number == SCMP_SYS(sendto) && !call->data.args[4])
        return true; // the filter does not send this call to the supervisor
    // The tracee's first such call may have begun before the attach.
    return !tracee->socket_inode ||
           (tracee->socket_call.nr == number && tracee->socket_inode == get_socket_inode(call));
}

static bool should_restart(const struct supervisor *supervisor, const struct tracee *tracee,
                           const struct seccomp_notif *call)
{
    int number = call->data.nr;
    if (is_addressed_socket_call(call))
        return supervisor->checks_sockets && !socket_call_may_have_blocked(tracee, call);
    for (size_t i = 0; i < COUNT_OF(sending_calls); i++)
        if (sending_calls[i].number == number)
            return true;
    return is_timer_call(number) || number == SCMP_SYS(rt_sigaction) ||
           number == SCMP_SYS(ptrace) || number == SCMP_SYS(socket) ||
           number == SCMP_SYS(fgetxattr) || file_call_is_uninterruptible(call);
}

static void restart_interrupted_call(const struct supervisor *supervisor,
                                     const struct tracee *tracee)
{
    struct user_regs_struct registers;
    if (ptrace(PTRACE_GETREGS, tracee->thread, 0L, &registers) != 0 ||
        (int)registers.orig_rax < 0 || (int)registers.rax != -ERESTARTSYS)
        return;
    struct seccomp_notif call = {.pid = (__u32)tracee->thread};
    if (registers.cs == CODE_SEGMENT_32_BIT)
        call.data = (struct seccomp_data){.arch = SCMP_ARCH_X86,
                                          .args = {registers.rbx, registers.rcx, registers.rdx,
                                                   registers.rsi, registers.rdi, registers.rbp}};
    else
        call.data = (struct seccomp_data){.arch = SCMP_ARCH_X86_64,
                                          .args = {registers.rdi, registers.rsi, registers.rdx,
                                                   registers.r10, registers.r8, registers.r9}};
    call.data.nr = (int)registers.orig_rax;
    if (!caller_normalize_call(&call) || !should_restart(supervisor, tracee, &call))
        return;
    registers.rax = (unsigned long long)-ERESTARTNOINTR;
    ptrace(PTRACE_SETREGS, tracee->thread, 0L, &registers);
}

void signals_handle_wait_status(struct supervisor *supervisor, pid_t thread, int status)
{
    if (!WIFSTOPPED(status)) {
        remove_tracee(supervisor, thread);
        return;
    }
    struct tracee *tracee = find_tracee(thread);
    if (!tracee) // a new thread of a traced process
        tracee = add_tracee(thread);
    int event = status >> 16;
    long signal = event ? 0 : WSTOPSIG(status);
    if (signal)
        restart_interrupted_call(supervisor, tracee);
    if (event == PTRACE_EVENT_EXEC || tracee->is_detaching) {
        unsigned long former_thread = (unsigned long)thread; // exec gives it the leader's ID
        if (event == PTRACE_EVENT_EXEC)
            ptrace(PTRACE_GETEVENTMSG, thread, 0L, &former_thread);
        ptrace(PTRACE_DETACH, thread, 0L, signal);
        remove_tracee(supervisor, thread);
        remove_tracee(supervisor, (pid_t)former_thread);
    } else if (event == PTRACE_EVENT_STOP && WSTOPSIG(status) != SIGTRAP) {
        ptrace(PTRACE_LISTEN, thread, 0L, 0L); // stopped by job control
    } else {
        ptrace(PTRACE_CONT, thread, 0L, signal);
    }
}

#else // Other architectures decide on the restart before a tracer sees the signal.

void filter_add_signal_calls(void *)
{
}

int check_signal_call(struct supervisor *, const struct seccomp_notif *)
{
    return VERDICT_CONTINUE;
}

void signals_record_continued_call(const struct seccomp_notif *)
{
}

void signals_handle_wait_status(struct supervisor *, pid_t, int)
{
}

#endif
