#include "store/transaction.h"

#include "base/directory.h"
#include "base/file.h"
#include "base/path.h"
#include "base/sync.h"
#include "store/easybuild_lock.h"
#include "store/modulerc.h"
#include "store/record.h"

#include <unistd.h>

// The journal stores the stage as the length of the lock file, which cannot be partly written and
// needs no free disk space. These values are therefore a stored format.
enum journal_stage {
    STAGE_IDLE = 0,
    // The installation directory, if it exists, is the old one.
    STAGE_BACKUP = 1,
    // The installation directory is the new one, and is complete if a modulefile exists.
    STAGE_INSTALL = 2,
    STAGE_REMOVE = 3,
};

// Returns the path of `modulefile` while it is disabled. Lmod ignores names that end in a tilde.
static const char *get_disabled_path(const char *modulefile)
{
    return str_format("%s~old~", modulefile);
}

static bool has_modulefile(const struct install_paths *paths)
{
    return path_exists(paths->modulefile) || path_exists(paths->alternate_modulefile);
}

static bool has_disabled_modulefile(const struct install_paths *paths)
{
    return path_exists(get_disabled_path(paths->modulefile)) ||
           path_exists(get_disabled_path(paths->alternate_modulefile));
}

[[nodiscard]] static bool check_lock_held(const struct transaction *transaction,
                                          struct error *error)
{
    if (lock_is_held(&transaction->lock))
        return true;
    return fail(
        error, STATUS_GENERAL,
        "this run was stopped for over %d seconds, and another run has acquired the lock %s",
        LEASE_SECONDS, transaction->paths.lock_file);
}

[[nodiscard]] static bool write_stage(const struct transaction *transaction,
                                      enum journal_stage stage, bool is_durable,
                                      struct error *error)
{
    if (!check_lock_held(transaction, error))
        return false;
    int journal = transaction->lock.descriptor;
    if (ftruncate(journal, stage) != 0 || (is_durable && fsync(journal) != 0))
        return fail_system(error, "cannot write %s", transaction->paths.lock_file);
    return true;
}

[[nodiscard]] static bool write_stage_durably(const struct transaction *transaction,
                                              enum journal_stage stage, struct error *error)
{
    return write_stage(transaction, stage, true, error);
}

[[nodiscard]] static bool rename_if_exists(const char *old_path, const char *new_path,
                                           struct error *error)
{
    if (!path_exists(old_path))
        return true;
    return file_rename(old_path, new_path, error);
}

static const char *make_trash_path(const struct install_paths *paths)
{
    return str_format("%s%s", paths->trash_prefix, make_unique_suffix());
}

// Removes `path`. What cannot be removed yet, such as a library that a job has open over NFS, is
// renamed to a trash directory of `paths`.
[[nodiscard]] static bool remove_or_move_to_trash(const struct install_paths *paths,
                                                  const char *path, struct error *error)
{
    if (tree_remove(path, error))
        return true;
    return file_rename(path, make_trash_path(paths), error);
}

// Moves the user's files out of the backup directory, and then moves that directory to the trash.
// The rename makes the deletion atomic: without its record, the rest of a partly deleted
// installation would look like the user's files.
[[nodiscard]] static bool discard_backup(struct transaction *transaction, struct error *error)
{
    const struct install_paths *paths = &transaction->paths;
    if (!path_exists(paths->backup_directory))
        return true;
    bool had_modulefile = has_disabled_modulefile(paths);
    if (!user_files_carry_over(paths, had_modulefile, &transaction->preserved, error))
        return false;
    return rename_if_exists(paths->backup_directory, make_trash_path(paths), error);
}

// Removes the files that the record lists. Without a readable record, the user's files cannot be
// identified, so the entire directory is saved.
[[nodiscard]] static bool remove_installed_files(struct transaction *transaction,
                                                 struct error *error)
{
    const struct install_paths *paths = &transaction->paths;
    json_auto_t *record = record_read_full(paths->directory, error);
    if (!record && record_is_expected(paths->directory))
        return user_files_save_all(paths, paths->directory, &transaction->preserved, error);
    struct manifest manifest = manifest_from_record(record);
    return manifest_remove_files(&manifest, paths->directory, error);
}

[[nodiscard]] static bool finish_removal(struct transaction *transaction, struct error *error)
{
    const struct install_paths *paths = &transaction->paths;
    store_unlink_classes(paths->modulefile);
    store_unlink_classes(paths->alternate_modulefile);
    if (!tree_remove(paths->modulefile, error) || !tree_remove(paths->alternate_modulefile, error))
        return false;
    rmdir(path_dirname(paths->modulefile));
    return remove_installed_files(transaction, error);
}

// Leaves STAGE_INSTALL with only one installation: the new one if it was committed, and otherwise
// the one in the backup directory.
[[nodiscard]] static bool finish_or_undo_installation(struct transaction *transaction,
                                                      struct error *error)
{
    const struct install_paths *paths = &transaction->paths;
    bool is_committed = has_modulefile(paths);
    if (is_committed)
        return path_sync(path_dirname(paths->modulefile), error) &&
               discard_backup(transaction, error);
    return remove_or_move_to_trash(paths, paths->directory, error) &&
           write_stage_durably(transaction, STAGE_BACKUP, error);
}

