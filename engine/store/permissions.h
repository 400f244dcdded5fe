// Applies the site's permission options to a finished installation, in addition to the umask.
#pragma once

#include "store/store.h"

struct permission_options {
    bool read_only;      // removes all write permissions
    bool setgid, sticky; // set these bits on directories
};

// Returns the missing parent directories of the installation directory and the modulefile of
// `paths`, which the installation will create.
string_list permissions_find_new_parents(const struct install_paths *paths);
// Applies `options` to the files at `paths` that this user owns. The directories `parents` get only
// the setgid and sticky bits. Fails with STATUS_PERMISSIONS if a mode cannot be set.
[[nodiscard]] bool permissions_apply(struct permission_options options,
                                     const struct install_paths *paths, string_list parents,
                                     struct error *error);
