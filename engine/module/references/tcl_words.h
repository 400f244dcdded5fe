// Splits a Tcl script into commands and words. It accepts any text.
#pragma once

#include "base/string.h"

struct tcl_word {
    const char *text; // without the outer braces or quotes, and before substitution
    bool is_braced;
};
typedef LIST(struct tcl_word) tcl_command;
typedef LIST(tcl_command) tcl_script;

// Returns the top-level commands of the script `text`, without comments.
tcl_script tcl_parse_script(const char *text);
// Returns the position of the bracket or brace that closes the one at `opener`, or the end of the
// string if there is none.
const char *tcl_find_closer(const char *opener);
