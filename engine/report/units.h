// Formats durations, sizes and counts for the user.
#pragma once

#include "store/manifest.h"

// Returns `seconds` in words, such as "4.2 secs", "3 mins 5 secs" or "1 hour 3 mins".
const char *format_duration(double seconds);

// Returns `seconds` as a stopwatch shows them, such as "3:05" or "1:03:05".
const char *format_elapsed_time(double seconds);

// Returns `byte_count` with a binary unit from KiB to TiB, such as "4.5 MiB".
const char *format_byte_count(long long byte_count);

// Returns `usage` as a file count and a size, such as "312 files, 4.5 MiB".
const char *format_disk_usage(struct disk_usage usage);

// Returns `count` followed by `noun`, with an "s" unless `count` is 1, such as "3 recipes".
const char *format_count(size_t count, const char *noun);
