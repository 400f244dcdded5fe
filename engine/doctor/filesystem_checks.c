#include "doctor/filesystem_checks.h"

#include "base/descriptor.h"
#include "base/file.h"
#include "base/lock.h"
#include "base/path.h"
#include "install/preflight.h"

#include <fcntl.h>
#include <grp.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

// Less than the minimum is an error, and less than the recommended amount is a warning.
constexpr long long MIN_FREE_MEBIBYTES = 16;
constexpr long long MIN_FREE_INODES = 100;
constexpr long long RECOMMENDED_FREE_MEBIBYTES = 2048;
constexpr long long RECOMMENDED_FREE_INODES = 50'000;

// Returns an unused path in `directory`, or in its nearest existing ancestor.
static const char *make_probe_path(const char *directory)
{
    return str_format("%s/.eb-lite-probe-%s", path_find_existing_ancestor(directory),
                      make_unique_suffix());
}

// Only a real write reveals an exhausted quota or a read-only file system.
[[nodiscard]] static bool probe_write(const char *directory, struct error *error)
{
    const char *path = make_probe_path(directory);
    AUTO_CLOSE int file = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    bool is_written = file >= 0 && descriptor_write(file, "\n", 1) && fsync(file) == 0;
    if (!is_written)
        error_set_system(error, "cannot write in %s", path_dirname(path));
    unlink(path);
    return is_written;
}

static const char *describe_group_access(mode_t mask)
{
    if (!(mask & S_IWGRP))
        return "change";
    return mask & S_IRGRP ? "not read" : "read";
}

// Describes who can use new files in `directory`, given its setgid bit and the umask.
static const char *describe_sharing(const char *directory)
{
    struct stat status = {};
    stat(path_find_existing_ancestor(directory), &status);
    mode_t mask = umask(0);
    umask(mask);
    const struct group *group = status.st_mode & S_ISGID ? getgrgid(status.st_gid) : nullptr;
    return str_format("%s can %s new installations, and others %s read them",
                      group ? str_format("the group %s", group->gr_name) : "the owning group",
                      describe_group_access(mask), mask & S_IROTH ? "cannot" : "can");
}

// Returns true if the user can install in the prefix.
[[nodiscard]] static bool check_permissions(const struct build_settings *settings,
                                            check_result_list *results)
{
    const struct store *store = &settings->store;
    struct error error = {};
    size_t initial_count = results->count;
    if (!preflight_check_store_paths(store, &error))
        doctor_add_result(results, "permissions", SEVERITY_ERROR, error.message, error.hint);
    string_list directories = STRING_LIST(
        store_get_lock_directory(store), store->software_directory, store_get_module_root(store),
        settings->fetch.source_paths.items[0], store->repository_directory);
    string_list existing_directories = {};
    EACH (directory, directories)
        string_list_add_unique(&existing_directories, path_find_existing_ancestor(*directory));
    EACH (directory, existing_directories)
        if (!probe_write(*directory, &error))
            doctor_add_result(results, "permissions", SEVERITY_ERROR, error.message,
                              "choose a directory that you or your project own with --prefix");
    if (results->count > initial_count)
        return false;
    doctor_add_result(results, "permissions", SEVERITY_OK,
                      str_format("you can install in %s\n%s", store->software_directory,
                                 describe_sharing(store->software_directory)),
                      nullptr);
    return true;
}

// Returns false if no lock can be acquired at all.
[[nodiscard]] static bool check_locking(const struct store *store, check_result_list *results)
{
    const char *path = make_probe_path(store_get_lock_directory(store));
    struct lock lock, second_lock;
    struct error error;
    if (!lock_acquire(&lock, path, lock_do_not_wait, nullptr, &error)) {
        unlink(path);
        doctor_add_result(results, "locks", SEVERITY_ERROR, error.message,
                          "the prefix must be on a file system that has symbolic links");
        return false;
    }
    bool has_fcntl = fcntl(lock.descriptor, F_OFD_SETLK, &(struct flock){.l_type = F_WRLCK}) == 0;
    bool is_exclusive = !lock_acquire(&second_lock, path, lock_do_not_wait, nullptr, &error);
    if (!is_exclusive)
        lock_release(&second_lock, false);
    lock_release(&lock, false);
    if (!is_exclusive)
        doctor_add_result(results, "locks", SEVERITY_ERROR,
                          str_format("a lock in %s could be acquired twice", path_dirname(path)),
                          "use a prefix on another file system");
    else if (has_fcntl)
        doctor_add_result(results, "locks", SEVERITY_OK, "fcntl locks and leases work", nullptr);
    else
        doctor_add_result(results, "locks", SEVERITY_OK,
                          str_format("leases work, but not fcntl locks; after a run on another "
                                     "node is killed, the next run waits %d seconds",
                                     LEASE_SECONDS),
                          nullptr);
    return true;
}

static void check_existing_locks(const struct store *store, check_result_list *results)
{
    string_list names = store_list_lock_names(store), modules = {};
    EACH (name, names)
        if (strchr(*name, '@'))
            PUSH(modules, str_replace(*name, "@", "/"));
    if (modules.count)
        doctor_add_result(results, "locks", SEVERITY_WARNING,
                          str_format("a run is working on these modules, or was killed: %s",
                                     string_list_join(modules, ", ")),
                          "nothing to do: the next installation cleans up after a killed run");
}

static enum check_severity classify_free_space(long long mebibytes, long long inodes)
{
    if (mebibytes < MIN_FREE_MEBIBYTES || inodes < MIN_FREE_INODES)
        return SEVERITY_ERROR;
    if (mebibytes < RECOMMENDED_FREE_MEBIBYTES || inodes < RECOMMENDED_FREE_INODES)
        return SEVERITY_WARNING;
    return SEVERITY_OK;
}

// `option` is the flag that selects `directory`. A file system may report no block or inode count.
static void check_free_space(const char *directory, const char *option, check_result_list *results)
{
    struct statvfs volume = {};
    directory = path_find_existing_ancestor(directory);
    statvfs(directory, &volume);
    long long mebibytes = workspace_get_free_bytes(directory) >> 20;
    long long inodes = volume.f_files ? (long long)volume.f_favail : RECOMMENDED_FREE_INODES;
    doctor_add_result(
        results, "space", volume.f_blocks ? classify_free_space(mebibytes, inodes) : SEVERITY_OK,
        str_format("%s has space for %.1f GiB%s%s", directory, (double)mebibytes / 1024,
                   volume.f_files ? str_format(" and %lld files", inodes) : "",
                   workspace_is_in_memory(directory) ? ", in memory" : ""),
        str_format("free some space, or choose another directory with %s", option));
}

void doctor_check_filesystems(const struct build_settings *settings, const char *build_root,
                              check_result_list *results)
{
    if (check_permissions(settings, results) && check_locking(&settings->store, results))
        check_existing_locks(&settings->store, results);
    check_free_space(settings->store.software_directory, "--prefix", results);
    if (build_root)
        check_free_space(build_root, "--buildpath", results);
}
