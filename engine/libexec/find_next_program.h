// Lets a wrapper program find the program of the same name that it wraps.
#pragma once

// Returns the first program `name` in PATH after the running program. If there is none, returns the
// first one before the running program, or else nullptr.
const char *find_next_program(const char *name);

// Returns the first program `name` in the colon-separated `search_path` that is not the running
// program, or nullptr.
const char *find_other_program(const char *name, const char *search_path);
