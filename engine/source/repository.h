// Git repositories of recipes, whose locations have the form URL or URL#REFERENCE. The files of
// each commit are stored in the user's cache directory, and a reference is pinned to its first
// commit.
#pragma once

#include "base/error.h"

struct repository_request {
    const char *location;
    const char *commit; // overrides the reference and its pin, as for a lockfile; may be nullptr
    int timeout_seconds;
    bool offline;
    bool update; // moves the pin to the reference's current commit
};

struct repository {
    const char *commit;
    const char *directory; // contains the recipes
};

// Returns whether `location` is the URL of a git repository, as opposed to a directory.
bool is_repository_location(const char *location);
// Returns `location` without the credentials of an HTTP or HTTPS URL. The user name of an SSH URL
// stays, so that the result is still a usable location.
const char *repository_strip_credentials(const char *location);
// Splits the colon-separated `list` of directories and repository locations, but not at a colon
// inside a location. Empty entries are kept.
string_list repository_split_list(const char *list);

// Returns the directory in which all repositories are cached.
const char *repository_get_cache_directory(void);
// Sets `repository` to a checkout for `request`, which is downloaded unless it is cached. Fails if
// the commit cannot be determined or obtained.
[[nodiscard]] bool repository_open(const struct repository_request *request,
                                   struct repository *repository, struct error *error);
// Appends to `paths` the cached copies of the files that the commit of `request` changes. Without a
// commit, the location must end in #REFERENCE of a pull request, and `target_branch` is the branch
// that it is for, or nullptr. Fails if the changes cannot be obtained.
[[nodiscard]] bool repository_list_changed_files(const struct repository_request *request,
                                                 const char *target_branch, string_list *paths,
                                                 struct error *error);
