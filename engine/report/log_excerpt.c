#include "report/log_excerpt.h"

#include "base/file.h"

#include <sys/stat.h>

constexpr size_t CONTEXT_LINES_BEFORE = 4;
constexpr size_t CONTEXT_LINES_AFTER = 8;
constexpr int MAX_LINE_LENGTH = 400;
constexpr long long MAX_OUTPUT_BYTES = 32 * 1024 * 1024;

// How well a line explains a failure, from best to worst.
enum error_rank {
    RANK_HOST,      // a lack of memory or disk space, which makes other tools fail in obscure ways
    RANK_CONFIGURE, // an error of configure or CMake
    RANK_TOOL,      // an error of a compiler, linker or other tool
    RANK_GENERIC,   // a word that often, but not always, indicates an error
    RANK_DRIVER,    // make, pip or a similar tool repeats that a subprocess has failed
    RANK_NONE,      // not an error
};

// Markers are lowercase substrings, in lists that end with nullptr. A leading ^ anchors a marker at
// the start of the line, after any indentation.
constexpr size_t MAX_MARKERS_PER_RANK = 24;
static const char *const error_markers[RANK_NONE][MAX_MARKERS_PER_RANK] = {
    [RANK_HOST] = {"no space left on device", "disk quota exceeded",
                   "killed signal terminated program", "internal compiler error: killed",
                   "virtual memory exhausted", "out of memory allocating",
                   "terminated with signal 9"},
    [RANK_CONFIGURE] = {"configure: error", "cmake error"},
    [RANK_TOOL] = {": error", ": fatal error", "^error:", "^error[",
                   "^fatal error:", "panicked at ", "undefined reference", "cannot find -l",
                   "multiple definition", "no rule to make target", "command not found",
                   "read-only file system", "^hunk #", "backendunavailable: cannot import"},
    [RANK_GENERIC] = {"error:", "error ", "fatal", "failed", "not found", "no such file",
                      "permission denied", "cannot ", "could not ", "unreachable",
                      "segmentation fault", "killed"},
    [RANK_DRIVER] = {"***"},
};
// These lines have RANK_DRIVER even if they contain a marker of a better rank.
static const char *const driver_markers[] = {"^error: subprocess-exited-with-error",
                                             "^error: metadata-generation-failed",
                                             "^error: failed building wheel",
                                             "^error: could not build wheels",
                                             "^error: failed to build",
                                             "^error: exception:",
                                             "^error: test failed",
                                             "^error: could not compile",
                                             "^failed: ",
                                             "^ninja: build stopped",
                                             nullptr};
// These lines are never errors.
static const char *const benign_markers[] = {
    "^checking ", "^-- ",    "^libtool: compile", "^libtool: link",
    "warning:",   ": note:", "(ignored)",         nullptr};

static bool has_any_marker(const char *line, const char *const *markers)
{
    for (; *markers; markers++) {
        const char *marker = *markers;
        if (*marker == '^' ? str_starts_with(line, marker + 1) : strstr(line, marker) != nullptr)
            return true;
    }
    return false;
}

// Returns true for the last line of a Python traceback, such as "modulenotfounderror: ...".
static bool is_python_exception(const char *line)
{
    size_t name_length = strspn(line, "abcdefghijklmnopqrstuvwxyz._");
    return name_length > strlen("error") &&
           str_starts_with(line + name_length - strlen("error"), "error: ");
}

// Returns true for a source line that a compiler quotes, such as "12 | text".
static bool is_quoted_source(const char *line)
{
    return str_starts_with(line + strspn(line, "0123456789 "), "| ");
}

// `line` must be in lower case.
static enum error_rank rank_line(const char *line)
{
    line += strspn(line, " \t");
    bool is_applied_hunk = str_starts_with(line, "hunk #") && strstr(line, "succeeded");
    if (has_any_marker(line, benign_markers) || is_quoted_source(line) || is_applied_hunk)
        return RANK_NONE;
    if (has_any_marker(line, driver_markers) || (strstr(line, "make") && strstr(line, ": *** [")))
        return RANK_DRIVER;
    for (enum error_rank rank = 0; rank < RANK_NONE; rank++)
        if (has_any_marker(line, error_markers[rank]) ||
            (rank == RANK_TOOL && is_python_exception(line)))
            return rank;
    return RANK_NONE;
}

const char *excerpt_get_error_line(struct log_excerpt excerpt)
{
    if (excerpt.error_line_index >= excerpt.lines.count)
        return nullptr;
    return excerpt.lines.items[excerpt.error_line_index];
}

static const char *truncate_line(const char *line)
{
    return strlen(line) > MAX_LINE_LENGTH ? str_format("%.*s...", MAX_LINE_LENGTH, line) : line;
}

struct log_excerpt excerpt_from_output(const char *output)
{
    string_list lines = str_split_lines(output);
    enum error_rank best_rank = RANK_NONE;
    size_t error_index = lines.count;
    for (size_t i = 0; i < lines.count; i++) {
        struct arena_mark mark = arena_get_mark();
        enum error_rank rank = rank_line(str_to_lower(lines.items[i]));
        arena_release(mark);
        if (rank < best_rank) {
            best_rank = rank;
            error_index = i;
        }
    }
    size_t lines_before = CONTEXT_LINES_BEFORE;
    if (best_rank >= RANK_DRIVER) // the actual error, if any, precedes this line
        lines_before += CONTEXT_LINES_AFTER;
    size_t first_index = error_index > lines_before ? error_index - lines_before : 0;
    struct log_excerpt excerpt = {.error_line_index = error_index - first_index};
    for (size_t i = first_index; i < lines.count && i <= error_index + CONTEXT_LINES_AFTER; i++)
        PUSH(excerpt.lines, truncate_line(lines.items[i]));
    return excerpt;
}

struct log_excerpt excerpt_from_log(const char *log_path, long long offset)
{
    struct stat status;
    if (stat(log_path, &status) != 0 || status.st_size <= offset)
        return excerpt_from_output("");
    if (status.st_size - offset > MAX_OUTPUT_BYTES)
        offset = status.st_size - MAX_OUTPUT_BYTES;
    struct buffer output = file_read_range(log_path, offset, (size_t)(status.st_size - offset));
    // The worker's final "== FAILED" entry is not part of the command's output.
    char *worker_entry = nullptr;
    for (size_t i = 0; i < output.length; i++) {
        if (!output.bytes[i])
            output.bytes[i] = ' ';
        if (output.bytes[i] == '=' && str_starts_with(output.bytes + i, "== FAILED: "))
            worker_entry = output.bytes + i;
    }
    if (worker_entry)
        *worker_entry = '\0';
    return excerpt_from_output(output.bytes);
}
