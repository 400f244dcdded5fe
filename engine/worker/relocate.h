// Relocation: rewrites the paths in an installation that was built for another prefix.
#pragma once

#include "base/error.h"
#include "worker/prefix_map.h"

struct relocation {
    kv_list old_prefixes, new_prefixes; // as prefix_map_create() takes them
    const char *patchelf_path;          // may be nullptr
    // The recipe has environment variables that replace the paths in its compiled code, so a path
    // that cannot be rewritten may be invalidated.
    bool has_prefix_variables;
    // The result: COMPILED_PATHS_VOID if a compiled-in path is no longer usable, otherwise
    // COMPILED_PATHS_PADDED if one was padded with slashes, otherwise nullptr.
    const char *compiled_paths;
};

// Applies `relocation` to the text files, symlinks, RPATHs and compiled-in strings below
// `directory`, and sets its `compiled_paths`. Fails if a file contains an old path that cannot be
// rewritten safely, or cannot be read or written. After a failure the files are unusable.
[[nodiscard]] bool relocate_installation(const char *directory, struct relocation *relocation,
                                         struct error *error);
