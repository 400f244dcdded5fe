// Removing and copying trees. The kernel changes a directory one entry at a time, so each thread
// takes whole directories.
#include "base/directory.h"
#include "base/file.h"
#include "base/parallel.h"
#include "base/path.h"

#include <errno.h>
#include <unistd.h>

constexpr size_t FILES_PER_THREAD = 128;

struct directory_job {
    const char *path;
    const char *target_path; // of a copy

    directory_entry_list entries;
    struct error error; // has a message if the job failed
};

// A directory precedes its subdirectories.
struct directory_jobs {
    LIST(struct directory_job) list;
    size_t entry_count;
};

[[nodiscard]] static bool run_jobs(struct directory_jobs jobs, parallel_job *run_job,
                                   struct error *error)
{
    parallel_for_each(jobs.list.count, jobs.entry_count / FILES_PER_THREAD, run_job,
                      jobs.list.items);
    EACH (job, jobs.list)
        if (job->error.message) {
            *error = job->error;
            return false;
        }
    return true;
}

static void collect_removal_jobs(const char *path, struct directory_jobs *jobs)
{
    directory_entry_list entries = directory_list_entries(path);
    PUSH(jobs->list, ((struct directory_job){.path = path, .entries = entries}));
    jobs->entry_count += entries.count;
    EACH (entry, entries) {
        const char *child = S_ISDIR(entry->type) ? path_join(path, entry->name) : nullptr;
        if (child && directory_grant_owner_access(child))
            collect_removal_jobs(child, jobs);
        else
            entry->type = 0; // it is treated as a file, so unlink() reports any error
    }
}

static void remove_files(size_t index, void *jobs)
{
    struct directory_job *job = (struct directory_job *)jobs + index;
    EACH (entry, job->entries) {
        struct arena_mark mark = arena_get_mark();
        const char *path = path_join(job->path, entry->name);
        if (S_ISDIR(entry->type) || unlink(path) == 0 || errno == ENOENT)
            arena_release(mark);
        else
            error_set_system(&job->error, "cannot remove %s", path);
    }
}

bool tree_remove(const char *path, struct error *error)
{
    if (unlink(path) == 0 || errno == ENOENT)
        return true;
    int unlink_errno = errno;
    if (!directory_grant_owner_access(path)) {
        errno = unlink_errno;
        return fail_system(error, "cannot remove %s", path);
    }
    struct arena_mark mark = arena_get_mark();
    struct directory_jobs jobs = {.entry_count = 0};
    collect_removal_jobs(path, &jobs);
    bool removed = run_jobs(jobs, remove_files, error);
    for (size_t i = jobs.list.count; i-- > 0;)
        if (rmdir(jobs.list.items[i].path) != 0 && errno != ENOENT && removed)
            removed = fail_system(error, "cannot remove %s", jobs.list.items[i].path);
    if (removed)
        arena_release(mark);
    return removed;
}

bool directory_remove_contents(const char *directory, struct error *error)
{
    string_list names = directory_list_names(directory);
    EACH (name, names)
        if (!tree_remove(path_join(directory, *name), error))
            return false;
    return true;
}

// Also creates the target directories.
[[nodiscard]] static bool collect_copy_jobs(const char *from, const char *to,
                                            struct directory_jobs *jobs, struct error *error)
{
    struct directory_job job = {.path = from, .target_path = to};
    if (!directory_create(to, error) || !directory_read(from, &job.entries, error))
        return false;
    PUSH(jobs->list, job);
    jobs->entry_count += job.entries.count;
    EACH (entry, job.entries)
        if (S_ISDIR(entry->type) && !collect_copy_jobs(path_join(from, entry->name),
                                                       path_join(to, entry->name), jobs, error))
            return false;
    return true;
}

[[nodiscard]] static bool copy_file(const char *from, mode_t type, const char *to, bool is_new,
                                    struct error *error)
{
    if (S_ISLNK(type)) {
        const char *target = symlink_read(from);
        if (!target)
            return fail_system(error, "cannot read %s", from);
        return symlink_create(target, to, error);
    }
    struct error ignored_error;
    if (is_new && file_copy_new(from, to, &ignored_error))
        return true;
    return file_copy(from, to, error);
}

static void copy_files(size_t index, void *jobs)
{
    struct directory_job *job = (struct directory_job *)jobs + index;
    EACH (entry, job->entries) {
        struct arena_mark mark = arena_get_mark();
        if (!S_ISDIR(entry->type) &&
            !copy_file(path_join(job->path, entry->name), entry->type,
                       path_join(job->target_path, entry->name), true, &job->error))
            return;
        arena_release(mark);
    }
}

// In a nonempty target, symlinks can make two paths refer to one file. The order then matters, so
// only empty targets are filled in parallel.
[[nodiscard]] static bool merge_tree(const char *from, mode_t type, const char *to,
                                     struct error *error)
{
    struct directory_jobs jobs = {.entry_count = 0};
    directory_entry_list entries;
    if (!S_ISDIR(type))
        return copy_file(from, type, to, false, error);
    if (!directory_list_names(to).count)
        return collect_copy_jobs(from, to, &jobs, error) && run_jobs(jobs, copy_files, error);
    if (!directory_read(from, &entries, error))
        return false;
    EACH (entry, entries)
        if (!merge_tree(path_join(from, entry->name), entry->type, path_join(to, entry->name),
                        error))
            return false;
    return true;
}

bool tree_copy(const char *from, const char *to, struct error *error)
{
    const char *source = path_realpath(from), *target = path_make_absolute(to);
    if (!source)
        return fail_system(error, "cannot copy %s", from);
    if (path_is_within(target, source))
        return fail(error, STATUS_GENERAL, "cannot copy %s into itself", from);
    return merge_tree(source, is_directory(source) ? S_IFDIR : S_IFREG, target, error);
}
