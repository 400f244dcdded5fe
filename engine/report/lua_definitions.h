// Generates the type definitions with which lua-language-server completes and checks recipes.
#pragma once

#include "base/error.h"
#include "recipe/site_config.h"

// Prints the definitions of the parameters, easyblocks, toolchains and constants that are available
// at `site`. Fails if an easyblock, a toolchain or a bundled definition file cannot be loaded.
[[nodiscard]] bool report_lua_definitions(struct site_config *site, struct error *error);
