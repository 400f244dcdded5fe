// Generates the Lua modulefile of an installation.
#pragma once

#include "module/modulefile_request.h"

// Sets `text` to the modulefile for `request`, and adds any notices to `request`. Fails if the
// value of a variable is too large.
[[nodiscard]] bool modulefile_generate(struct modulefile_request *request, const char **text,
                                       struct error *error);
// Checks `additions`, the result of the `module` function of an easyblock or hook. Fails if it has
// an unknown key, an invalid variable name or a value of the wrong type.
[[nodiscard]] bool modulefile_check_additions(const struct value *additions, struct error *error);

// Returns the path of EasyBuild's "devel" modulefile for `recipe`, relative to the installation.
// The variable EBDEVEL<name> points to that file.
const char *modulefile_get_devel_path(const struct recipe *recipe);
// Returns the text of the "devel" modulefile, which sets the toolchain's variables as they are in
// `build_environment`.
const char *modulefile_generate_devel(kv_list build_environment);
