// The software catalog that --library writes: a static website with a page for each package.
#pragma once

#include "report/website/model.h"

struct website_result {
    size_t package_count, recipe_count;
    error_list errors; // one for each invalid recipe, which the website omits
};

// Writes the website for the recipes of `request` into `directory`, and fills `result`. If two
// recipes have the same module name, the first one is used. Removes the pages of packages that no
// longer exist. Fails if a file cannot be written, or would replace one that eb-lite did not write.
[[nodiscard]] bool website_write(const struct plan_request *request, const char *directory,
                                 struct website_result *result, struct error *error);
