// Resolves, checks out and archives git sources. The git program does the checkout, so
// .gitattributes and Git LFS apply. No git hook runs.
#pragma once

#include "recipe/recipe.h"
#include "source/git_command.h"

// Returns `url` as it is passed to git. A local path becomes absolute, and ".git" is appended
// unless `url` has that suffix or is an existing directory, because EasyBuild's `repo_name` omits
// it.
const char *git_normalize_url(const char *url);
// Sets the commit of `origin` from its tag in the repository of `session`. The tag may also be a
// branch or a full reference. Fails if git fails or finds no such name.
[[nodiscard]] bool git_resolve_tag(const struct git_session *session, struct git_origin *origin,
                                   struct error *error);
// Fetches `refspecs` from the repository of `session` into the local repository `directory`, which
// may be bare. Fails if git fails.
[[nodiscard]] bool git_fetch_refs(const struct git_session *session, const char *directory,
                                  string_list refspecs, struct error *error);
// As git_fetch_refs(), for all references. Those include a forge's pull requests, which are many
// and rarely needed, so this is the last resort for a commit that was not found.
[[nodiscard]] bool git_fetch_all_refs(const struct git_session *session, const char *directory,
                                      struct error *error);
// Checks out `origin` from the repository of `session`, and writes it to `path` as a reproducible
// tar archive. Fails if git fails, if the commit does not exist, or if `path` cannot be written.
[[nodiscard]] bool git_write_archive(const struct git_session *session,
                                     const struct git_origin *origin, const char *path,
                                     struct error *error);
