// Writes the record of a finished build, and commits the installation.
#include "base/descriptor.h"
#include "base/interrupt.h"
#include "install/installer_internal.h"

#include "base/channel.h"
#include "base/file.h"
#include "base/path.h"
#include "base/process.h"
#include "module/alias.h"
#include "module/lmod.h"
#include "module/modulefile_writer.h"
#include "recipe/template.h"

[[nodiscard]] static bool read_modulefile_text(const struct installer *installer, const char **text,
                                               struct error *error)
{
    const struct package *package = installer->package;
    if (package->alias_target) { // the worker writes no modulefile for an alias
        *text = alias_format_marker_file(package->load_name, package->alias_target->load_name);
        return true;
    }
    // The build could have replaced the file with a symlink to one that the sandbox hides.
    const char *staged_path = worker_request_get_staged_modulefile(&installer->request);
    const char *path = path_realpath(staged_path);
    if (!path || !path_is_within(path, path_realpath(installer->workspace.modules)) ||
        !is_file(path))
        return fail(error, STATUS_MODULE_WRITE, "the build removed its own modulefile %s",
                    staged_path);
    struct buffer content = {};
    if (!file_read(path, NO_SIZE_LIMIT, &content, error))
        return false;
    *text = buffer_get_string(&content);
    return true;
}

static void complete_record(struct installer *installer, const char *modulefile_text)
{
    const struct package *package = installer->package;
    struct installation_record *record = &installer->record;
    record->variant = package->version + strlen(package->base_version);
    record->modulefile_text = modulefile_text;
    record->read_only = installer->settings->permissions.read_only;
    if (record->ignored_test_failure)
        record->no_key_reason = "its tests failed, and --ignore-test-failure was set";
    else if (installer->request.ccache_directory && installer_builds_from_source(installer))
        record->no_key_reason = "it was built with --use-ccache, which can reuse a stale object";
    if (record->no_key_reason)
        record->cache_key = nullptr;
    record->dependencies = package_list_get_modules(package->runtime_dependencies);
    record->build_dependencies = package_list_get_modules(package->build_dependencies);
    record->sandbox = installer->host->sandbox.name;
    record->log_path = installer->workspace.log;
    if (package->recipe->easybuild_compat)
        record->devel_name = modulefile_get_devel_path(package->recipe);
    record->devel_text = modulefile_generate_devel(installer->request.build_environment);
    string_list_sort(&record->host_libraries);
}

static void report_record(const struct installer *installer, struct disk_usage usage)
{
    const struct installation_record *record = &installer->record;
    struct message message = {
        .type = MESSAGE_RECORD_WRITTEN,
        .installation = {.file_count = usage.file_count,
                         .byte_count = usage.byte_count,
                         .host_libraries = string_list_join(record->host_libraries, "\n"),
                         .restored_from = record->restored_from,
                         .was_resumed = record->resumed,
                         .has_replaced_installation = installer->replaces_install}};
    channel_send(installer->channel, &message);
}

[[nodiscard]] static bool write_record(struct installer *installer, const char *modulefile_text,
                                       struct error *error)
{
    complete_record(installer, modulefile_text);
    const struct install_paths *paths = &installer->paths;
    bool is_staged = path_exists(paths->staging_directory);
    const char *new_directory = is_staged ? paths->staging_directory : paths->directory;
    const char *old_directory = is_staged ? paths->directory : paths->backup_directory;
    if (installer->copies_old_install &&
        !user_files_remove_copies(old_directory, new_directory, error))
        return false;
    struct disk_usage usage;
    if (!installer_check_dependencies(installer, error) ||
        !record_write(&installer->record, new_directory, &usage, error))
        return false;
    report_record(installer, usage);
    return true;
}

// Lists the module under its class, and archives the recipe.
[[nodiscard]] static bool update_indexes(const struct installer *installer, struct error *error)
{
    const struct package *package = installer->package;
    const struct store *store = &installer->settings->store;
    if (store->scheme == SCHEME_FLAT) {
        const char *module_class = recipe_get_expanded(package->recipe, "moduleclass")->text;
        if (!store_link_class(store, package->module, module_class, error))
            return false;
    }
    return record_archive_recipe(&installer->record, store, error);
}

bool installer_commit(struct installer *installer, struct error *error)
{
    channel_send(installer->channel,
                 &(struct message){.type = MESSAGE_STEP_STARTED, .step = STEP_PUBLISH});
    installer->record.recipe = &installer->recipe;
    const char *modulefile_text;
    if (!read_modulefile_text(installer, &modulefile_text, error))
        return false;
    bool needs_record = installer->action == ACTION_BUILD || installer->creates_empty_install;
    if (needs_record && !write_record(installer, modulefile_text, error))
        return false;
    if (is_interrupted())
        return fail_interrupted(error);
    if (!transaction_commit(&installer->transaction, modulefile_text, error))
        return false;

    // The module is published, so a later error is only a notice.
    lmod_remove_user_cache();
    struct error nonfatal_error;
    if (!update_indexes(installer, &nonfatal_error))
        channel_send_notice(installer->channel, "%s", nonfatal_error.message);
    return true;
}
