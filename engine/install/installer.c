#include "install/installer.h"

#include "base/channel.h"
#include "base/directory.h"
#include "base/path.h"
#include "install/environment.h"
#include "install/installer_internal.h"
#include "install/package_paths.h"
#include "install/resume_state.h"
#include "module/lmod.h"
#include "plan/load_commands.h"
#include "recipe/naming.h"
#include "store/active_runs.h"

#include <unistd.h>

bool installer_stops_early(const struct build_settings *settings, const struct package *package)
{
    return install_has_last_step(settings, package) || settings->shell_streams;
}

package_list installer_get_loaded_dependencies(const struct package *package)
{
    if (package->action == ACTION_BUILD)
        return package_get_all_dependencies(package);
    return package->runtime_dependencies;
}

string_list installer_get_lmod_commands(const struct build_settings *settings,
                                        const struct package *package)
{
    string_list commands = load_get_commands(installer_get_loaded_dependencies(package),
                                             store_get_module_root(&settings->store));
    string_list unloads = {};
    EACH (module, package->unloads)
        PUSH(unloads, shell_quote(*module));
    if (commands.count && unloads.count)
        PUSH(commands, str_format("unload %s", string_list_join(unloads, " ")));
    return commands;
}

const char *installer_get_workspace_label(const struct package *package)
{
    return str_format("%s-%s", package->name, package->version);
}

// The context of report_lock_wait().
struct lock_wait {
    int channel;
    const char *notice;
};

static bool report_lock_wait(void *context)
{
    const struct lock_wait *wait = context;
    channel_send_notice(wait->channel, "%s", wait->notice);
    return true;
}

// The prefix may have changed between planning and acquiring the lock, so this decides again.
[[nodiscard]] static bool select_action(struct installer *installer, struct error *error)
{
    const struct install_paths *paths = &installer->paths;
    bool is_forced = installer->settings->rebuild && installer->package->is_requested;
    bool is_managed = record_is_expected(paths->directory);
    installer->action = installer->package->action;
    installer->creates_empty_install = false;
    if (!is_forced && is_file(paths->modulefile)) {
        channel_send_notice(installer->channel,
                            "the module is installed by now, so there is nothing to do");
        installer->action = ACTION_KEEP;
    } else if (!is_forced && is_managed && is_file(paths->alternate_modulefile)) {
        installer->action = ACTION_WRITE_MODULE;
    } else if (installer->action == ACTION_WRITE_MODULE && !is_directory(paths->directory)) {
        if (!installer->settings->skip_sanity_check) {
            error_set(error, STATUS_SANITY, "there is no installation at %s to write a module for",
                      paths->directory);
            return fail_with_hint(error, "--force writes the module anyway");
        }
        installer->creates_empty_install = true;
    } else if (installer->action == ACTION_BUILD && !is_forced && !is_managed &&
               tree_has_files(paths->directory)) {
        error_set(error, STATUS_GENERAL, "%s contains files that eb-lite did not install",
                  paths->directory);
        return fail_with_hint(error, "--rebuild installs there and preserves those files, and "
                                     "--module-only writes a module for them");
    }
    return true;
}

static void discard_workspace(struct installer *installer)
{
    installer->trash_directory = workspace_move_to_trash(&installer->workspace);
    const char *installed_log = nullptr;
    if (installer->action == ACTION_BUILD)
        installed_log = path_join(installer->paths.directory, RECORD_DIRECTORY "/build.log");
    installer_report_workspace(installer, nullptr, installed_log);
}

// Runs the setup, the worker and the commit, and then saves or discards the workspace.
[[nodiscard]] static bool run_phases(struct installer *installer, struct error *error)
{
    bool stops_early = installer_stops_early(installer->settings, installer->package);
    bool was_set_up = installer_set_up(installer, error);
    bool succeeded = was_set_up && installer_run_worker(installer, error);
    if (succeeded && !stops_early && installer->action != ACTION_CHECK)
        succeeded = installer_commit(installer, error);

    bool is_complete = succeeded && !stops_early;
    if (!is_complete)
        installer_save_build(installer, was_set_up);
    struct error ignored; // the next build of this package removes any leftovers
    (void)tree_remove(installer->workspace.temporary, &ignored);
    if (is_complete && !installer->settings->keep_build_directory)
        discard_workspace(installer);
    return succeeded;
}

// Runs the sanity check alone. The module may belong to another prefix or tool, so this takes no
// lock, and gets the install directory from the loaded module.
[[nodiscard]] static bool check_installed_module(struct installer *installer, struct error *error)
{
    const struct package *package = installer->package;
    installer->workspace = workspace_get_paths(installer->host->workspace_roots,
                                               installer_get_workspace_label(package),
                                               str_format("check %d", getpid()));
    kv_list environment = environment_create_clean(
        installer->settings, installer->host->lmod_program, &installer->workspace);
    string_list commands = load_get_commands(package_make_singleton_list(package),
                                             store_get_module_root(&installer->settings->store));
    if (!lmod_run_commands(commands, &environment, error))
        return false;
    const char *root = kv_list_get(environment, name_format_variable("EBROOT", package->name));
    if (root)
        installer->paths.directory = root;
    return run_phases(installer, error);
}

