// EasyBuild's lock on an installation: a directory that is named after the installation directory.
// EasyBuild stops if that path exists. eb-lite creates a symbolic link there, so that it can
// distinguish the lock of a killed eb-lite process from EasyBuild's.
#pragma once

#include "store/store.h"

// Returns the path of the lock that EasyBuild holds on the installation at `paths`, or nullptr.
const char *easybuild_lock_find(const struct install_paths *paths);
// Locks the installation at `paths` against EasyBuild. The caller must hold eb-lite's own lock on
// it. Fails if EasyBuild holds the lock, or if the link cannot be created.
[[nodiscard]] bool easybuild_lock_acquire(const struct install_paths *paths, struct error *error);
// Removes the links that easybuild_lock_acquire() has created for `paths`.
void easybuild_lock_release(const struct install_paths *paths);
