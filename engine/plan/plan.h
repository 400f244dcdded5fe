// A plan is the dependency graph of the requested recipes, with an action for each package. Dry
// runs and installations read the same plan, and neither modifies it.
#pragma once

#include "recipe/option_overrides.h"
#include "recipe/recipe.h"

// Queued Slurm plans store these values.
enum package_action { ACTION_KEEP, ACTION_BUILD, ACTION_WRITE_MODULE, ACTION_CHECK };

typedef LIST(const struct package *) package_list;

// The resolution of one dependency of a recipe.
struct dependency_edge {
    struct dependency dependency;              // with an exact version and a toolchain
    const struct version_selection *selection; // nullptr unless the recipe specifies a range
    const struct package *package;
};

struct package {
    const char *name;
    // Includes the toolchain, suffix and variant. May be nullptr for an external module.
    const char *version;
    const char *base_version; // `version` without the variant suffix
    const char *module;       // name/version; the version of a hidden module starts with a dot
    const char *modulefile;   // nullptr unless the package is installed
    const char *recipe_path;  // nullptr if there is no recipe
    // May be nullptr only if `action` is ACTION_KEEP. It is not const, because validation stores
    // the parsed sources and subpackages in it.
    struct recipe *recipe;
    enum package_action action;
    bool is_requested, is_external;
    bool is_third_party;               // another tool wrote the modulefile
    package_list runtime_dependencies; // loaded by the module; the toolchain comes first
    package_list build_dependencies;   // loaded only for the build
    LIST(int) build_pass_numbers;      // the `pass_number` of each build dependency
    LIST(struct dependency_edge) edges;
    bool is_alias;                      // the module is a second name for `alias_target`
    const struct package *alias_target; // nullptr unless the package is an alias
    const struct alias *alias;          // nullptr unless the package is installed as an alias
    const char *family;                 // the Lmod family
    string_list unloads;                // the modules that its module unloads
    // The package through which the resolver first reached this one; nullptr for a root.
    const struct package *first_dependent;
    size_t index; // in `plan.packages`

    // In a module hierarchy, the name omits the toolchain and is visible once `parent` is loaded.
    const char *load_name;
    const char *hierarchy_level;      // such as Compiler/GCC/13; nullptr outside a hierarchy
    const char *modulepath_extension; // the level that the module adds to MODULEPATH, or nullptr
    const struct package *parent;     // the package that adds `hierarchy_level`, or nullptr
    // The packages with a MODULEPATH extension among those that the module loads, including itself.
    package_list extending_modules;
};

struct plan {
    package_list packages;                   // each after all of its dependencies
    package_list dry_run_list;               // empty unless the request sets `with_dry_run_list`
    LIST(struct package *) mutable_packages; // `packages`, for plan_get_mutable_package
};

struct plan_request {
    struct site_config *site;
    string_list recipe_paths;
    string_list search_path, module_path;
    string_list hidden_names, hidden_toolchains; // the dependencies and toolchains to hide
    string_list filtered_dependencies;           // in the syntax of --filter-deps
    option_override_list option_overrides;
    const struct map *pinned_dependencies; // those of a lockfile, by edge key; may be nullptr
    // The action for missing packages. ACTION_CHECK applies only to the requested recipes.
    enum package_action action;
    bool with_dependencies, rebuild, hide_requested, fall_back_to_system, hierarchical;
    bool minimal_toolchains;   // a dependency uses the lowest subtoolchain that has a recipe for it
    bool use_existing_modules; // the highest subtoolchain with a module takes precedence over that
    bool with_dry_run_list;
    bool tolerate_missing; // accepts missing dependencies, for runs that load no modules
    bool ignore_installed; // also follows the recipes of installed packages, for a lockfile
};

// Resolves `request` into `plan`. Returns false and sets `error` if a recipe is missing or invalid,
// or if the dependencies have a cycle or a conflict that no choice of versions avoids.
[[nodiscard]] bool plan_create(const struct plan_request *request, struct plan *plan,
                               struct error *error);

// Appends `package` to `plan`, which becomes its owner, and sets the package's `index`.
void plan_add_package(struct plan *plan, struct package *package);

// Returns the package at `index` in `plan` for modification. This lets the owner of a plan restrict
// it to some of its packages before running it.
struct package *plan_get_mutable_package(struct plan *plan, size_t index);

// Returns the runtime and build dependencies of `package`, in the order that its build loads them.
package_list package_get_all_dependencies(const struct package *package);

// Returns a copy of `package` with only the build dependencies of the 0-based build pass `pass`.
const struct package *package_select_pass(const struct package *package, size_t pass);

// Returns a list that contains only `package`.
package_list package_make_singleton_list(const struct package *package);

// Returns the module names of `packages`, without duplicates.
string_list package_list_get_modules(package_list packages);

// Returns the path of the modulefile of `package` relative to the module root, without ".lua".
const char *package_get_module_relative_path(const struct package *package);

// Returns true if the plan generates the module of `package` from its recipe.
bool package_writes_module(const struct package *package);

// Returns true if `package` is to be built and its recipe sets `network = true`.
bool package_needs_network(const struct package *package);

// Returns the key that identifies `dependency` among those of the recipe for the module
// `dependent_module`. Lockfiles store these keys.
const char *dependency_format_edge_key(const char *dependent_module,
                                       const struct dependency *dependency);
