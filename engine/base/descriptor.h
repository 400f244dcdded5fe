// File descriptors: scoped ownership, and complete reads and writes.
#pragma once

#include "base/string.h"

constexpr size_t NO_SIZE_LIMIT = (size_t)-1;

// Closes `*descriptor` unless it is negative, and sets it to -1. Preserves errno.
void descriptor_close(int *descriptor);
// Closes the descriptor variable that it precedes at the end of its scope.
#define AUTO_CLOSE CLEANUP(descriptor_close)
// Returns `*descriptor` and sets it to -1, which transfers the ownership of an AUTO_CLOSE variable.
int descriptor_take(int *descriptor);

// Appends the rest of `descriptor` to `content`. Returns false and sets errno on failure, which is
// EFBIG if `content` exceeds `limit` bytes.
bool descriptor_read(int descriptor, size_t limit, struct buffer *content);
// Writes all `length` `bytes` to `descriptor`. Returns false and sets errno on failure.
bool descriptor_write(int descriptor, const char *bytes, size_t length);
// Returns a memfd that contains `length` `bytes` and is positioned at its start, or -1 on failure.
// The caller closes it.
int descriptor_from_bytes(const char *bytes, size_t length);
