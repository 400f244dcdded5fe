// The ordering of versions, and version ranges. A range is a comma-separated list of conditions,
// such as ">=1.15,<2", "1.15.*" or "!=1.16".
#pragma once

#include "base/error.h"

// Compares the versions `a` and `b`, with a result like that of strcmp(). The order is total. For
// example, 1.9 < 1.10, 2.0b1 < 2.0 < 2.0+ < 2.0.1, 2023a < 2023b and 2 < v3.
int version_compare(const char *a, const char *b);

// Returns true if `text` uses the syntax of a range, and so is not a single version.
bool version_is_range(const char *text);
// Fails with STATUS_BAD_RECIPE if `range` is malformed.
[[nodiscard]] bool version_range_check(const char *range, struct error *error);
// Returns true if `version` satisfies every condition of `range`. Unlike in version_compare(), 2
// and 2.0 are equal, and the pre-release 2.0rc1 does not satisfy <2.
bool version_range_contains(const char *range, const char *version);
