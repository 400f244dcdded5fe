// Between frames, the cursor stays at the start of the display. A terminal rewraps its lines when
// it is resized, so the number of lines to move up from the end would not be known.
#include "report/progress_terminal.h"

#include "base/clock.h"
#include "base/descriptor.h"
#include "base/file.h"
#include "base/process.h"
#include "report/console.h"
#include "report/progress_view.h"

#include <signal.h>
#include <sys/stat.h>

#define CLEAR_LINE "\033[K"
#define CLEAR_BELOW "\033[J"

constexpr double MIN_FRAME_INTERVAL_SECONDS = 0.09;
// The amount of earlier output that is shown when the user starts to follow a log.
constexpr long long INITIAL_LOG_BYTES = 1024;
// Output beyond this rate could not be read anyway, and is skipped.
constexpr long long MAX_LOG_BYTES_PER_FRAME = 64 * 1024;

struct progress_terminal {
    FILE *stream;
    struct progress_view view;
    bool is_drawn, is_foreground, is_input_captured;
    double last_frame_time;
    void (*previous_sigtstp_handler)(int);

    bool is_following_log;
    struct activity followed_build; // has no package between one build and the next
    long long log_offset;           // of the first unprinted byte; negative before any is printed
};

static volatile sig_atomic_t is_suspend_requested;

static void handle_sigtstp(int)
{
    is_suspend_requested = true;
}

struct progress_terminal *progress_terminal_open(FILE *stream, const struct plan *plan,
                                                 const struct build_settings *settings)
{
    struct progress_terminal *terminal = NEW(struct progress_terminal);
    terminal->stream = stream;
    terminal->view = progress_view_create(plan, settings);
    terminal->previous_sigtstp_handler = signal(SIGTSTP, handle_sigtstp);
    return terminal;
}

void progress_terminal_erase(struct progress_terminal *terminal)
{
    if (terminal->is_drawn)
        fputs("\r" CLEAR_BELOW, terminal->stream);
    fflush(terminal->stream);
    terminal->is_drawn = false;
}

void progress_terminal_close(struct progress_terminal *terminal)
{
    progress_terminal_erase(terminal);
    terminal_restore_input();
    terminal->is_foreground = terminal->is_input_captured = false;
    signal(SIGTSTP, terminal->previous_sigtstp_handler);
}

// Restores the terminal and stops the process, as Ctrl-Z requests. Returns when it is continued.
static void suspend_process(struct progress_terminal *terminal)
{
    progress_terminal_close(terminal);
    raise(SIGTSTP);
    signal(SIGTSTP, handle_sigtstp);
}

// Prints the complete lines that have been added to the followed log since the last call.
static void print_new_log_lines(struct progress_terminal *terminal)
{
    const struct activity *build = &terminal->followed_build;
    const char *log_path = build->package ? build->result->log_path : nullptr;
    struct stat status;
    if (!log_path || stat(log_path, &status) != 0 || status.st_size <= terminal->log_offset)
        return;
    bool is_first_read = terminal->log_offset < 0;
    long long max_bytes = is_first_read ? INITIAL_LOG_BYTES : MAX_LOG_BYTES_PER_FRAME;
    long long offset = is_first_read ? 0 : terminal->log_offset;
    bool skips_output = status.st_size - offset > max_bytes;
    if (skips_output)
        offset = status.st_size - max_bytes;

    struct buffer output = file_read_range(log_path, offset, (size_t)max_bytes);
    char *last_newline = memrchr(output.bytes, '\n', output.length);
    if (!last_newline)
        return;
    *last_newline = '\0';
    for (char *c = output.bytes; c < last_newline; c++)
        if (!*c)
            *c = ' ';
    const char *text = output.bytes, *first_newline = strchr(text, '\n');
    if (skips_output && first_newline) // the first line is incomplete
        text = str_format("...%s", first_newline);
    progress_terminal_erase(terminal);
    fprintf(terminal->stream, "%s\n", sanitize_for_terminal(text));
    terminal->log_offset = offset + (last_newline - output.bytes) + 1;
}

