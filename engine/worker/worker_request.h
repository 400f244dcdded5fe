// The request that an installer sends to its worker. The worker reads no setting and no recipe from
// any other source.
#pragma once

#include "base/step.h"
#include "plan/plan.h"
#include "recipe/site_config.h"

struct worker_request {
    // The recipe, and the inputs that make it evaluate as it did for the plan.
    enum package_action action;
    recipe_file_list recipe_files;
    const char *snapshot_directory; // contains a copy of the recipe's auxiliary files
    kv_list option_values;
    kv_list recipe_environment; // the environment variables that the recipe has read
    struct site_config *site;
    string_list source_paths; // the fetched file of each of the recipe's sources

    // The module.
    const char *module_name;           // as given to `module load`
    const char *module_commands;       // the shell lines that load the module
    string_list preload_commands;      // the Lmod commands that make the module available
    const char *modulepath_extension;  // what the module adds to MODULEPATH, or nullptr
    string_list dependencies;          // the modules that the module loads
    string_list external_dependencies; // those of `dependencies` that are external
    string_list toolchain_modules;     // the external modules that belong to the toolchain
    kv_list planned_modulefiles;       // from load_get_modulefiles(), for the run-time dependencies

    const char *install_directory, *build_directory;
    const char *module_root;        // the MODULEPATH entry of the final modulefile
    const char *staged_module_root; // where the worker writes the modulefile
    kv_list build_environment;
    kv_list clean_environment; // has no dependency loaded
    kv_list pass_environments; // empty unless the passes load different modules; see passes.h

    enum step_id last_step; // STEP_NONE to run all steps
    bool skip_tests, skip_sanity_check;
    bool is_query;        // this is a dry run that no build follows
    bool adds_extensions; // --skip: the install directory starts as a copy of the old installation
    bool uses_accelerators;                     // --shortcuts
    const char *ccache_path, *ccache_directory; // nullptr without ccache
    int ccache_mebibytes;

    const char *cache_archive; // an archive from the binary cache to restore, or nullptr to build
    kv_list old_prefixes, new_prefixes; // for the relocation of `cache_archive`; see prefix_map.h
    const char *patchelf_path;          // may be nullptr
    bool sets_prefix_variables; // an earlier relocation requires the recipe's prefix_variables

    int max_jobs;
    const char *jobserver_fifo;
    int log_fd;
    int checkpoint_fd; // 0 if the build has no checkpoint file
    bool is_resuming;
    const char *shell_term; // --shell: the value of TERM for the shell; otherwise nullptr
    int shell_stdin, shell_stdout, shell_stderr;
    int scheduler_channel;
    int installer_channel; // leads to the process that holds the installation's lock
};

// Returns a shallow copy of `request` in the arena.
struct worker_request *worker_request_copy(const struct worker_request *request);

// Returns the path at which the worker for `request` writes the modulefile.
const char *worker_request_get_staged_modulefile(const struct worker_request *request);

// Returns `request` as key-value pairs, for the worker's standard input.
kv_list worker_request_serialize(const struct worker_request *request);

// Returns the request that `pairs` describe. A member without a key is zero.
struct worker_request worker_request_deserialize(kv_list pairs);
