// Installs the packages of a plan. Progress is reported through events; nothing in install/ prints.
#pragma once

#include "base/map.h"
#include "base/step.h"
#include "install/workspace.h"
#include "module/lmod_preload.h"
#include "plan/plan.h"
#include "sandbox/sandbox.h"
#include "source/fetch.h"
#include "store/cache/cache.h"
#include "store/manifest.h"
#include "store/permissions.h"
#include "store/store.h"

// The options that affect how packages are installed.
struct build_settings {
    struct site_config *site;
    struct store store;
    struct fetch_settings fetch;
    struct cache_settings cache;
    // In a Slurm job: the sources that were fetched at submission, by package index.
    const struct fetched_source *const *prefetched_sources;
    string_list module_path;   // the directories of a build's MODULEPATH
    string_list stack_modules; // --stack-modules: what example scripts load first

    const char *build_path;     // nullptr to select one automatically
    const char *temporary_path; // nullptr for the build path
    const char *sandbox_name;
    string_list sandbox_readable; // --sandbox-read
    string_list kept_variables;   // --keep-env: patterns of the variables that builds inherit
    int jobs;
    enum step_id last_step; // STEP_NONE to run all steps; with STEP_FETCH nothing is built
    bool rebuild, skip_tests, skip_sanity_check, keep_build_directory;
    bool skip_installed; // --skip: requested packages get only their missing extensions
    bool keep_going, enforce_checksums, ignore_os_dependencies;
    bool shortcuts, use_ccache;
    const char *ccache_path; // nullptr for the build path
    struct permission_options permissions;
    struct map modified_modules; // the kept modules whose installations differ from their records
    bool resume;
    // --shell: standard input, output and error for a shell in the failed build, or nullptr.
    const int *shell_streams;
};

// Returns true if `settings` stop after the fetch step, so that nothing is built.
static inline bool install_is_fetch_only(const struct build_settings *settings)
{
    return settings->last_step == STEP_FETCH;
}

// Returns true if the --stop or --fetch of `settings` applies to `package`. Dependencies are always
// built in full.
static inline bool install_has_last_step(const struct build_settings *settings,
                                         const struct package *package)
{
    return settings->last_step != STEP_NONE && package->is_requested;
}

// The properties of the host that are probed once, before the first build.
struct build_host {
    struct sandbox sandbox;
    const char *lmod_program;
    struct workspace_roots workspace_roots;
    struct lmod_preload lmod_preload;
};

enum build_status {
    BUILD_NOT_RUN,
    BUILD_SUCCEEDED,
    BUILD_STOPPED, // as requested, before it was installed
    BUILD_FAILED,
};

// What has happened to one package. It is updated while the plan runs.
struct build_result {
    enum build_status status;
    double elapsed_seconds;
    struct fetched_source *sources;         // one for each source of the recipe
    const char *log_path, *build_directory; // each is nullptr if it does not exist

    struct disk_usage usage; // of a new installation
    string_list host_libraries;
    bool is_restoring;         // the files are to come from a binary cache
    const char *restored_from; // the location of that cache, after success
    bool resumed;
    bool replaced_installation;

    struct error error;
    string_list denials;                     // the accesses that the sandbox denied in `step`
    enum step_id step;                       // the last one that started
    const char *command, *command_directory; // nullptr unless a command failed
    long long output_offset;                 // where that command's output starts in the log
};

enum event_type {
    EVENT_SANDBOX,   // `text` is the backend's name; there is no package
    EVENT_TICK,      // occurs at least ten times per second; there is no package
    EVENT_DOWNLOAD,  // the download of the URL `text` has started
    EVENT_TRANSFER,  // a download has made progress
    EVENT_FETCH_END, // a fetch or a cache lookup has ended
    EVENT_START,     // the package's installation has started
    EVENT_LOG,       // `text` is the path of the build log
    EVENT_STEP,      // `text` is the title of the step that has become active
    EVENT_NOTICE,    // `text` is a message for the user
    EVENT_END        // the package's result is final
};

struct event {
    enum event_type type;
    const struct package *package;
    const struct build_result *result;
    const char *text;
    size_t source_index; // for EVENT_DOWNLOAD, EVENT_TRANSFER and EVENT_FETCH_END
    // For EVENT_TRANSFER. The total is 0 if it is unknown.
    long long transferred_bytes, total_bytes;
};

typedef void event_listener(const struct event *event, void *context);

// Installs the packages of `plan` with `settings`, and calls `listener` with `context` for each
// event. Sets `results` to an array by package index. Fails only if nothing could start; the
// failure of a package is in its result.
[[nodiscard]] bool install_plan(const struct plan *plan, const struct build_settings *settings,
                                event_listener *listener, void *context,
                                struct build_result **results, struct error *error);
