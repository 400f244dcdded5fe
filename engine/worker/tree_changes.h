// Detects whether a directory tree has been modified, from the status change times of its files.
#pragma once

#include <time.h>

// Returns a time that is later than that of every past file change, and not later than that of any
// future one. Waits for at most one tick of the kernel's clock.
struct timespec changes_take_timestamp(void);

// Returns true if an entry at or below `directory` changed at or after `start`, or cannot be read.
// Without `include_directories`, only files are checked, and removals are therefore not detected.
bool changes_exist_since(const char *directory, struct timespec start, bool include_directories);
