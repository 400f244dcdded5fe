#include "base/process.h"

#include "base/channel.h"
#include "base/descriptor.h"
#include "base/interrupt.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <sys/ioctl.h>
#include <sys/wait.h>
#include <unistd.h>

constexpr int EXIT_CHECK_MILLISECONDS = 50;

kv_list process_get_environment(void)
{
    return string_list_from_array((const char *const *)environ);
}

// Returns the number of bytes that were read from `stream`, which is 0 at its end.
static size_t relay_output(int stream, struct process *process)
{
    char chunk[64 * 1024];
    ssize_t count = TEMP_FAILURE_RETRY(read(stream, chunk, sizeof chunk));
    if (count <= 0)
        return 0;
    if (process->log > 0 && !descriptor_write(process->log, chunk, (size_t)count))
        process->log_errno = errno;
    if (process->output)
        buffer_add_bytes(process->output, chunk, (size_t)count);
    return (size_t)count;
}

// The child stays a zombie, so that its process ID is not reused.
static bool has_exited(pid_t child, int options)
{
    siginfo_t info = {};
    int result = waitid(P_PID, (id_t)child, &info, WEXITED | WNOWAIT | options);
    return result == 0 ? info.si_pid != 0 : errno != EINTR;
}

// Returns false if no packet is waiting or the channel is closed.
static bool dispatch_message(const struct process *process)
{
    if (!process->on_message || poll(&(struct pollfd){process->channel, POLLIN, 0}, 1, 0) <= 0)
        return false;
    struct message message;
    enum receive_result result = channel_receive(process->channel, &message);
    if (result == RECEIVE_OK)
        process->on_message(&message, process->context);
    return result != RECEIVE_CLOSED;
}

// A daemon that the program left behind may hold the pipe open, so this does not wait for the end
// of `stream`.
static void relay_until_exit(int stream, pid_t child, struct process *process)
{
    struct pollfd watched[] = {{stream, POLLIN, 0},
                               {process->on_message ? process->channel : -1, POLLIN, 0}};
    while (!is_interrupted() && !has_exited(child, watched[0].fd >= 0 ? WNOHANG : 0)) {
        if (watched[0].fd < 0 || poll(watched, COUNT_OF(watched), EXIT_CHECK_MILLISECONDS) <= 0)
            continue;
        if (watched[0].revents && !relay_output(stream, process))
            watched[0].fd = -1;
        if (watched[1].revents && !dispatch_message(process))
            watched[1].fd = -1;
    }
    while (!is_interrupted() && dispatch_message(process))
        continue;
    int unread_bytes = 0;
    ioctl(stream, FIONREAD, &unread_bytes);
    for (size_t byte_count = 1; unread_bytes > 0 && byte_count; unread_bytes -= (int)byte_count)
        byte_count = relay_output(stream, process);
}

bool process_run(struct process *process, struct error *error)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return fail_system(error, "cannot open a pipe");
    AUTO_CLOSE int read_end = ends[0];
    AUTO_CLOSE int write_end = ends[1];
    AUTO_CLOSE int input =
        process->input ? descriptor_from_bytes(process->input->bytes, process->input->length)
                       : open("/dev/null", O_RDONLY | O_CLOEXEC);
    AUTO_CLOSE int diagnostics = process->diagnostics ? descriptor_from_bytes("", 0) : -1;
    pid_t child;
    const int streams[] = {input, write_end, process->diagnostics ? diagnostics : write_end};
    struct spawn_request request = {.arguments = process->arguments,
                                    .environment = process->environment,
                                    .directory = process->directory,
                                    .streams = process->streams ? process->streams : streams,
                                    .inherited_descriptors = process->inherited_descriptors,
                                    .starts_session = process->streams != nullptr};
    if (!spawn_program(&request, &child, error))
        return false;
    descriptor_close(&write_end);

    relay_until_exit(read_end, child, process);
    if (is_interrupted())
        kill(child, process->stops_gracefully ? SIGTERM : SIGKILL);
    TEMP_FAILURE_RETRY(waitpid(child, &process->wait_status, 0));
    if (diagnostics >= 0 && lseek(diagnostics, 0, SEEK_SET) == 0)
        descriptor_read(diagnostics, NO_SIZE_LIMIT, process->diagnostics);
    if (is_interrupted())
        return fail_interrupted(error);
    return true;
}

const char *format_wait_status(int wait_status)
{
    if (WIFSIGNALED(wait_status))
        return str_format("was killed by signal %d (%s)", WTERMSIG(wait_status),
                          strsignal(WTERMSIG(wait_status)));
    return WEXITSTATUS(wait_status) ? str_format("exited with status %d", WEXITSTATUS(wait_status))
                                    : nullptr;
}
