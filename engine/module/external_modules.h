// Determines the name, version and prefix of the software in an external module, which the site
// provides. They come from EasyBuild's metadata files, or else from the variables that it sets.
#pragma once

#include "base/key_value.h"

// Adds the entries of the metadata file `path` to `metadata`, replacing those of earlier files.
// Fails with STATUS_OPTION if the file is unreadable or invalid.
[[nodiscard]] bool external_metadata_read(const char *path, kv_list *metadata, struct error *error);

// Sets EBROOT<name> and EBVERSION<name> in `environment` for each package in the external `module`,
// using `metadata`, unless EBROOT<name> is set. Returns the names of those packages, or an empty
// list if `module` is not loaded in `environment`.
string_list external_module_set_variables(const char *module, kv_list metadata,
                                          kv_list *environment);