// Enables the disabled copy of `modulefile` again, or removes it if there is a new `modulefile`.
[[nodiscard]] static bool restore_modulefile(const char *modulefile, struct error *error)
{
    if (path_exists(modulefile))
        return tree_remove(get_disabled_path(modulefile), error);
    return rename_if_exists(get_disabled_path(modulefile), modulefile, error);
}

// Renames the backup directory and the disabled modulefiles back, where they still exist.
[[nodiscard]] static bool restore_backup(const struct install_paths *paths, struct error *error)
{
    if (!rename_if_exists(paths->backup_directory, paths->directory, error))
        return false;
    return restore_modulefile(paths->modulefile, error) &&
           restore_modulefile(paths->alternate_modulefile, error);
}

// Removes the temporary files at `paths`, and brings the modulerc file up to date.
[[nodiscard]] static bool clean_up_paths(const struct install_paths *paths, struct error *error)
{
    store_remove_trash(path_dirname(paths->directory),
                       str_format(".%s", path_basename(paths->directory)));
    // Under the `namespace` backend, the new files are in this directory while the worker runs.
    const char *staging_parent = str_format("%s~parent", paths->staging_directory);
    if (!remove_or_move_to_trash(paths, staging_parent, error))
        return false;
    if (!tree_remove(paths->temporary_modulefile, error))
        return false;
    if (!modulerc_update(paths, error))
        return false;
    return remove_or_move_to_trash(paths, paths->staging_directory, error);
}

// Rolls the change in the journal forward if it was committed, and otherwise back. Recovery is
// idempotent, so STAGE_IDLE needs to reach the disk only if `more_changes_follow`.
[[nodiscard]] static bool recover_from_journal(struct transaction *transaction,
                                               bool more_changes_follow, struct error *error)
{
    const struct install_paths *paths = &transaction->paths;
    if (!check_lock_held(transaction, error))
        return false;
    struct stat journal_status;
    if (fstat(transaction->lock.descriptor, &journal_status) != 0)
        return fail_system(error, "cannot read %s", paths->lock_file);
    off_t stage = journal_status.st_size;
    // EasyBuild's users are used to deleting stale locks, and that deletes the journal too.
    if (stage == STAGE_IDLE && path_exists(paths->backup_directory))
        stage = STAGE_INSTALL;

    if (stage == STAGE_REMOVE && !finish_removal(transaction, error))
        return false;
    if (stage == STAGE_INSTALL && !finish_or_undo_installation(transaction, error))
        return false;
    if (stage != STAGE_IDLE) {
        if (!restore_backup(paths, error))
            return false;
        if (!write_stage(transaction, STAGE_IDLE, more_changes_follow, error))
            return false;
    }
    return clean_up_paths(paths, error);
}

static void release_locks(struct transaction *transaction, bool keeps_journal)
{
    if (lock_is_held(&transaction->lock))
        easybuild_lock_release(&transaction->paths);
    lock_release(&transaction->lock, keeps_journal);
}

bool transaction_begin(struct transaction *transaction, struct install_paths paths,
                       lock_wait_callback *on_wait, void *context, struct error *error)
{
    *transaction = (struct transaction){};
    if (!lock_acquire(&transaction->lock, paths.lock_file, on_wait, context, error))
        return false;
    if (!easybuild_lock_acquire(&paths, error)) {
        bool has_journal = lseek(transaction->lock.descriptor, 0, SEEK_END) != STAGE_IDLE;
        lock_release(&transaction->lock, has_journal);
        return false;
    }
    // The interrupted transaction may have used another naming scheme.
    transaction->paths = store_resolve_modulefile(paths);
    bool is_recovered = recover_from_journal(transaction, true, error);
    transaction->paths = paths;
    if (is_recovered && store_register_modulefile(&paths, error))
        return true;
    release_locks(transaction, !is_recovered);
    return false;
}

[[nodiscard]] static bool disable_modulefile(const char *modulefile, struct error *error)
{
    if (!path_exists(modulefile))
        return true;
    return file_rename(modulefile, get_disabled_path(modulefile), error) &&
           path_sync(path_dirname(modulefile), error);
}

// Performs STAGE_BACKUP. Its renames are synced before the journal moves on to the next stage.
[[nodiscard]] static bool back_up_installation(const struct transaction *transaction,
                                               struct error *error)
{
    const struct install_paths *paths = &transaction->paths;
    if (!write_stage_durably(transaction, STAGE_BACKUP, error))
        return false;
    if (!disable_modulefile(paths->modulefile, error) ||
        !disable_modulefile(paths->alternate_modulefile, error))
        return false;
    return rename_if_exists(paths->directory, paths->backup_directory, error) &&
           path_sync(path_dirname(paths->directory), error);
}

