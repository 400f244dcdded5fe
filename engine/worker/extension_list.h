// The list of the extensions that have been built into an installation. --skip compares the recipe
// with this list.
#pragma once

#include "base/error.h"
#include "base/map.h"

struct extension_entry {
    const char *recipe_version;
    const char *detected_version; // from the easyblock's `installed_version`; empty for none
};

// Returns the list in `install_directory` as a map from each name to its struct extension_entry.
// The map is empty if the installation has no list.
struct map extension_list_read(const char *install_directory);

// Sets the `entry` for the extension `name`, both in `list` and in the file in `install_directory`.
// Fails if the file cannot be written.
[[nodiscard]] bool extension_list_add(struct map *list, const char *install_directory,
                                      const char *name, struct extension_entry entry,
                                      struct error *error);

// Returns true if `list` has the extension `name` with the versions in `current`. For a name that
// is not in `list`, returns true if the detected version in `current` equals the recipe's.
bool extension_list_is_current(const struct map *list, const char *name,
                               struct extension_entry current);
