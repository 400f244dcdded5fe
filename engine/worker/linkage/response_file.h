// Response files (@file) in the syntax of GCC and GNU binutils.
#pragma once

#include "base/string.h"

// Returns `arguments` with each @file after the program name replaced by the arguments in that
// file, recursively. An argument that does not name a readable regular file is not changed.
string_list response_file_expand(string_list arguments);

// Returns the content of a response file that expands to `arguments`.
const char *response_file_format(string_list arguments);
