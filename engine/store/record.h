// Writes and reads the metadata in an installation's easybuild/ directory: record.json, the recipe
// and the build log.
#pragma once

#include "recipe/recipe.h"
#include "store/manifest.h"
#include "store/store.h"

// The values of `compiled_paths`: a relocation has replaced the paths in compiled code by the new
// paths, padded with slashes, or by paths that cannot exist.
constexpr char COMPILED_PATHS_PADDED[] = "padded";
constexpr char COMPILED_PATHS_VOID[] = "void";

// The input of record_write().
struct installation_record {
    struct recipe *recipe;
    const char *module;
    const char *variant; // the suffix that the build options add to the version
    string_list dependencies, build_dependencies; // module names
    // IDENTITY=PATH for each module that the build loads. The second list has the modules that are
    // not needed at run time.
    kv_list dependency_identities, build_dependency_identities;
    string_list source_digests; // one for each source of the recipe; empty if nothing was built
    string_list source_paths;   // likewise, and also empty after a restore from a binary cache
    string_list host_libraries, dependency_libraries; // paths
    const char *sandbox;                              // the name of the backend
    const char *log_path, *modulefile_text;
    // The development modulefile's path relative to the installation, or nullptr, and its content.
    const char *devel_name, *devel_text;
    bool requested; // by the user, and not only as a dependency
    bool read_only;
    bool resumed; // the user may have edited the build directory
    bool ignored_test_failure;

    // For binary caches.
    const char *cache_key;      // nullptr if not all inputs of the build are known
    const char *no_key_reason;  // why `cache_key` is nullptr; may be nullptr too
    kv_list prefix_map;         // the directories that a relocation replaces, by name
    const char *loaded_modules; // LOADEDMODULES of the build
    const char *restored_from;  // a cache location; nullptr for a build from source
    const char *compiled_paths; // a COMPILED_PATHS_* value; nullptr if no compiled path was changed
};

// Returns the settings of `site` that affect every build, and the digests of its definition files.
string_list record_get_site_inputs(const struct site_config *site);

// Writes the recipe as it was used, the build log and record.json from `record` into the
// installation in `directory`, and applies the sharing policy to its files. Sets `usage` to the
// size of the installation. Fails if a file cannot be read or written.
[[nodiscard]] bool record_write(const struct installation_record *record, const char *directory,
                                struct disk_usage *usage, struct error *error);
// Copies the recipe of `record`, with its base recipes, patches and other auxiliary files, into the
// repository directory of `store`. Fails if a file cannot be copied.
[[nodiscard]] bool record_archive_recipe(const struct installation_record *record,
                                         const struct store *store, struct error *error);
// Marks the installation in `directory` as requested by the user. The caller must hold its lock.
// Fails if the record cannot be read or replaced.
[[nodiscard]] bool record_mark_requested(const char *directory, struct error *error);

// Returns whether eb-lite made the installation in `directory`, even if its record is missing.
bool record_is_expected(const char *directory);
// Returns a new reference to the record of the installation in `directory`. Returns nullptr and
// sets `error` if the record is missing, invalid or of a later format.
[[nodiscard]] json_t *record_read_full(const char *directory, struct error *error);
// As record_read_full(), but the result's `files`, which can be megabytes long, may be empty.
[[nodiscard]] json_t *record_read_summary(const char *directory, struct error *error);
// Returns the identity of the installation in `directory`, which is a digest of its dependencies
// and files. Returns nullptr if its record cannot be read.
const char *record_read_identity(const char *directory);
