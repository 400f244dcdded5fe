// Extracts the files that a pull request or a commit changes, with libgit2.
#pragma once

#include "source/git_command.h"

// The file in the output directory that lists the changed files, one on each line.
constexpr char CHANGED_FILES_LIST[] = ".changed";

struct git_changes_request {
    const struct git_session *session;
    const char *commit;
    const char *reference; // of the pull request; nullptr for a single commit
    // The branch that the pull request is for. nullptr selects `develop`, or else the default
    // branch.
    const char *target_branch;
    // A bare repository that persists, so that the history is downloaded only once.
    const char *mirror_directory;
};

// Writes the files that `request` changes below `directory`. From each directory with a changed
// file, also writes all files that are not recipes, and the recipes that mention a changed patch.
// Fails if the commit or the target branch cannot be fetched, or if a file cannot be written.
[[nodiscard]] bool git_changes_write(const struct git_changes_request *request,
                                     const char *directory, struct error *error);
