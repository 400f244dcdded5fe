// Generates a first recipe from an unpacked source, for --new.
#pragma once

#include "base/error.h"

struct scaffold {
    // The caller sets these.
    const char *source_directory;
    const char *filename, *sha256; // of the source archive
    const char *url;               // nullptr for an archive that will be in the recipe's directory
    const char *name, *version;    // nullptr to detect them

    // These are detected.
    const char *description, *homepage, *license; // each is nullptr if it is unknown
    const char *easyblock;
    string_list build_statements; // Lua statements for the recipe
    string_list extra_checksums; // Lua expressions that follow `sha256` in the recipe's `checksums`
    string_list warnings;        // what the recipe's author should check
};

// Completes `scaffold` from its source, and sets `recipe_text` to the recipe. Fails if the name or
// the version cannot be detected or is invalid.
[[nodiscard]] bool scaffold_generate_recipe(struct scaffold *scaffold, const char **recipe_text,
                                            struct error *error);

// The rest is for the files of this directory.

// Sets the description and the homepage of `scaffold`, and its name and version unless they are
// set.
void scaffold_detect_metadata(struct scaffold *scaffold);
// Sets the license of `scaffold` to an SPDX expression, and adds a warning if it is uncertain.
void scaffold_detect_license(struct scaffold *scaffold);
// Sets the easyblock of `scaffold`, and adds the build statements that its source needs.
void scaffold_detect_build_system(struct scaffold *scaffold);

// Returns whether `path`, which is absolute or relative to the source directory of `scaffold`, is a
// file in that directory. A symbolic link that leads out of the directory does not count.
bool scaffold_has_file(const struct scaffold *scaffold, const char *path);
// Returns the first MiB of the file `path` in the source of `scaffold`, with LF line endings.
// Returns "" if scaffold_has_file() is false.
const char *scaffold_read_file(const struct scaffold *scaffold, const char *path);

// The last group of `regex` captures a metadata value in the file `filename`.
struct metadata_pattern {
    const char *filename, *regex;
};

// Returns the value from the first of `patterns` that matches in the source of `scaffold`, or
// nullptr. The array ends with an empty element.
const char *scaffold_find_metadata(const struct scaffold *scaffold,
                                   const struct metadata_pattern *patterns);
// Returns `string` as a Lua string literal in which templates are escaped. Invalid UTF-8 becomes
// "?".
const char *scaffold_quote_string(const char *string);
// Returns the archive suffix of `filename`, such as ".tar.gz", or "" if it has none.
const char *scaffold_get_archive_suffix(const char *filename);
