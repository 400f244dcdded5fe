// Reproduces the archive that EasyBuild makes of a git source, because the checksum in an
// easyconfig is that archive's.
#pragma once

#include "base/error.h"

// Converts the archive from git_write_archive() at `input_path` to `output_path`: a GNU tar archive
// that is sorted by name and has no times or owners, compressed if `uses_xz`. Fails if the input is
// unreadable or empty, or if the output cannot be written.
[[nodiscard]] bool archive_repack_for_easybuild(const char *input_path, const char *output_path,
                                                bool uses_xz, struct error *error);