static void release_locks(struct installer *installer)
{
    installer_unlock_dependencies(installer);
    struct error error;
    if (!transaction_end(&installer->transaction, &error))
        channel_send_notice(installer->channel, "%s; the next run will clean up", error.message);
    string_list notices = user_files_describe(&installer->transaction.preserved);
    EACH (notice, notices)
        channel_send_notice(installer->channel, "%s", *notice);
}

// With the exclusive lock held, selects the action, waits for the builds that use the old
// installation, and locks the dependencies as installer_lock_dependencies() does.
[[nodiscard]] static bool acquire_shared_locks(struct installer *installer,
                                               const struct install_paths **busy_dependency,
                                               struct error *error)
{
    if (!select_action(installer, error))
        return false;
    if (installer->action == ACTION_KEEP)
        return true;
    installer->replaces_install = path_exists(installer->paths.directory);
    struct lock_wait wait = {installer->channel,
                             "another run is building on this module; waiting for that build"};
    if (installer->replaces_install &&
        !shared_locks_wait(&installer->settings->store, &installer->paths, report_lock_wait, &wait,
                           error))
        return false;
    return installer_lock_dependencies(installer, busy_dependency, error);
}

// Acquires the exclusive lock on the package and the shared lock on its dependencies. Neither is
// held while waiting for a dependency, so runs cannot deadlock.
[[nodiscard]] static bool acquire_locks(struct installer *installer, struct error *error)
{
    struct lock_wait wait = {.channel = installer->channel};
    for (;;) {
        wait.notice = str_format("another run is working on this module; waiting for %s",
                                 installer->paths.lock_file);
        if (!transaction_begin(&installer->transaction, installer->paths, report_lock_wait, &wait,
                               error))
            return false;
        const struct install_paths *busy_dependency = nullptr;
        bool succeeded = acquire_shared_locks(installer, &busy_dependency, error);
        if (succeeded && !busy_dependency)
            return true;
        release_locks(installer);
        if (!succeeded)
            return false;
        wait.notice =
            str_format("another run is changing the dependency in %s; waiting for that run",
                       busy_dependency->directory);
        if (!transaction_wait_and_recover(*busy_dependency, report_lock_wait, &wait, error))
            return false;
    }
}

static struct workspace select_workspace(const struct installer *installer)
{
    const struct build_settings *settings = installer->settings;
    const char *label = installer_get_workspace_label(installer->package);
    struct workspace_roots default_roots = installer->host->workspace_roots;
    struct workspace_roots roots = workspace_select_roots_for_size(
        default_roots, installer_count_source_bytes(installer), settings->jobs);
    if (settings->resume || settings->shell_streams)
        roots =
            resume_find_workspace_roots(default_roots, roots, label, installer->paths.directory);
    if (!str_equal(roots.builds, default_roots.builds))
        channel_send_notice(installer->channel,
                            "%s is kept in memory and may be too small; building in %s",
                            path_dirname(default_roots.builds), path_dirname(roots.builds));
    return workspace_get_paths(roots, label, installer->paths.directory);
}

[[nodiscard]] static bool install_under_lock(struct installer *installer, struct error *error)
{
    installer->workspace = select_workspace(installer);
    string_list new_parents = permissions_find_new_parents(&installer->paths);
    if (!acquire_locks(installer, error))
        return false;
    bool succeeded = true;
    if (installer->action != ACTION_KEEP)
        succeeded = run_phases(installer, error);
    release_locks(installer);
    if (!succeeded)
        return false;
    if (installer->package->action != ACTION_BUILD ||
        installer_stops_early(installer->settings, installer->package))
        return true;
    return permissions_apply(installer->settings->permissions, &installer->paths, new_parents,
                             error);
}

// Returns the names of `package` and of all modules that its build loads.
static string_list list_load_names(const struct package *package)
{
    package_list closure = load_get_closure(package_get_all_dependencies(package));
    string_list names = STRING_LIST(package->load_name);
    EACH (dependency, closure)
        PUSH(names, (*dependency)->load_name);
    return names;
}

bool install_package(const struct build_settings *settings, const struct build_host *host,
                     struct install_request request, struct error *error)
{
    const struct package *package = request.package;
    struct installer installer = {
        .settings = settings,
        .host = host,
        .package = package,
        .sources = request.sources,
        .restores_from_cache = request.restores_from_cache,
        .channel = request.channel,
        .load_cache_file = request.load_cache_file,
        .action = package->action,
        .paths = package_get_install_paths(package, &settings->store),
    };
    channel_send(installer.channel,
                 &(struct message){.type = MESSAGE_STEP_STARTED, .step = STEP_PREPARE});
    lmod_preload_enable(&host->lmod_preload, list_load_names(package));
    bool succeeded;
    if (package->action == ACTION_CHECK)
        succeeded = check_installed_module(&installer, error);
    else
        succeeded = install_under_lock(&installer, error);
    if (succeeded)
        channel_send(installer.channel, &(struct message){.type = MESSAGE_INSTALL_DONE});
    struct error ignored; // the result has already been reported
    if (installer.trash_directory)
        (void)tree_remove(installer.trash_directory, &ignored);
    return succeeded;
}
