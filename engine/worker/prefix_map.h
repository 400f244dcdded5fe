// Maps the directories of the prefix in which a package was built to those of a new prefix, and
// finds and replaces the old paths in arbitrary bytes.
#pragma once

#include "base/key_value.h"

// Keys in a list of prefix directories. A directory whose path goes through a symlink has a second
// entry with its canonical path, under its key plus the suffix.
#define PREFIX_KEY_SOFTWARE "software"
#define PREFIX_KEY_BUILD "build"
#define PREFIX_KEY_REAL_SUFFIX " (real)"

struct prefix_mapping {
    const char *old_path, *new_path;
};

// Sorted by the length of the old path, longest first.
typedef LIST(struct prefix_mapping) prefix_map;

// Pairs the directories of `old_prefixes` and `new_prefixes` by key, except the build directory.
// The result is empty if no directory changes.
prefix_map prefix_map_create(kv_list old_prefixes, kv_list new_prefixes);

// An occurrence of an old path.
struct prefix_match {
    size_t start, length;
    const struct prefix_mapping *mapping;
    bool is_inside_other_path; // as /a/b is inside /x/a/b
};

// Finds the first old path of `mappings` after `match` in the `length` `bytes`, and stores it in
// `match`, which starts zeroed. Consecutive slashes count as one. Returns false if there is none.
bool prefix_map_find_next(prefix_map mappings, const char *bytes, size_t length,
                          struct prefix_match *match);

// Returns true if the `length` `bytes` contain an old path of `mappings`.
bool prefix_map_has_match(prefix_map mappings, const char *bytes, size_t length);

// Returns the `length` `bytes` with each old path of `mappings` replaced, except those inside
// another path. The length may change, so this function is for text.
struct buffer prefix_map_apply(prefix_map mappings, const char *bytes, size_t length);

// The next two functions are for strings in compiled code, whose length must not change. Both
// preserve the suffix that the old and the new path have in common, because a linker lets strings
// share their suffixes.

// Overwrites `match` in `bytes` with the new path, padded with slashes. Returns false and changes
// nothing if the new path is too long.
[[nodiscard]] bool prefix_match_pad(const struct prefix_match *match, char *bytes);

// Overwrites `match` in `bytes` with a path that can never exist. Returns false and changes nothing
// if `match` is too short.
[[nodiscard]] bool prefix_match_invalidate(const struct prefix_match *match, char *bytes);
