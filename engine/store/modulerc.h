// Maintains the modulerc file that the alias packages of one name share with each other and with
// other tools.
#pragma once

#include "store/store.h"

// Replaces the lines of the installation at `paths` in the modulerc file by the aliases in its
// alias files; if those files do not exist, the lines are removed. All other lines are preserved.
// Does nothing for an installation that has a real modulefile. Fails if the modulerc file cannot be
// locked, read or written.
[[nodiscard]] bool modulerc_update(const struct install_paths *paths, struct error *error);
