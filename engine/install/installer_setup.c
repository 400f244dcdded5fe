// Prepares everything that the worker needs, for a new build or a resumed one.
#include "base/interrupt.h"
#include "install/installer_internal.h"

#include "base/channel.h"
#include "base/directory.h"
#include "base/path.h"
#include "base/process.h"
#include "install/cache_fetch.h"
#include "install/cache_key.h"
#include "install/ccache_directory.h"
#include "install/environment.h"
#include "install/installer.h"
#include "install/planned_modules.h"
#include "install/request_builder.h"
#include "install/resume_inputs.h"
#include "install/resume_state.h"
#include "plan/load_commands.h"
#include "recipe/auxiliary_files.h"
#include "worker/passes.h"

#include <stdlib.h>

bool installer_builds_from_source(const struct installer *installer)
{
    return installer->action == ACTION_BUILD && !installer->restores_from_cache;
}

long long installer_count_source_bytes(const struct installer *installer)
{
    if (!installer_builds_from_source(installer))
        return 0;
    long long total_bytes = 0;
    struct stat status;
    for (size_t i = 0; i < installer->package->recipe->sources.count; i++)
        if (stat(installer->sources[i].path, &status) == 0)
            total_bytes += status.st_size;
    return total_bytes;
}

static bool has_saved_build(const struct installer *installer)
{
    return installer->saved_checkpoint.title;
}

// If the install directory was empty at the checkpoint, the resumed step must find it empty again.
static bool restores_saved_files(const struct installer *installer)
{
    return has_saved_build(installer) &&
           (installer->saved_checkpoint.has_installed_files || installer->settings->shell_streams);
}

// The new files start in the staging directory. That is swapped in immediately unless there is an
// old installation and the sandbox can keep the build away from it.
[[nodiscard]] static bool create_output_directory(struct installer *installer, struct error *error)
{
    const struct install_paths *paths = &installer->paths;
    const struct sandbox *sandbox = &installer->host->sandbox;
    bool keeps_old_install = is_directory(paths->directory) && !is_symlink(paths->directory) &&
                             (sandbox->can_remap || sandbox->can_guard);
    installer->output_directory = keeps_old_install ? paths->staging_directory : paths->directory;
    installer->guards_old_install = keeps_old_install && !sandbox->can_remap;
    installer->copies_old_install =
        installer->request.adds_extensions ||
        (value_is_true(recipe_get_value(&installer->recipe, "keeppreviousinstall")) &&
         is_directory(paths->directory));
    if (!directory_create(paths->staging_directory, error))
        return false;
    if (installer->copies_old_install && !restores_saved_files(installer) &&
        !tree_copy(paths->directory, paths->staging_directory, error))
        return false;
    if (!keeps_old_install && !transaction_swap(&installer->transaction, error))
        return false;
    if (!sandbox->can_remap || !installer_stops_early(installer->settings, installer->package))
        return true;
    // Nothing will be committed, so the files can go directly to where a stopped build keeps them.
    installer->output_directory = installer->workspace.saved_install;
    return directory_create(installer->output_directory, error);
}

[[nodiscard]] static bool discard_saved_files(const struct installer *installer,
                                              struct error *error)
{
    const char *saved_install = installer->workspace.saved_install;
    if (str_equal(installer->output_directory, saved_install))
        return directory_remove_contents(saved_install, error);
    return tree_remove(saved_install, error);
}

[[nodiscard]] static bool restore_saved_files(struct installer *installer, struct error *error)
{
    if (!resume_restore_files(&installer->workspace, installer->output_directory, error))
        return false;
    if (!installer->guards_old_install || !directory_list_names(installer->output_directory).count)
        return true;
    // A sandbox that only guards cannot show the build its own files until they are swapped in.
    installer->guards_old_install = false;
    installer->output_directory = installer->paths.directory;
    return transaction_swap(&installer->transaction, error);
}

// Sets the request's build environment for `package`, which may be one pass of the installer's.
// `load_cache_file` is as for load_cache_run_lmod().
[[nodiscard]] static bool load_build_environment(struct installer *installer,
                                                 const struct package *package, int load_cache_file,
                                                 struct error *error)
{
    struct worker_request *request = &installer->request;
    request->build_environment = request->clean_environment;
    kv_list modulefiles = load_get_modulefiles(installer_get_loaded_dependencies(package),
                                               store_get_module_root(&installer->settings->store));
    string_list commands = installer_get_lmod_commands(installer->settings, package);
    if (!planned_modules_load(load_cache_file, commands, modulefiles, &installer->workspace,
                              &request->build_environment, error))
        return false;
    environment_add_toolchain(&request->build_environment, package, request->install_directory);
    if (package_needs_network(package))
        environment_add_network(&request->build_environment);
    return true;
}

