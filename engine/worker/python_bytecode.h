// Python's bytecode caches in an installation that is being relocated.
#pragma once

#include "worker/prefix_map.h"

// Returns the source of the cache file at `path`, such as a.py for __pycache__/a.cpython-313.pyc.
// Returns nullptr if `path` is not a cache file, or if the source does not exist.
const char *bytecode_get_source(const char *path);

enum bytecode_state {
    // Any old path is the source's filename, which Python corrects on import.
    BYTECODE_VALID,
    // The source will be rewritten, which Python does not always notice.
    BYTECODE_STALE,
    // The bytecode has an old path that is not in the source, such as a folded constant.
    BYTECODE_NOT_RELOCATABLE,
};

// Returns how `mappings` affects the cache file whose content is the `length` `bytes`. Call this
// function before the source at `source_path` is rewritten.
enum bytecode_state bytecode_get_state(prefix_map mappings, const char *bytes, size_t length,
                                       const char *source_path);
