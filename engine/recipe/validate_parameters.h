// Checks the parameters that a recipe sets against their declarations. Each function fails with the
// location of the first invalid parameter.
#pragma once

#include "recipe/recipe.h"

// The parameters that determine a recipe's sources.
#define SOURCE_PARAMETERS                                                                          \
    "sources source_urls patches postinstallpatches checksums crates github_account "              \
    "bitbucket_account"

enum parameter_scope { CORE_PARAMETERS, ALL_PARAMETERS };

// Checks the type of each parameter of `recipe` that is within `scope`. With ALL_PARAMETERS,
// unknown and unsupported parameters are errors too.
[[nodiscard]] bool validate_parameter_types(const struct recipe *recipe, enum parameter_scope scope,
                                            struct error *error);
// Checks the templates and the contents of the parameters of `recipe` that are among the
// space-separated `names`, or of all parameters if `names` is nullptr. Their types must be valid.
[[nodiscard]] bool validate_parameter_values(const struct recipe *recipe, const char *names,
                                             struct error *error);
// As validate_parameter_values(), for all parameters of `recipe` except the SOURCE_PARAMETERS.
[[nodiscard]] bool validate_non_source_values(const struct recipe *recipe, struct error *error);
