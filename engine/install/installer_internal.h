// The state of one installer process, and the phases that the installer_*.c files implement.
#pragma once

#include "install/install.h"
#include "store/record.h"
#include "store/transaction.h"
#include "worker/checkpoint.h"
#include "worker/worker_request.h"

struct installer {
    const struct build_settings *settings;
    const struct build_host *host;
    const struct package *package;
    const struct fetched_source *sources;
    int channel; // to the scheduler
    int load_cache_file;
    bool restores_from_cache;

    enum package_action action; // may differ from the plan's once the lock is held
    struct install_paths paths;
    struct transaction transaction;
    struct lock shared_lock; // on the dependencies
    bool has_shared_lock;
    struct workspace workspace;
    struct worker_request request;
    struct recipe recipe; // a copy that reads its auxiliary files from the workspace's snapshot

    // The directory that receives the new files; nullptr if the worker only reads the installation.
    const char *output_directory;
    bool guards_old_install;    // the sandbox requests the swap before the build's first write
    bool copies_old_install;    // the new files start as a copy of the old ones
    bool creates_empty_install; // for --module-only without an install directory
    bool replaces_install;

    struct installation_record record;
    struct checkpoint saved_checkpoint; // has a title if an earlier build is reopened
    const char *trash_directory;        // the renamed workspace, which is deleted last
};

// installer_setup.c

// Returns true if `installer` runs the recipe's build steps, as opposed to a restore or no build.
bool installer_builds_from_source(const struct installer *installer);
// Returns the total size of the sources that `installer` builds from.
long long installer_count_source_bytes(const struct installer *installer);
// Prepares the workspace, worker request, record and output directory of `installer`, for a new or
// a resumed build. Fails if a module does not load, a cache entry is unusable, or I/O fails.
[[nodiscard]] bool installer_set_up(struct installer *installer, struct error *error);
// Moves the files of a failed or stopped build into the workspace of `installer`, for --resume and
// --shell. `was_set_up` is the result of installer_set_up().
void installer_save_build(const struct installer *installer, bool was_set_up);

// installer_launch.c

// Sends the paths `build_directory` and `log`, which may be nullptr, to the scheduler of
// `installer`.
void installer_report_workspace(const struct installer *installer, const char *build_directory,
                                const char *log);
// Runs the worker of `installer` in the sandbox, until all its processes have exited. Fails if the
// worker fails or the build has replaced its install directory.
[[nodiscard]] bool installer_run_worker(struct installer *installer, struct error *error);

// installer_commit.c

// Writes the record of `installer` and publishes the modulefile. Fails if a dependency has changed,
// the run is interrupted, or I/O fails; the transaction is then uncommitted.
[[nodiscard]] bool installer_commit(struct installer *installer, struct error *error);

// installer_dependencies.c

// Acquires the shared lock on the dependencies of `installer`. If another run or EasyBuild is
// changing one, sets `*busy_dependency` to its paths; the caller must then release the lock and
// wait. Fails if the lock cannot be created.
[[nodiscard]] bool installer_lock_dependencies(struct installer *installer,
                                               const struct install_paths **busy_dependency,
                                               struct error *error);
// Releases the shared lock of `installer`, if it is held.
void installer_unlock_dependencies(struct installer *installer);
// Stores the current identities of the dependencies in the record of `installer`.
void installer_record_dependencies(struct installer *installer);
// Fails if a dependency of `installer` no longer has the identity that the record stores.
[[nodiscard]] bool installer_check_dependencies(const struct installer *installer,
                                                struct error *error);
