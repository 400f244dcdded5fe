// Finds recipes on the search path by file name.
#pragma once

#include "base/error.h"

// Stores in `paths` the recipes and patches under `search_path` whose file names match the
// case-insensitive regular expression `pattern`. They are sorted by search directory, name and
// version. Returns false and sets `error` if `pattern` is invalid.
[[nodiscard]] bool search_files(string_list search_path, const char *pattern, string_list *paths,
                                struct error *error);

// Returns true if `text` starts like a version: with a digit, or with a v and a digit.
bool search_is_version_start(const char *text);

// Returns the length of the software name in `filename`. The name ends at the first dash that is
// followed by a version, or else at the first dot.
size_t search_get_name_length(const char *filename);

// Returns a few recipe file names under `search_path` that resemble `filename`, as suggestions.
string_list search_find_similar(string_list search_path, const char *filename);

// Appends to `paths` the recipes that the command-line `argument` specifies: a file, all recipes
// under a directory, or a file name on `search_path`. Returns false and sets `error` if there is
// none.
[[nodiscard]] bool search_resolve_argument(string_list search_path, const char *argument,
                                           string_list *paths, struct error *error);
