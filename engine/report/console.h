// Prints errors, warnings, progress lines and JSON for the user.
#pragma once

#include "base/error.h"
#include "base/json.h"

#include <stdio.h>

// Returns a copy of `text` that is safe to print: color sequences and carriage returns are removed,
// other control characters except newline and tab are removed or replaced, and passwords in URLs
// are redacted. Use it for all text from recipes, servers and compilers.
const char *sanitize_for_terminal(const char *text);

// Prints `error` and its hint to standard error.
void report_error(const struct error *error);

// Prints a warning, formatted from the printf-style `pattern`, to standard error.
void report_warning(const char *pattern, ...) PRINTF_LIKE(1);

// Makes report_debug() print if `is_enabled`. It is silent by default.
void report_set_debug(bool is_enabled);

// Prints a line, formatted from the printf-style `pattern`, to standard error under --debug.
void report_debug(const char *pattern, ...) PRINTF_LIKE(1);

// Returns `error` as the object of the --json output. The caller owns the reference.
json_t *error_to_json(const struct error *error);

// Prints `json` as one line on standard output, with passwords redacted. Takes over the reference.
void report_json(json_t *json);

// Prints "== " and `text` as a line to `stream`, and flushes it. Unless `stream` is an interactive
// terminal, a timestamp precedes the line.
void report_progress(FILE *stream, const char *text);
