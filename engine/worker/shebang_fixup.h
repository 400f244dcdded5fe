// Rewrites the shebang lines of installed scripts.
#pragma once

#include "worker/worker.h"

// Makes the scripts that match the fix_bash_shebang_for, fix_perl_shebang_for and
// fix_python_shebang_for parameters of `worker` and its subpackages run their interpreter through
// /usr/bin/env. Fails if a script cannot be read or written.
[[nodiscard]] bool shebang_fix_interpreters(struct worker *worker, struct error *error);

// Prepends SHEBANG_TRAMPOLINE to each executable in the install directory of `worker` whose shebang
// line is too long for the kernel. Fails if a script cannot be read or written.
[[nodiscard]] bool shebang_fix_long_lines(struct worker *worker, struct error *error);
