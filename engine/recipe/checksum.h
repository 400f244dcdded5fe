// The checksums that a recipe specifies for its sources and patches.
#pragma once

#include "recipe/value.h"

// Either one expected digest, or a group of checksums.
struct checksum {
    // "md5", "sha1", "sha256", "sha512" or "size". Both members are nullptr in a group.
    const char *algorithm, *digest;
    bool accepts_any; // one matching member satisfies the group; otherwise all must match
    LIST(const struct checksum *) members;
};

// Parses `value` into `checksum`. The value is a digest, a pair of an algorithm and a digest, a
// tuple of alternatives, or a list of checksums that must all match. None, '' and an empty group
// yield nullptr. Fails with STATUS_BAD_RECIPE if `value` is malformed.
[[nodiscard]] bool checksum_parse(const struct value *value, const struct checksum **checksum,
                                  struct error *error);
// Sets `selected` to a copy of `value` in which each map, at any depth, is replaced by its entry
// for `filename`. Fails if a map has no such entry.
[[nodiscard]] bool checksum_select_for_file(const struct value *value, const char *filename,
                                            const struct value **selected, struct error *error);
// Returns true if every file that satisfies `checksum` has matched a digest. Returns false if
// `checksum` is nullptr, or if a matching size is enough to satisfy it.
bool checksum_is_cryptographic(const struct checksum *checksum);
