// An evaluated recipe, and the accessors for its parameters. recipe_loader.h creates recipes.
//
// A component or an extension of a package is a subpackage. It is represented as a small recipe
// that inherits most parameters from its parent.
#pragma once

#include "base/map.h"
#include "recipe/build_options.h"
#include "recipe/checksum.h"
#include "recipe/easyblock.h"
#include "recipe/toolchain.h"

struct recipe_file {
    const char *path, *text;
    bool is_python; // set by the evaluation
};
typedef LIST(struct recipe_file) recipe_file_list;

// The last assignment to a global of a recipe.
struct assignment {
    const struct value *value; // with its templates unexpanded
    const char *file;
    int line;     // the last line of the statement
    bool is_read; // the recipe's own code reads the global
};

struct dependency {
    const char *name; // the module name, for an external dependency
    const char *version, *suffix;
    struct toolchain_id toolchain; // its name is nullptr unless the recipe specifies a toolchain
    bool is_build_only, is_hidden, is_external;
    int pass_number; // the only pass, counted from 1, that loads this dependency; 0 for all passes
};

// The git repository from which a source archive is created.
struct git_origin {
    const char *url;
    const char *tag, *commit;    // exactly one of them is set
    const char *directory;       // the top-level directory of the archive
    string_list submodule_paths; // pathspecs of the submodules to fetch
    string_list settings;        // git configuration, as NAME=VALUE
    bool is_recursive, keeps_history;
};

// A source or a patch.
struct source {
    const char *filename;
    const char *download_filename;   // the name on the server; nullptr if it is `filename`
    string_list urls;                // complete URLs of the file, in the order to try them
    const struct git_origin *git;    // nullptr unless the file is created from a repository
    const struct checksum *checksum; // may be nullptr
    const char *extract_command;     // nullptr for the default
    // The package name under which the file is stored in the source path; nullptr for the recipe's.
    const char *alt_location;
    const struct value *crate; // the file's entry in `crates`, or nullptr
    bool is_for_extension;

    bool is_patch;
    bool is_post_install;         // the patch is applied to the installation
    int patch_level;              // the argument of patch -p, or -1 if it must be detected
    const char *patch_directory;  // the subdirectory in which to apply the patch, or nullptr
    const char *copy_destination; // if set, the file is copied there instead of being applied
    const char *patch_options;    // extra arguments for patch, or nullptr
};

enum recipe_role { ROLE_PACKAGE, ROLE_COMPONENT, ROLE_EXTENSION };

enum recipe_validation_state { RECIPE_UNVALIDATED, RECIPE_SOURCES_PARSED, RECIPE_VALID };

struct recipe {
    struct site_config *site; // the context in which the recipe was evaluated
    const char *path;
    recipe_file_list files;         // the recipe's own file, then those that it extends
    struct map assignments;         // a struct assignment for each parameter that it sets
    kv_list option_values;          // the values that were requested for its options
    recipe_option_list options;     // the options that it and its easyblock declare
    const char *snapshot_directory; // during a build, contains a copy of the auxiliary files

    const char *name, *version;
    struct toolchain_id toolchain;
    const char *full_version;   // the version with its prefix, toolchain and suffix
    const char *module;         // name/full_version; the plan adds the dot of a hidden module
    kv_list environment_inputs; // the environment variables that the recipe has read
    // Loading failed only because a template in its version or dependencies has no value here.
    bool has_unresolved_templates;
    bool easybuild_compat; // it follows EasyBuild's rules, as an upstream easyconfig does

    const struct easyblock *easyblock;            // may be nullptr
    const struct toolchain *toolchain_definition; // may be nullptr with `easybuild_compat`
    LIST(struct dependency) dependencies;

    // recipe_validate_sources() fills these members.
    LIST(struct source) sources; // the recipe's sources and patches, then those of each subpackage
    size_t direct_source_count;  // how many of `sources` do not belong to a subpackage
    LIST(struct recipe *) subpackages; // the components, then the extensions
    enum recipe_validation_state validation_state;

    enum recipe_role role;
    const struct recipe *parent; // nullptr unless this is a subpackage
};

// Appends the paths and texts of `files` to `serialized`.
void recipe_files_serialize(recipe_file_list files, kv_list *serialized);
// Returns the files that recipe_files_serialize() has added to `serialized`.
recipe_file_list recipe_files_deserialize(kv_list serialized);

// Returns "package", "component" or "extension" for `role`.
const char *recipe_role_get_name(enum recipe_role role);
// Returns the name of the parameter that lists the subpackages of `role`.
const char *recipe_role_get_list_parameter(enum recipe_role role);
// Returns true if a subpackage that does not set `parameter` takes its parent's value.
bool subpackage_inherits_parameter(const char *parameter);

// Returns true if `recipe` itself sets `parameter` to a value other than None.
bool recipe_has_parameter(const struct recipe *recipe, const char *parameter);
// Returns the value of `parameter` that `recipe` sets or inherits, or else the default, or else
// None. Templates are not expanded; recipe_get_expanded() expands them.
const struct value *recipe_get_value(const struct recipe *recipe, const char *parameter);

// Sets the file and line of `error` to the assignment of `parameter` in `recipe`. If `search_text`
// is not nullptr and occurs in that assignment, its line is used. For a file in Python, also
// rewords the message in Python's terms.
void recipe_set_error_location(const struct recipe *recipe, const char *parameter,
                               const char *search_text, struct error *error);
// Calls recipe_set_error_location() and evaluates to false.
#define fail_with_parameter_location(...) (recipe_set_error_location(__VA_ARGS__), return_false())

// Returns the maximum number of parallel jobs that `recipe` allows, or zero if it sets no limit.
int recipe_get_job_limit(const struct recipe *recipe);
// Returns true if the builddependencies of `recipe` are a list of lists, with one for each pass.
bool recipe_has_pass_dependencies(const struct recipe *recipe);
// Returns the number of build passes of `recipe`: the length of the longest list among its per-pass
// parameters, such as configopts, and at least 1.
size_t recipe_get_pass_count(const struct recipe *recipe);
