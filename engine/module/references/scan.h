// The state and operations that the Lua and Tcl scanners share. The value of an expression is a set
// of patterns: one for each string that the expression can produce, with UNKNOWN_TEXT for the parts
// that are known only at load time.
#pragma once

#include "base/map.h"

constexpr char UNKNOWN_TEXT[] = "*";
// The value of an expression about which nothing is known.
#define UNKNOWN_VALUE STRING_LIST(UNKNOWN_TEXT)

// Expressions and scripts that are nested more deeply are not analyzed.
constexpr int MAX_SCAN_DEPTH = 32;

typedef LIST(string_list) pattern_set_list;

struct reference_scan {
    const char *path, *module; // of the modulefile

    string_list patterns;       // the modules that the file can load
    string_list included_paths; // the file itself, and the files that it runs
    // The set of the values of all expressions, which may fill the unknown start of a pattern. It
    // is collected only if scan_needs_candidates() is true.
    struct map candidates;
    bool inherits; // the file calls inherit()
};

// Adds the references in the Lua code `text` to `scan`.
void scan_lua(struct reference_scan *scan, const char *text);
// Adds the references in the Tcl code `text` to `scan`.
void scan_tcl(struct reference_scan *scan, const char *text);

// Adds each word of each pattern in `value` to the patterns of `scan`.
void scan_add_modules(struct reference_scan *scan, string_list value);
// Adds each word in `value` whose start is known to the candidates of `scan`.
void scan_add_candidates(struct reference_scan *scan, string_list value);
// Adds the modules that follow `module load` or `ml` in the shell command `value` to `scan`.
void scan_add_shell_command(struct reference_scan *scan, string_list value);
// Adds the target of an alias to `scan`. `arguments` are those of module_alias if `is_module_alias`
// is true, and otherwise those of module_version.
void scan_add_alias_target(struct reference_scan *scan, bool is_module_alias,
                           pattern_set_list arguments);
// Returns true if a pattern of `scan` starts with UNKNOWN_TEXT.
bool scan_needs_candidates(const struct reference_scan *scan);

// The following functions produce UNKNOWN_TEXT instead of too many or too long patterns.

// Adds the patterns of `added` that are not yet in `value` to it.
void patterns_add_all(string_list *value, string_list added);
// Returns the union of all `values`.
string_list patterns_merge(pattern_set_list values);
// Returns every concatenation of a pattern of `left` and a pattern of `right`.
string_list patterns_concatenate(string_list left, string_list right);
// Returns the concatenation of all `values`, with `separator` between them.
string_list patterns_join(pattern_set_list values, const char *separator);
// Returns the results of a printf-style call with `arguments`, of which the first is the format.
string_list patterns_format(pattern_set_list arguments);

// Returns the words of the patterns in `value`, split at white space and at list punctuation.
string_list patterns_split_words(string_list value);
