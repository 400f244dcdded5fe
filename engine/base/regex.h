// Regular expressions, through the C library.
#pragma once

#include "base/error.h"

// Returns the first match of `pattern` in `text`, followed by its groups, or an empty list if there
// is no match. `pattern` must be a valid POSIX extended expression; ^ and $ match at each line.
string_list regex_match(const char *text, const char *pattern);
// Returns the last item of regex_match() for `text` and `pattern`, or nullptr if there is no match.
const char *regex_capture(const char *text, const char *pattern);
// Sets `matches` to whether `text` starts with a match of `pattern`, which is in Python's syntax.
// Fails if `pattern` is invalid or uses a feature that POSIX does not have, such as a lookahead.
[[nodiscard]] bool regex_match_python_prefix(const char *text, const char *pattern, bool *matches,
                                             struct error *error);