[[nodiscard]] static bool load_pass_environments(struct installer *installer, struct error *error)
{
    const struct package *package = installer->package;
    if (package->action != ACTION_BUILD || !recipe_has_pass_dependencies(package->recipe))
        return load_build_environment(installer, package, installer->load_cache_file, error);
    for (size_t pass = 0; pass < recipe_get_pass_count(package->recipe); pass++) {
        if (!load_build_environment(installer, package_select_pass(package, pass), -1, error))
            return false;
        passes_add_environment(&installer->request, pass, installer->request.build_environment);
    }
    return true;
}

// The build uses copies of the files in the recipe's directory, because the originals may be edited
// during the build, or be part of the old installation.
[[nodiscard]] static bool snapshot_recipe(struct installer *installer, struct error *error)
{
    const struct recipe *recipe = installer->package->recipe;
    const char *snapshot = installer->workspace.snapshot;
    if (!recipe_copy_auxiliary_files(recipe, snapshot, error))
        return false;
    installer->recipe = *recipe;
    installer->recipe.snapshot_directory = snapshot;
    installer->request.snapshot_directory = snapshot;
    if (!installer_builds_from_source(installer))
        return true;
    for (size_t i = 0; i < recipe->sources.count; i++) {
        const char *copy =
            recipe_find_sibling(&installer->recipe, recipe->sources.items[i].filename);
        PUSH(installer->request.source_paths, copy ? copy : installer->sources[i].path);
    }
    return true;
}

[[nodiscard]] static bool create_request(struct installer *installer, struct error *error)
{
    const struct build_settings *settings = installer->settings;
    const struct workspace *workspace = &installer->workspace;
    struct worker_request *request = &installer->request;
    *request = worker_request_create(installer->package, settings);
    request->action = installer->action;
    request->install_directory = installer->paths.directory;
    request->build_directory = workspace->build;
    request->staged_module_root = workspace->modules;
    request->jobserver_fifo = workspace->fifo;
    request->scheduler_channel = installer->channel;
    request->clean_environment =
        environment_create_clean(settings, installer->host->lmod_program, workspace);
    if (!snapshot_recipe(installer, error))
        return false;
    ccache_prepare_directory(settings, workspace, request);
    return load_pass_environments(installer, error);
}

// Fills in what the record can know before the worker runs. The cache key is computed from the
// dependencies as they are installed now, which may differ from the plan.
static void initialize_record(struct installer *installer)
{
    const struct package *package = installer->package;
    struct installation_record *record = &installer->record;
    struct error ignored; // there may be no old installation
    json_auto_t *old_record = record_read_summary(installer->paths.directory, &ignored);
    // A rebuild does not make a dependency explicitly requested.
    record->requested = json_is_true(json_object_get(old_record, "requested")) ||
                        (package->is_requested && !(old_record && installer->settings->rebuild));
    record->module = package->module;
    if (installer->action != ACTION_BUILD) {
        installer->request.sets_prefix_variables =
            str_equal(json_get_string(old_record, "compiled_paths"), COMPILED_PATHS_VOID);
        return;
    }
    for (size_t i = 0; i < package->recipe->sources.count; i++)
        PUSH(record->source_digests, installer->sources[i].sha256);
    record->source_paths = installer->request.source_paths;
    installer_record_dependencies(installer);
    const char *loaded_modules = kv_list_get(installer->request.build_environment, "LOADEDMODULES");
    record->loaded_modules = loaded_modules ? loaded_modules : "";
    record->cache_key =
        cache_key_compute(package, &installer->recipe, record->source_digests, installer->settings);
    record->prefix_map = cache_key_get_prefix_map(package, &installer->settings->store,
                                                  path_dirname(installer->workspace.directory));
}

[[nodiscard]] static bool open_workspace(const struct installer *installer, struct error *error)
{
    if (has_saved_build(installer))
        return resume_reopen_workspace(&installer->workspace, error);
    return workspace_create(&installer->workspace, installer_count_source_bytes(installer), error);
}

