#include "base/sync.h"

#include "base/descriptor.h"
#include "base/directory.h"
#include "base/file.h"
#include "base/parallel.h"
#include "base/path.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

constexpr size_t PATHS_PER_THREAD = 64;

struct sync_job {
    const char *path;
    int error_number; // 0 after a success
};
typedef LIST(struct sync_job) sync_job_list;

// Returns 0 or an errno value.
static int sync_path(const char *path)
{
    AUTO_CLOSE int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    // EINVAL: the file system cannot sync this type of file; some cannot sync a directory.
    if (descriptor >= 0 && (fsync(descriptor) == 0 || errno == EINVAL))
        return 0;
    return errno;
}

[[nodiscard]] static bool check_sync_result(struct sync_job job, struct error *error)
{
    if (!job.error_number)
        return true;
    errno = job.error_number;
    return fail_system(error, "cannot sync %s", job.path);
}

bool path_sync(const char *path, struct error *error)
{
    return check_sync_result((struct sync_job){path, sync_path(path)}, error);
}

// Starting all writes before the first fsync lets one journal commit cover them all.
[[nodiscard]] static bool start_writeback(const char *path, const struct stat *status, void *jobs,
                                          struct error *)
{
    if (is_nfs_silly_rename(path) || !(S_ISREG(status->st_mode) || S_ISDIR(status->st_mode)))
        return true;
    PUSH(*(sync_job_list *)jobs, ((struct sync_job){.path = path}));
    if (S_ISREG(status->st_mode)) {
        AUTO_CLOSE int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
        sync_file_range(descriptor, 0, 0, SYNC_FILE_RANGE_WRITE);
    }
    return true;
}

static void run_sync_job(size_t index, void *jobs)
{
    struct sync_job *job = (struct sync_job *)jobs + index;
    job->error_number = sync_path(job->path);
}

// syncfs would also wait for the build directories and for other users' files.
bool tree_sync(const char *root, struct error *error)
{
    sync_job_list jobs = {};
    if (!tree_walk_types(root, start_writeback, &jobs, error))
        return false;
    parallel_for_each(jobs.count, jobs.count / PATHS_PER_THREAD, run_sync_job, jobs.items);
    EACH (job, jobs)
        if (!check_sync_result(*job, error))
            return false;
    return true;
}

bool file_replace_durably(const char *path, const char *text, struct error *error)
{
    const char *temporary_path = file_make_temporary_path(path);
    if (!file_write_text(temporary_path, text, error))
        return false;
    if (path_sync(temporary_path, error) && file_rename(temporary_path, path, error))
        return true;
    unlink(temporary_path);
    return false;
}
