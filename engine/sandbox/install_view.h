// Lets a build remove and recreate its install directory, under every backend.
#pragma once

#include "base/error.h"

// Creates the directory `parent` and moves `directory` into it as `name`, for a backend that mounts
// `parent`. Fails if a file operation fails.
[[nodiscard]] bool install_view_open(const char *directory, const char *parent, const char *name,
                                     struct error *error);
// Moves `name` in `parent` back to `directory` if it still exists, and removes `parent`. Fails if a
// file operation fails.
[[nodiscard]] bool install_view_close(const char *directory, const char *parent, const char *name,
                                      struct error *error);
// Recreates `directory` if the build removed it. Fails if the build replaced it with a symlink or a
// file, which could redirect eb-lite's own writes to outside the sandbox.
[[nodiscard]] bool install_view_check(const char *directory, struct error *error);
