// Checks that a recipe can be built. A recipe with `easybuild_compat` is loaded and planned even if
// its easyblock, toolchain, parameters or templates are unknown, so only these functions report
// such errors. Any other recipe is fully validated when it is loaded.
#pragma once

#include "recipe/recipe.h"

// Fills the `sources` and `subpackages` of `recipe`, unless that has been done. They are allocated
// in the selected arena, and are lost if the caller releases an earlier mark. Fails if a source or
// a subpackage is invalid.
[[nodiscard]] bool recipe_validate_sources(struct recipe *recipe, struct error *error);
// As recipe_validate_sources(), and also checks the easyblock, toolchain and parameters of `recipe`
// and of its subpackages.
[[nodiscard]] bool recipe_validate(struct recipe *recipe, struct error *error);
// As recipe_validate(), but does not store sources or subpackages in a `recipe` that has none yet.
// It is for queries: the subpackages of bundles take more memory than all the rest of a plan.
[[nodiscard]] bool recipe_check_buildable(struct recipe *recipe, struct error *error);

// Sets the easyblock of `recipe`, a package or subpackage that is being loaded. Fails if the
// easyblock is invalid, or if it is missing and `recipe` does not have `easybuild_compat`.
[[nodiscard]] bool recipe_select_easyblock(struct recipe *recipe, struct error *error);
// Sets the toolchain definition of `recipe`, unless it is set. Fails if the definition is missing
// or invalid.
[[nodiscard]] bool recipe_select_toolchain(struct recipe *recipe, struct error *error);
