// Preserves the files in an installation that eb-lite did not install, when eb-lite replaces or
// removes the installation.
#pragma once

#include "store/store.h"

// The names are paths relative to the installation directory.
struct preserved_files {
    string_list carried_names;      // moved to the same path in the new installation
    string_list saved_names;        // moved to `saved_directory`
    const char *saved_directory;    // nullptr until a file is saved
    const char *saved_installation; // nullptr unless the entire old installation was saved
    const char *saved_modulefile;   // nullptr unless a third-party modulefile was replaced
};

// Moves each file that the user added from the backup directory of `paths` into the new
// installation, and notes it in `preserved`. An added file that conflicts with a new one, and an
// installed file that was edited, are moved to a saved directory. An installation without a
// readable record is saved entirely; `had_modulefile` distinguishes it from a directory that has
// only the user's files. Fails if the files can be neither moved nor saved. The call is idempotent,
// so repeating it after a kill completes the work.
[[nodiscard]] bool user_files_carry_over(const struct install_paths *paths, bool had_modulefile,
                                         struct preserved_files *preserved, struct error *error);
// Renames the installation in `directory` to a new saved directory of `paths`, and notes that in
// `preserved`. Fails if the rename fails.
[[nodiscard]] bool user_files_save_all(const struct install_paths *paths, const char *directory,
                                       struct preserved_files *preserved, struct error *error);
// Copies the third-party `modulefile` next to the saved directories of `paths`, and notes that in
// `preserved`. Fails if the copy cannot be written and synced.
[[nodiscard]] bool user_files_save_modulefile(const struct install_paths *paths,
                                              const char *modulefile,
                                              struct preserved_files *preserved,
                                              struct error *error);
// Removes the unchanged copies of the user's files from `new_directory`, which started as a copy of
// `old_directory`. The new record then does not list them, and the originals are carried over.
// Fails if `old_directory` cannot be read or a copy cannot be removed.
[[nodiscard]] bool user_files_remove_copies(const char *old_directory, const char *new_directory,
                                            struct error *error);
// Returns messages that tell the user where the files in `preserved` are.
string_list user_files_describe(const struct preserved_files *preserved);
