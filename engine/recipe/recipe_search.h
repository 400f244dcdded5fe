// Finds recipe files in the directory layouts that EasyBuild supports.
#pragma once

#include "base/string.h"

// Returns the four paths, relative to a search directory and in search order, that the recipe of
// `name` and the full `version` can have.
string_list recipe_list_candidate_paths(const char *name, const char *version);
// Returns the path of the recipe of `name` and the full `version` in the first directory of
// `search_path` that has one, or nullptr if none has.
const char *recipe_find(string_list search_path, const char *name, const char *version);
// As recipe_find(), but for a `filename`, in which any dash may separate the name from the version.
// Files whose canonical paths are in `excluded_paths` are skipped.
const char *recipe_find_file(string_list search_path, const char *filename,
                             string_list excluded_paths);
