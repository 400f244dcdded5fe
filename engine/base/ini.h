// A parser for INI files. It accepts quoted values, comments after a value, indented keys,
// continuation lines and lines of any length.
#pragma once

#include "base/error.h"

struct ini_entry {
    const char *section; // "" before the first section header
    const char *name, *value;
    int line;
};
typedef LIST(struct ini_entry) ini_entry_list;

// Sets `entries` to the settings in the file at `path`. Fails with STATUS_OPTION if the file cannot
// be read, and with the file and line too if it has a syntax error.
[[nodiscard]] bool ini_read_entries(const char *path, ini_entry_list *entries, struct error *error);
