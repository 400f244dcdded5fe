#include "store/removal.h"

#include "base/directory.h"
#include "base/parallel.h"
#include "module/lmod.h"
#include "store/record.h"
#include "store/removal_order.h"
#include "store/transaction.h"

constexpr size_t REMOVALS_PER_THREAD = 4;

bool removal_check_modulefiles(installation_list installations, struct error *error)
{
    EACH (installation, installations) {
        const struct install_paths *paths = &(*installation)->paths;
        if (store_is_third_party_modulefile(paths->modulefile) ||
            store_is_third_party_modulefile(paths->alternate_modulefile)) {
            error_set(error, STATUS_MODULE, "eb-lite did not write the modulefile of %s",
                      (*installation)->module);
            return fail_with_hint(error, "move that modulefile away first");
        }
    }
    return true;
}

struct removal_job {
    const struct installation *installation;
    removal_warning_callback *warn;
    struct error error; // has a message only after a failure
};

static bool warn_about_lock_wait(void *context)
{
    const struct removal_job *job = context;
    job->warn(str_format("another run is working on %s; waiting", job->installation->module));
    return true;
}

[[nodiscard]] static bool remove_installation(struct removal_job *job, struct error *error)
{
    const struct installation *installation = job->installation;
    const char *directory = installation->paths.directory;
    struct transaction transaction;
    if (!transaction_begin(&transaction, installation->paths, warn_about_lock_wait, job, error))
        return false;
    bool is_removed = true;
    if (record_is_expected(directory)) // another run may have removed it in the meantime
        is_removed = transaction_commit_removal(&transaction, error);
    if (!transaction_end(&transaction, error) || !is_removed)
        return fail_with_context(error, STATUS_GENERAL, "cannot remove %s", installation->module);

    string_list warnings = user_files_describe(&transaction.preserved);
    EACH (warning, warnings)
        job->warn(str_format("%s: %s", installation->module, *warning));
    if (tree_has_files(directory))
        job->warn(
            str_format("%s still contains files that eb-lite did not install, or that were edited",
                       directory));
    return true;
}

// A parallel_job whose context is the array of `jobs`.
static void run_removal_job(size_t index, void *jobs)
{
    struct removal_job *job = (struct removal_job *)jobs + index;
    struct arena_mark mark = arena_get_mark();
    struct error error;
    if (remove_installation(job, &error))
        arena_release(mark);
    else
        job->error = error;
}

// Removes `installations` in parallel. Fails with the error of the first one that has failed.
[[nodiscard]] static bool remove_batch(installation_list installations,
                                       removal_warning_callback *warn, struct error *error)
{
    LIST(struct removal_job) jobs = {};
    EACH (installation, installations)
        PUSH(jobs, ((struct removal_job){.installation = *installation, .warn = warn}));
    parallel_for_each(jobs.count, jobs.count / REMOVALS_PER_THREAD, run_removal_job, jobs.items);
    lmod_remove_user_cache();
    EACH (job, jobs) {
        if (job->error.message) {
            *error = job->error;
            return false;
        }
    }
    return true;
}

bool removal_remove_all(installation_list ordered, removal_warning_callback *warn,
                        struct error *error)
{
    removal_batch_list batches = removal_order_split_into_batches(ordered);
    EACH (batch, batches)
        if (!remove_batch(*batch, warn, error))
            return false;
    return true;
}
