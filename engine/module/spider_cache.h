// A cache of what Lmod's spider reports for the packages in one module directory. spider/lmodrc.lua
// reads it.
//
// The fields of a line are separated by tabs. The first line has the format, the ID of the Lmod
// that produced the entries, and a digest of the other lines. Each other line has a package's name,
// its stamps, and Lua code that returns Lmod's entry for it, or "-" if Lmod must read the package
// itself. The stamps are "/CTIME FILE/CTIME ...", for the package's directory and each of its
// files. A reader compares them with the files, so the cache needs no lock and cannot become stale.
#pragma once

#include "base/error.h"

struct spider_package {
    const char *name, *stamps;
    const char *entry; // nullptr until Lmod has produced it
};

struct spider_cache {
    const char *directory;
    const char *lmod_id; // Lmod's version and relevant settings; nullptr if unknown
    LIST(struct spider_package) packages;
    const char *stored_header; // the first line of the valid cache file, or nullptr
};

// Fills `cache` with the packages in `directory` that can be cached now. Those that are unchanged
// have their stored entries. Creates an empty cache file if there is none, but removes the file if
// `directory` has nothing else. Fails if `directory` is not writable.
[[nodiscard]] bool spider_cache_scan(const char *directory, struct spider_cache *cache,
                                     struct error *error);
// Writes the file of `cache`, unless it is unchanged. A package without an entry is stored as one
// that Lmod must read. Fails if the file cannot be written.
[[nodiscard]] bool spider_cache_write(const struct spider_cache *cache, struct error *error);
// Returns the path of the file that makes Lmod use these caches when it is listed in LMOD_RC.
const char *spider_cache_get_lmodrc_path(void);
