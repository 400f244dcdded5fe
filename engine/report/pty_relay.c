#include "report/pty_relay.h"

#include "base/descriptor.h"
#include "base/file.h"
#include "report/terminal.h"

#include <fcntl.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <termios.h>
#include <unistd.h>

constexpr int POLL_INTERVAL_MILLISECONDS = 50;
constexpr size_t BUFFER_BYTES = 4096;

// If the size has changed, the kernel sends SIGWINCH to the programs on the pseudoterminal.
static void copy_window_size(const struct pty_relay *relay)
{
    struct winsize size;
    if (ioctl(STDIN_FILENO, TIOCGWINSZ, &size) == 0)
        ioctl(relay->master_fd, TIOCSWINSZ, &size);
}

bool pty_relay_open(struct pty_relay *relay, struct error *error)
{
    *relay =
        (struct pty_relay){.master_fd = posix_openpt(O_RDWR | O_NOCTTY | O_CLOEXEC | O_NONBLOCK)};
    if (relay->master_fd < 0 || unlockpt(relay->master_fd) != 0)
        return fail_system(error, "cannot create a pseudoterminal");
    relay->slave_fd = open(ptsname(relay->master_fd), O_RDWR | O_NOCTTY | O_CLOEXEC);
    if (relay->slave_fd < 0)
        return fail_system(error, "cannot open a pseudoterminal");
    struct termios modes;
    if (tcgetattr(STDIN_FILENO, &modes) != 0 || tcsetattr(relay->slave_fd, TCSANOW, &modes) != 0)
        return fail_system(error, "cannot copy the terminal's modes to a pseudoterminal");
    copy_window_size(relay);
    return true;
}

// The function of the relay's thread. Input that the shell is not ready to read stays in a buffer,
// so that the shell's output is still relayed.
static void *run_relay(void *context)
{
    struct pty_relay *relay = context;
    char input[BUFFER_BYTES], output[BUFFER_BYTES];
    ssize_t input_length = 0, written_length = 0;
    int input_fd = STDIN_FILENO; // negative after the end of the input
    for (;;) {
        bool is_closing = relay->is_closing;
        bool has_pending_input = written_length < input_length;
        struct pollfd descriptors[] = {
            {relay->master_fd, has_pending_input ? POLLIN | POLLOUT : POLLIN, 0},
            {has_pending_input || is_closing ? -1 : input_fd, POLLIN, 0},
        };
        copy_window_size(relay);
        poll(descriptors, COUNT_OF(descriptors), is_closing ? 0 : POLL_INTERVAL_MILLISECONDS);

        ssize_t output_length = read(relay->master_fd, output, sizeof output);
        if (output_length > 0) // output that the user's terminal does not accept is dropped
            (void)descriptor_write(STDOUT_FILENO, output, (size_t)output_length);
        else if (is_closing)
            return nullptr;

        if (descriptors[1].revents) {
            written_length = 0;
            input_length = read(input_fd, input, sizeof input);
            if (input_length <= 0)
                input_fd = -1;
        }
        if (written_length < input_length) {
            ssize_t count = write(relay->master_fd, input + written_length,
                                  (size_t)(input_length - written_length));
            if (count > 0)
                written_length += count;
        }
    }
}

void pty_relay_start(struct pty_relay *relay)
{
    if (relay->is_running)
        return;
    (void)terminal_capture_input(true); // without raw mode, input is relayed line by line
    relay->is_running = pthread_create(&relay->thread, nullptr, run_relay, relay) == 0;
}

void pty_relay_close(struct pty_relay *relay)
{
    relay->is_closing = true;
    if (relay->is_running)
        pthread_join(relay->thread, nullptr);
    terminal_restore_input();
    close(relay->slave_fd);
    close(relay->master_fd);
}
