// Checks a recipe's `osdependencies` against the host's package manager.
#pragma once

#include "recipe/recipe.h"

// Fails, listing all that are missing, unless the host has each OS dependency of `recipe` as a
// package or as a program on PATH.
[[nodiscard]] bool os_dependencies_check(const struct recipe *recipe, struct error *error);
