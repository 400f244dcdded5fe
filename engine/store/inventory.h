// Lists the installations that eb-lite has made in a store, and the dependents of each.
#pragma once

#include "base/key_value.h"
#include "base/map.h"
#include "store/manifest.h"
#include "store/store.h"

// Reading this many package directories justifies the cost of starting a thread.
constexpr size_t DIRECTORIES_PER_THREAD = 32;

// A module or a run that would break without a certain installation.
struct dependent {
    const char *module;
    struct installation *installation; // nullptr for a module of another tool, and for a run
};

struct installation {
    const char *name;
    const char *version;      // with the toolchain, the version suffix and the build options
    const char *base_version; // without the build options
    const char *module;
    struct install_paths paths;
    const char *record_error; // nullptr if the record is readable

    // These come from the record. If it is unreadable, they are empty and `requested` is true.
    bool requested; // by the user, and not only as a dependency
    kv_list option_values;
    const char *installation_time;
    const char *sandbox;
    const char *recipe_path, *recipe_hash;
    struct disk_usage usage;
    string_list dependencies, build_dependencies; // module names
    string_list dependency_libraries;             // paths

    // inventory_find_dependents() sets these.
    LIST(struct dependent) dependents;
    struct map dependent_names; // the set of the modules in `dependents`
};
typedef LIST(struct installation *) installation_list;

// Reads the installation at `paths`, whose modulefile is `paths.modulefile`. An unreadable record
// is reported in the result's `record_error`.
struct installation *installation_read(struct install_paths paths);
// Returns all installations in `store`, sorted by name and then by version.
installation_list inventory_read(const struct store *store);

// Sets `found` to the one of `installations` that each of `queries` identifies. A query is a module
// name, the file name of a recipe, or a package name. Fails if a query matches no installation or
// several; `store` is named in the message.
[[nodiscard]] bool inventory_find_each(installation_list installations, const struct store *store,
                                       string_list queries, installation_list *found,
                                       struct error *error);
// As inventory_find_each() on all installations in `store`, but reads only the records of those
// that `queries` match.
[[nodiscard]] bool inventory_read_named(const struct store *store, string_list queries,
                                        installation_list *found, struct error *error);
// Sets `found` to all installations in `store` that `queries` match, or to all of them if `queries`
// is empty. Fails if a query matches no installation.
[[nodiscard]] bool inventory_select(const struct store *store, string_list queries,
                                    installation_list *found, struct error *error);
