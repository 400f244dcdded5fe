// Installs one package, from outside the sandbox: acquires the locks, creates the workspace, runs
// the worker, writes the record and commits.
#pragma once

#include "install/install.h"

// What the scheduler passes to one installer process.
struct install_request {
    const struct package *package;
    const struct fetched_source *sources; // for a restore, only the digests may be set
    bool restores_from_cache;

    int channel;         // to the scheduler
    int load_cache_file; // from load_cache_take_file()
};

// Installs the package of `request` on `host` with `settings`. Must run in a process of its own.
// On success, sends MESSAGE_INSTALL_DONE before it deletes the workspace, so that dependents can
// start. After a failure, the previous installation is intact and the workspace is kept.
[[nodiscard]] bool install_package(const struct build_settings *settings,
                                   const struct build_host *host, struct install_request request,
                                   struct error *error);

// Returns the packages whose modules are loaded for the steps of `package`. Without a build, these
// are only the run-time dependencies, whose modules show where their files are.
package_list installer_get_loaded_dependencies(const struct package *package);
// Returns the Lmod commands that prepare the environment for the steps of `package` under
// `settings`.
string_list installer_get_lmod_commands(const struct build_settings *settings,
                                        const struct package *package);
// Returns true if `settings` end the installation of `package` before the commit, because of --stop
// or --shell.
bool installer_stops_early(const struct build_settings *settings, const struct package *package);
// Returns the label of the workspace of `package`, for workspace_get_paths().
const char *installer_get_workspace_label(const struct package *package);