// Opens the workspace and creates the request and the record. Then downloads the archive for a
// restore, or sets `resume_inputs` for a build from source.
[[nodiscard]] static bool prepare_build(struct installer *installer, kv_list *resume_inputs,
                                        struct error *error)
{
    installer->record = (struct installation_record){};
    if (!open_workspace(installer, error) || !create_request(installer, error))
        return false;
    initialize_record(installer);
    if (installer->action != ACTION_BUILD)
        return true;
    if (installer->restores_from_cache)
        return cache_fetch_archive(&installer->settings->cache, installer->workspace.directory,
                                   &installer->record, &installer->request, error);
    return resume_inputs_collect(&installer->recipe, installer->record.source_digests,
                                 &installer->request, installer->settings, resume_inputs, error);
}

// Prepares a shell in the saved build.
[[nodiscard]] static bool prepare_shell(struct installer *installer, struct error *error)
{
    if (!has_saved_build(installer))
        return fail(error, STATUS_GENERAL, "the build directory %s no longer exists",
                    installer->workspace.directory);
    kv_list unused_inputs;
    if (!prepare_build(installer, &unused_inputs, error))
        return false;
    struct worker_request *request = &installer->request;
    const int *streams = installer->settings->shell_streams;
    request->shell_term = str_is_nonempty(getenv("TERM")) ? getenv("TERM") : "dumb";
    request->shell_stdin = streams[0];
    request->shell_stdout = streams[1];
    request->shell_stderr = streams[2];
    return true;
}

// Prepares to resume the saved build if there is one and its inputs allow that, and otherwise
// prepares a new build.
[[nodiscard]] static bool prepare_new_or_resumed_build(struct installer *installer,
                                                       struct error *error)
{
    const struct workspace *workspace = &installer->workspace;
    kv_list inputs = {};
    if (!prepare_build(installer, &inputs, error))
        return false;
    if (has_saved_build(installer)) {
        const char *blocker = resume_find_blocker(workspace, &installer->saved_checkpoint, inputs);
        if (blocker) {
            channel_send_notice(installer->channel, "starting from scratch: %s", blocker);
            installer->saved_checkpoint = (struct checkpoint){};
            return prepare_new_or_resumed_build(installer, error);
        }
        installer->request.is_resuming = true;
        installer->record.resumed = true;
        installer->record.cache_key = nullptr; // the saved files may have been edited
    }
    if (!installer_builds_from_source(installer))
        return true;
    return resume_write_inputs(workspace, inputs, error);
}

[[nodiscard]] static bool prepare_install_directory(struct installer *installer,
                                                    struct error *error)
{
    if (installer->creates_empty_install)
        return directory_create(installer->paths.staging_directory, error) &&
               transaction_swap(&installer->transaction, error);
    if (installer->action != ACTION_BUILD)
        return true;
    if (!create_output_directory(installer, error))
        return false;
    if (restores_saved_files(installer))
        return restore_saved_files(installer, error);
    if (has_saved_build(installer))
        return discard_saved_files(installer, error);
    return true;
}

bool installer_set_up(struct installer *installer, struct error *error)
{
    const struct build_settings *settings = installer->settings;
    if (installer_builds_from_source(installer) && (settings->resume || settings->shell_streams))
        installer->saved_checkpoint = resume_read_checkpoint(&installer->workspace);
    if (settings->shell_streams)
        return prepare_shell(installer, error) && prepare_install_directory(installer, error);
    return prepare_new_or_resumed_build(installer, error) &&
           prepare_install_directory(installer, error);
}

// Returns the directory with the new files, or nullptr if they are committed or if another run has
// taken over the lock.
static const char *find_uncommitted_files(const struct installer *installer)
{
    const struct install_paths *paths = &installer->paths;
    if (!lock_is_held(&installer->transaction.lock))
        return nullptr;
    if (str_equal(installer->output_directory, installer->workspace.saved_install))
        return installer->output_directory;
    if (path_exists(paths->staging_directory))
        return paths->staging_directory;
    return path_exists(paths->modulefile) ? nullptr : paths->directory;
}

void installer_save_build(const struct installer *installer, bool was_set_up)
{
    if (!installer_builds_from_source(installer))
        return;
    const char *files = was_set_up ? find_uncommitted_files(installer) : nullptr;
    // After an interruption the user should not have to wait for a copy.
    bool may_copy = !is_interrupted() || installer->settings->shell_streams;
    resume_save_files(&installer->workspace, files, may_copy);
}
