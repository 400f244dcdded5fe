// Guesses the -p option for a patch.
#pragma once

#include "base/error.h"

// Sets `level` to the number of leading path components whose removal makes the file names in
// `patch_text` best match the files in `directory`. All entries of the patch are considered. Fails
// if `patch_text` is not a diff, or if no level matches.
[[nodiscard]] bool patch_find_level(const char *patch_text, const char *directory, int *level,
                                    struct error *error);
