// Detects shadowed modules. In a hierarchy, a module shadows one of the same name and version at a
// level nearer to Core. A modulefile loads its dependencies by name only, so it would get the wrong
// build.
#pragma once

#include "install/install.h"

// Fails if a module that `plan` writes would load a build other than the planned one, or would make
// a module that is installed in the store of `settings` do so.
[[nodiscard]] bool shadowing_check_plan(const struct plan *plan,
                                        const struct build_settings *settings, struct error *error);
