// Copies recipes, and the files that they refer to, for --copy-ec.
#pragma once

#include "recipe/recipe.h"

// The state of one --copy-ec command.
struct recipe_copier {
    string_list search_path; // searched for patches that are not in their recipe's directory
    struct map sources;      // the source path of each copy, by destination path
};

// Copies the file `source` to `destination`, unless they are the same file, and records that in
// `copier`. Fails if the copy fails, or if `copier` has copied another file to `destination`.
[[nodiscard]] bool recipe_copier_copy_file(struct recipe_copier *copier, const char *source,
                                           const char *destination, struct error *error);

// Copies what `recipe` needs besides its own file into `directory`: the recipes that it extends,
// the entries of its checksums.json, and its patches and other local files. A file that cannot be
// found is skipped. Fails if a copy fails or a checksums.json is malformed.
[[nodiscard]] bool recipe_copier_copy_referenced_files(struct recipe_copier *copier,
                                                       struct recipe *recipe, const char *directory,
                                                       struct error *error);