bool transaction_swap(struct transaction *transaction, struct error *error)
{
    const struct install_paths *paths = &transaction->paths;
    if (!path_exists(paths->staging_directory))
        return true;
    bool has_old_installation = path_exists(paths->directory) || has_modulefile(paths);
    if (has_old_installation && !back_up_installation(transaction, error))
        return false;
    transaction->has_swapped = true;
    return write_stage_durably(transaction, STAGE_INSTALL, error) &&
           file_rename(paths->staging_directory, paths->directory, error);
}

// Swaps the new files in, and syncs them and the directory entries that lead to them.
[[nodiscard]] static bool swap_durably(struct transaction *transaction, struct error *error)
{
    const struct install_paths *paths = &transaction->paths;
    bool is_staged = path_exists(paths->staging_directory);
    if (!is_staged && !transaction->has_swapped)
        return true;
    if (!tree_sync(is_staged ? paths->staging_directory : paths->directory, error))
        return false;
    if (!transaction_swap(transaction, error))
        return false;
    const char *parent = path_dirname(paths->directory);
    return path_sync(parent, error) && path_sync(path_dirname(parent), error);
}

// Saves a copy of each modulefile that the commit replaces and that eb-lite did not write.
[[nodiscard]] static bool save_third_party_modulefiles(struct transaction *transaction,
                                                       struct error *error)
{
    const struct install_paths *paths = &transaction->paths;
    string_list modulefiles = STRING_LIST(paths->modulefile, get_disabled_path(paths->modulefile));
    if (transaction->has_swapped)
        PUSH(modulefiles, get_disabled_path(paths->alternate_modulefile));
    EACH (modulefile, modulefiles)
        if (store_is_third_party_modulefile(*modulefile) &&
            !user_files_save_modulefile(paths, *modulefile, &transaction->preserved, error))
            return false;
    return true;
}

[[nodiscard]] static bool commit_installation(struct transaction *transaction,
                                              const char *modulefile_text, struct error *error)
{
    const struct install_paths *paths = &transaction->paths;
    // What needs disk space comes first, so that the module is disabled only for a few renames.
    if (!file_write_text(paths->temporary_modulefile, modulefile_text, error))
        return false;
    if (!swap_durably(transaction, error))
        return false;
    if (!path_sync(paths->temporary_modulefile, error))
        return false;
    if (!save_third_party_modulefiles(transaction, error))
        return false;
    if (!check_lock_held(transaction, error))
        return false;
    // This rename is the commit.
    if (!file_rename(paths->temporary_modulefile, paths->modulefile, error))
        return false;
    return modulerc_update(paths, error);
}

bool transaction_commit(struct transaction *transaction, const char *modulefile_text,
                        struct error *error)
{
    if (commit_installation(transaction, modulefile_text, error))
        return true;
    error->status = STATUS_MODULE_WRITE;
    return false;
}

bool transaction_commit_removal(struct transaction *transaction, struct error *error)
{
    return write_stage_durably(transaction, STAGE_REMOVE, error);
}

bool transaction_end(struct transaction *transaction, struct error *error)
{
    const struct install_paths *paths = &transaction->paths;
    bool is_recovered = recover_from_journal(transaction, false, error);
    if (is_recovered && !path_exists(paths->directory)) {
        unlink(paths->module_link);
        rmdir(path_dirname(paths->directory));
    }
    release_locks(transaction, !is_recovered);
    return is_recovered;
}

bool transaction_wait_and_recover(struct install_paths paths, lock_wait_callback *on_wait,
                                  void *context, struct error *error)
{
    struct transaction transaction;
    if (!transaction_begin(&transaction, store_resolve_modulefile(paths), on_wait, context, error))
        return false;
    return transaction_end(&transaction, error);
}

// Returns the paths of each installation in `store` that has a lock file or a lease.
static install_paths_list list_locked_installations(const struct store *store)
{
    string_list lock_names = store_list_lock_names(store);
    install_paths_list locked = {};
    EACH (lock_name, lock_names) {
        string_list components = str_split(*lock_name, "@");
        if (components.count != 2)
            continue;
        const char *name = components.items[0];
        const char *version = components.items[1];
        if (path_escapes(name) || path_escapes(version))
            continue;
        struct install_paths paths =
            store_get_install_paths(store, name, version, path_join(name, version));
        PUSH(locked, store_resolve_modulefile(paths));
    }
    return locked;
}

void transaction_recover_all(const struct store *store)
{
    install_paths_list locked = list_locked_installations(store);
    // After a failure, the next transaction on that installation tries again.
    EACH (paths, locked)
        (void)transaction_wait_and_recover(*paths, lock_do_not_wait, nullptr, &(struct error){});
}

install_paths_list transaction_find_disabled_installations(const struct store *store)
{
    install_paths_list locked = list_locked_installations(store);
    install_paths_list disabled = {};
    EACH (paths, locked)
        if (has_disabled_modulefile(paths))
            PUSH(disabled, *paths);
    return disabled;
}
