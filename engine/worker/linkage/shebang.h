// Parses the shebang line of a script.
#pragma once

#include "base/string.h"

// The prefix for a shebang line that is too long for the kernel. It starts a shell that reads the
// rest of the line, which env treats as a comment and the kernel may truncate. The script keeps its
// line numbers, and needs no file from outside the installation.
#define SHEBANG_TRAMPOLINE                                                                         \
    "#!/usr/bin/env -S /bin/sh -c 'read -r l<\"$0\";exec ${l##*#!} \"$0\" \"$@\"' "

struct shebang {
    const char *interpreter; // nullptr if the file is not a script
    bool uses_search_path;   // `interpreter` is a name that env looks up in PATH
};

// Returns the program that finally runs the script at `path`. That program may be behind env,
// SHEBANG_TRAMPOLINE, or the /bin/sh launcher that pip writes when the path of Python is long.
struct shebang shebang_read(const char *path);
