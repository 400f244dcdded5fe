// The context in which recipes are evaluated: what a site or user adds to the engine. Its settings
// are complete before any recipe is read, and a worker receives a serialized copy of them.
#pragma once

#include "base/key_value.h"
#include "base/struct_serializer.h"

struct site_config {
    kv_list definitions;             // KIND/NAME=PATH, such as toolchain/mine=/path/mine.lua
    kv_list hooks;                   // a "path" entry and a "text" entry for each hooks file
    kv_list hook_variables;          // the environment variables that the hooks have read
    kv_list external_metadata;       // keyed by "MODULE KEY", such as "cray-python/3.11 name"
    const char *optarch;             // the argument of --optarch, or nullptr
    const char *cuda_capabilities;   // such as "8.0,9.0", or nullptr
    const char *amdgcn_capabilities; // such as "gfx90a,gfx942", or nullptr
    string_list accepted_eulas;      // regular expressions for package names
    string_list python_easyblocks;   // the easyblocks that the site's Python files define
    string_list module_classes;      // in addition to MODULE_CLASSES
    bool disable_rpath, skip_extensions, skip_test_cases, ignore_test_failure;

    // These members affect modulefiles.
    const char *module_header, *module_footer; // Lua code, or nullptr
    string_list filtered_variables;            // variables that no modulefile sets or changes
    bool disable_depends_on;                   // load dependencies with load(), not depends_on()
    bool recursive_unload;                     // undo those load() calls on unloading
    bool disable_module_extensions;            // omit the extensions() call

    // These members are not serialized.
    struct arena arena;                         // for `hook_variables` and the definition caches
    struct definition_cache *definition_caches; // one for each kind of definition that is in use
};

// The serialized members of struct site_config.
extern const struct member site_members[];

// Returns true if the --accept-eula-for setting of `site` matches the package `name`.
bool site_accepts_eula(const struct site_config *site, const char *name);
// Returns the value of `key` for the external `module` in `metadata`, or else its value for the
// module's name without a version, or else nullptr.
const char *external_metadata_get_value(kv_list metadata, const char *module, const char *key);
