// Removes unsafe RPATH and RUNPATH entries from the ELF files of an installation.
#pragma once

#include "worker/linkage/rpath.h"

// The entries that were removed from one file.
struct rpath_removal {
    const char *path;
    string_list entries;
};
typedef LIST(struct rpath_removal) rpath_removal_list;

// Removes the entries that `checker` finds unsafe from the ELF files at the absolute `paths`, and
// appends each changed file to `removals`. Paths that are hard links to each other remain so, and a
// hard link that is not in `paths` keeps the old content. Modes are preserved. Fails if a file
// cannot be read or written.
[[nodiscard]] bool rpath_remove_unsafe_entries(struct rpath_checker *checker, string_list paths,
                                               rpath_removal_list *removals, struct error *error);
