// Generates the software bill of materials of an installation, as an SPDX 2.3 document.
#pragma once

#include "recipe/site_config.h"
#include "store/inventory.h"

#include <jansson.h>

// Returns the document for `installation` and its dependencies in `store`, with their sources,
// extensions and host libraries. The stored recipes are evaluated with `site`; one that fails
// causes only a warning. Returns nullptr and sets `error` if a record cannot be read. The caller
// owns the reference.
json_t *sbom_create(struct site_config *site, const struct installation *installation,
                    const struct store *store, struct error *error);
