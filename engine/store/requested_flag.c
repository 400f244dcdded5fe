#include "store/requested_flag.h"

#include "base/path.h"
#include "store/record.h"
#include "store/transaction.h"

#include <sys/stat.h>

// If the installation in `directory` is read-only, makes the record's directory writable for the
// duration of the update.
[[nodiscard]] static bool update_record(const char *directory, struct error *error)
{
    const char *record_path = store_get_record_path(directory);
    const char *parent = path_dirname(record_path);
    struct stat record_status, parent_status;
    bool is_read_only = stat(record_path, &record_status) == 0 &&
                        stat(parent, &parent_status) == 0 && !(parent_status.st_mode & S_IWUSR);
    if (!is_read_only || chmod(parent, parent_status.st_mode | S_IWUSR) != 0)
        return record_mark_requested(directory, error);

    bool is_updated = record_mark_requested(directory, error);
    chmod(record_path, record_status.st_mode);
    chmod(parent, parent_status.st_mode);
    return is_updated;
}

bool requested_flag_set(struct install_paths paths, struct error *error)
{
    if (!is_file(paths.modulefile))
        return true;
    struct error ignored;
    json_auto_t *record = record_read_summary(paths.directory, &ignored);
    if (!record || json_is_true(json_object_get(record, "requested")))
        return true;

    struct transaction transaction;
    if (!transaction_begin(&transaction, paths, nullptr, nullptr, error))
        return false;
    bool is_updated = update_record(paths.directory, error);
    (void)transaction_end(&transaction, &ignored); // the transaction only provides the lock
    return is_updated;
}