// Starts to follow the log of `build`, or stops following if `build` is nullptr.
static void follow_log(struct progress_terminal *terminal, const struct activity *build)
{
    terminal->is_following_log = build != nullptr;
    terminal->followed_build = build ? *build : (struct activity){};
    terminal->log_offset = -1;
    const char *heading =
        build ? str_format("-- the log of %s:", build->package->module) : "-- no log is followed";
    progress_terminal_erase(terminal);
    fprintf(terminal->stream, "%s\n", terminal_apply_style(terminal->stream, STYLE_BOLD, heading));
}

// Switches to the log of the next running build. After the last one, stops following.
static void follow_next_log(struct progress_terminal *terminal)
{
    activity_list builds = terminal->view.builds;
    size_t next_index = 0;
    for (size_t i = 0; i < builds.count; i++)
        if (builds.items[i].package == terminal->followed_build.package)
            next_index = i + 1;
    if (next_index < builds.count)
        follow_log(terminal, &builds.items[next_index]);
    else if (terminal->is_following_log)
        follow_log(terminal, nullptr);
}

static void handle_keys(struct progress_terminal *terminal)
{
    for (char key = terminal_read_key(); key; key = terminal_read_key()) {
        if (key == 'l' || key == 'L')
            follow_next_log(terminal);
        else if (key == 'q' && terminal->is_following_log)
            follow_log(terminal, nullptr);
    }
}

static const char *get_key_help(const struct progress_terminal *terminal)
{
    if (!terminal->is_input_captured || !terminal->view.builds.count)
        return "";
    return terminal->is_following_log ? "l: next log, q: stop" : "l: follow a log";
}

static void draw_frame(struct progress_terminal *terminal)
{
    FILE *stream = terminal->stream;
    string_list lines = progress_view_render(&terminal->view, stream, terminal_get_size(stream),
                                             get_key_help(terminal));
    const char *cursor_up = lines.count > 1 ? str_format("\033[%zuA", lines.count - 1) : "";
    const char *frame =
        str_format("\r%s" CLEAR_BELOW "\r%s", string_list_join(lines, CLEAR_LINE "\n"), cursor_up);
    // A single write avoids flicker. If it fails, the next frame repairs the display.
    fflush(stream);
    (void)descriptor_write(fileno(stream), frame, strlen(frame));
    terminal->is_drawn = true;
    terminal->last_frame_time = get_monotonic_seconds();
}

static void handle_tick(struct progress_terminal *terminal)
{
    if (is_suspend_requested) {
        is_suspend_requested = false;
        suspend_process(terminal);
    }
    double seconds_since_frame = get_monotonic_seconds() - terminal->last_frame_time;
    if (terminal->is_drawn && seconds_since_frame < MIN_FRAME_INTERVAL_SECONDS)
        return;
    bool was_foreground = terminal->is_foreground;
    terminal->is_foreground = terminal_is_interactive(terminal->stream);
    if (!terminal->is_foreground)
        return;
    // Input that is already waiting was typed ahead for the shell, and must not be consumed.
    if (!was_foreground)
        terminal->is_input_captured = !terminal_has_input() && terminal_capture_input(false);

    handle_keys(terminal);
    if (terminal->is_following_log && !terminal->followed_build.package &&
        terminal->view.builds.count)
        follow_log(terminal, &terminal->view.builds.items[0]);
    print_new_log_lines(terminal);
    draw_frame(terminal);
}

void progress_terminal_handle_event(struct progress_terminal *terminal, const struct event *event)
{
    progress_view_handle_event(&terminal->view, event);
    struct arena_mark mark = arena_get_mark();
    if (event->type == EVENT_TICK)
        handle_tick(terminal);
    if (event->type == EVENT_END && event->package == terminal->followed_build.package) {
        print_new_log_lines(terminal);
        terminal->followed_build = (struct activity){};
    }
    arena_release(mark);
}
