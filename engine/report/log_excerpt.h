// Extracts, from the output of a failed command, the lines that explain the failure.
#pragma once

#include "base/string.h"

struct log_excerpt {
    string_list lines;
    size_t error_line_index; // into `lines`; past the end if no line looks like an error
};

// Returns the first of the most specific error lines in `output`, with some lines of context. If no
// line looks like an error, returns the last lines. Long lines are truncated.
struct log_excerpt excerpt_from_output(const char *output);

// Returns the excerpt of the output that starts at byte `offset` of the build log at `log_path`.
// The excerpt is empty if the log cannot be read.
struct log_excerpt excerpt_from_log(const char *log_path, long long offset);

// Returns the error line of `excerpt`, or nullptr if it has none.
const char *excerpt_get_error_line(struct log_excerpt excerpt);
