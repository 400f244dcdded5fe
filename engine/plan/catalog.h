// Finds and caches what the resolver chooses from: recipes on the search path and installed
// modules.
#pragma once

#include "base/key_value.h"
#include "plan/directory_index.h"
#include "plan/plan.h"

typedef LIST(struct toolchain_id) toolchain_list;

struct catalog {
    const struct plan_request *request;
    const struct map *packages;   // the packages of the current resolver pass, by module name
    kv_list filter;               // the version range of each name in --filter-deps
    struct map recipe_paths;      // by module name; an empty string caches a failed search
    struct map requested_recipes; // by module name
    struct map loaded_recipes;    // by path
    struct map subtoolchains;     // toolchain_list by the toolchain's module name
    struct map recipe_versions, candidates;            // the caches of candidates_find
    struct directory_index recipe_index, module_index; // of the search path and the module path
};

// Loads the recipe at `path` into `recipe` and applies the request's option overrides. Each path is
// loaded once. Returns false and sets `error` if the recipe or an override is invalid.
[[nodiscard]] bool catalog_load_recipe(struct catalog *catalog, const char *path,
                                       struct recipe **recipe, struct error *error);

// Loads the requested recipes into `catalog->requested_recipes`. Returns false and sets `error` if
// a recipe is invalid, or if two different files define the same module.
[[nodiscard]] bool catalog_load_requested(struct catalog *catalog, struct error *error);

// Returns the path of the recipe for `name` and the full version `version`, or nullptr if there is
// none. A requested recipe takes precedence over the search path.
const char *catalog_find_recipe_path(struct catalog *catalog, const char *name,
                                     const char *version);

// Returns the loaded recipe for `name` and the full version `version`, or nullptr if it is missing
// or invalid.
const struct recipe *catalog_find_recipe(struct catalog *catalog, const char *name,
                                         const char *version);

// Returns true if the request hides the modules of `toolchain`.
bool catalog_is_toolchain_hidden(const struct catalog *catalog, struct toolchain_id toolchain);

// Returns the module name of `toolchain`, which is a hidden name if the request hides it.
const char *catalog_get_toolchain_module(const struct catalog *catalog,
                                         struct toolchain_id toolchain);

// Returns the toolchain of `recipe`, followed by its subtoolchains from highest to lowest.
const toolchain_list *catalog_get_subtoolchains(struct catalog *catalog,
                                                const struct recipe *recipe);

// Returns the directories that contain the modules built with `toolchain`.
string_list catalog_get_module_directories(const struct catalog *catalog,
                                           struct toolchain_id toolchain);

// Returns `dependency`, which must have an exact version, with its toolchain set. Unless it
// specifies one, that is the preferred subtoolchain of `dependent` that has a recipe or a module
// for it, or else the toolchain of `dependent`.
struct dependency catalog_pin_toolchain(struct catalog *catalog, const struct recipe *dependent,
                                        struct dependency dependency);

// Returns the file under `directories` that defines `module`, or nullptr if there is none. Stores
// the alias in `alias` if the file defines `module` as one, and nullptr otherwise.
const char *catalog_find_modulefile(struct catalog *catalog, string_list directories,
                                    const char *module, const struct alias **alias);

// Returns true if a module exists for `pinned`, a dependency with an exact version and a toolchain.
bool catalog_is_installed(struct catalog *catalog, const struct dependency *pinned);

// Returns "`name`/`version`", with a dot before the version if `is_hidden` is set.
const char *format_module_name(const char *name, const char *version, bool is_hidden);

// Returns the version of the dependency `pinned`, including its toolchain and suffix.
const char *dependency_format_full_version(const struct dependency *pinned);
