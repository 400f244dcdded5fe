#include "install/integrity_check.h"

#include "base/parallel.h"
#include "store/record.h"
#include "worker/linkage/rpath.h"
#include "worker/prefix_map.h"

// A batch ends with the installation that reaches either limit.
constexpr long long BATCH_FILE_COUNT = 20000;
constexpr long long BATCH_BYTE_COUNT = 1 << 30;

bool verification_has_differences(const struct verification *verification)
{
    const struct manifest_differences *differences = &verification->files.differences;
    return verification->files.error.message || differences->changed.count ||
           differences->missing.count || differences->added.count ||
           verification->unsafe_rpaths.count;
}

bool verification_has_passed(const struct verification *verification)
{
    enum installation_state state = verification->status.state;
    return !verification_has_differences(verification) &&
           (state == INSTALLATION_CURRENT || state == INSTALLATION_RECIPE_CHANGED);
}

static void check_files(size_t index, void *verifications)
{
    struct verification *verification = (struct verification *)verifications + index;
    struct arena_mark mark = arena_get_mark();
    verification->files = installation_check_files(verification->installation, true);

    struct error error;
    const char *directory = verification->installation->paths.directory;
    json_auto_t *record = record_read_summary(directory, &error);
    const char *build_root = kv_list_get(json_get_string_list(record, "places"), PREFIX_KEY_BUILD);
    bool is_audited =
        rpath_list_unsafe_entries(directory, build_root, &verification->unsafe_rpaths, &error);
    if (!is_audited && !verification->files.error.message)
        verification->files.error = error;
    if (!verification_has_differences(verification)) // otherwise the report needs the memory
        arena_release(mark);
}

size_t verification_check_next_batch(struct verification *verifications, size_t count)
{
    struct disk_usage total = {};
    size_t batch_size = 0;
    while (batch_size < count && total.file_count < BATCH_FILE_COUNT &&
           total.byte_count < BATCH_BYTE_COUNT) {
        const struct disk_usage *usage = &verifications[batch_size++].installation->usage;
        total.file_count += usage->file_count;
        total.byte_count += usage->byte_count;
    }
    parallel_for_each(batch_size, disk_usage_get_thread_count(total), check_files, verifications);
    return batch_size;
}
