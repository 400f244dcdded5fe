// Changes one installation so that its module never loads incomplete files, at whatever point the
// process is killed or the power fails. A transaction needs only rename(), fsync() and a lock. The
// lock file is also the journal: the next holder reads which stage the previous one reached, and
// rolls that change back or forward.
#pragma once

#include "base/lock.h"
#include "store/user_files.h"

// A transaction contains a lock, so it must stay at one address until it ends.
struct transaction {
    struct install_paths paths;
    struct lock lock;
    bool has_swapped;                 // the staging directory has replaced the old installation
    struct preserved_files preserved; // complete after transaction_end()
};

// Locks the installation at `paths`, recovers an interrupted change to it, and initializes
// `transaction`. `on_wait` and `context` are those of lock_acquire(). Fails, and holds no lock, if
// locking or recovery fails or if the installation uses another naming scheme.
[[nodiscard]] bool transaction_begin(struct transaction *transaction, struct install_paths paths,
                                     lock_wait_callback *on_wait, void *context,
                                     struct error *error);
// Disables the old modulefiles of `transaction`, moves the old installation to the backup
// directory, and renames the staging directory to the installation directory. Does nothing if there
// is no staging directory. After a failure, transaction_end() rolls the change back.
[[nodiscard]] bool transaction_swap(struct transaction *transaction, struct error *error);
// Syncs the new files of `transaction`, swaps them in if that is still to be done, and commits by
// renaming a modulefile with `modulefile_text` into place. Fails with STATUS_MODULE_WRITE.
[[nodiscard]] bool transaction_commit(struct transaction *transaction, const char *modulefile_text,
                                      struct error *error);
// Commits `transaction` to removing the modulefiles and the recorded files; transaction_end()
// removes them. Fails if the journal cannot be written.
[[nodiscard]] bool transaction_commit_removal(struct transaction *transaction, struct error *error);
// Completes the committed change of `transaction`, or else restores the previous installation, and
// releases the lock. On failure, the journal stays for the next holder.
[[nodiscard]] bool transaction_end(struct transaction *transaction, struct error *error);

// Waits for the lock on the installation at `paths`, recovers an interrupted change, and releases
// the lock. The other parameters and the failures are those of transaction_begin().
[[nodiscard]] bool transaction_wait_and_recover(struct install_paths paths,
                                                lock_wait_callback *on_wait, void *context,
                                                struct error *error);
// Recovers every installation in `store` whose transaction was interrupted. Skips those that are
// locked, and those that this user cannot change.
void transaction_recover_all(const struct store *store);
// Returns the installations in `store` whose modulefiles are disabled by an unfinished rebuild.
install_paths_list transaction_find_disabled_installations(const struct store *store);
