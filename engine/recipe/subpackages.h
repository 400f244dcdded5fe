// Parses the components and extensions of a recipe. Each of these subpackages becomes a small
// recipe that is built into its parent's installation.
#pragma once

#include "recipe/recipe.h"

// Returns the total number of components and extensions that `parent` lists.
size_t subpackage_get_count(const struct recipe *parent);
// Parses the subpackage of `parent` with the zero-based `index` into `subpackage`. The components
// precede the extensions. Neither its easyblock nor its `sources` member is filled. Fails with the
// location of the entry if that is invalid.
[[nodiscard]] bool subpackage_parse(const struct recipe *parent, size_t index,
                                    struct recipe *subpackage, struct error *error);
// Sets `parameter` of `subpackage` to `value`.
void subpackage_set_parameter(struct recipe *subpackage, const char *parameter,
                              const struct value *value);
// Returns the name of the easyblock that the parent of `subpackage` specifies as its default, or
// nullptr if it specifies none.
const char *subpackage_get_default_easyblock(const struct recipe *subpackage);
