#include "report/terminal.h"

#include "base/string.h"

#include <poll.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <termios.h>
#include <unistd.h>

constexpr int DEFAULT_ROW_COUNT = 24;
constexpr int DEFAULT_COLUMN_COUNT = 80;

static struct termios original_modes; // valid while `is_input_captured`
static bool is_input_captured;

static bool supports_escape_sequences(FILE *stream)
{
    const char *type = getenv("TERM");
    return str_is_nonempty(type) && !str_equal(type, "dumb") && isatty(fileno(stream));
}

static bool is_in_foreground(int terminal_fd)
{
    return tcgetpgrp(terminal_fd) == getpgrp();
}

bool terminal_is_interactive(FILE *stream)
{
    return supports_escape_sequences(stream) && is_in_foreground(fileno(stream));
}

struct terminal_size terminal_get_size(FILE *stream)
{
    struct winsize size = {};
    ioctl(fileno(stream), TIOCGWINSZ, &size);
    return (struct terminal_size){size.ws_row ? size.ws_row : DEFAULT_ROW_COUNT,
                                  size.ws_col ? size.ws_col : DEFAULT_COLUMN_COUNT};
}

const char *terminal_apply_style(FILE *stream, enum text_style style, const char *text)
{
    static const char *const sgr_codes[] = {[STYLE_BOLD] = "1",
                                            [STYLE_FAINT] = "2",
                                            [STYLE_SUCCESS] = "32",
                                            [STYLE_WARNING] = "33",
                                            [STYLE_ERROR] = "1;31"};
    if (style == STYLE_PLAIN || str_is_nonempty(getenv("NO_COLOR")) ||
        !supports_escape_sequences(stream))
        return text;
    return str_format("\033[%sm%s\033[m", sgr_codes[style], text);
}

bool terminal_capture_input(bool is_raw)
{
    if (!is_in_foreground(STDIN_FILENO))
        return false;
    if (!is_input_captured && tcgetattr(STDIN_FILENO, &original_modes) != 0)
        return false;
    struct termios modes = original_modes;
    modes.c_lflag &= ~(tcflag_t)(ICANON | ECHO);
    modes.c_cc[VMIN] = 1;
    modes.c_cc[VTIME] = 0;
    if (is_raw)
        cfmakeraw(&modes);
    is_input_captured = tcsetattr(STDIN_FILENO, TCSANOW, &modes) == 0;
    return is_input_captured;
}

void terminal_restore_input(void)
{
    // While this process is in the background, the shell controls the modes.
    if (is_input_captured && is_in_foreground(STDIN_FILENO))
        tcsetattr(STDIN_FILENO, TCSANOW, &original_modes);
    is_input_captured = false;
}

bool terminal_has_input(void)
{
    return poll(&(struct pollfd){STDIN_FILENO, POLLIN, 0}, 1, 0) > 0;
}

char terminal_read_key(void)
{
    if (!is_input_captured || !terminal_has_input())
        return 0;
    char key;
    if (read(STDIN_FILENO, &key, 1) != 1)
        return 0;
    return key;
}
