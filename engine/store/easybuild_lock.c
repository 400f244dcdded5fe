#include "store/easybuild_lock.h"

#include "base/directory.h"
#include "base/path.h"

#include <errno.h>
#include <unistd.h>

static const char *format_lock_path(const struct install_paths *paths,
                                    const char *install_directory)
{
    return str_format("%s/%s.lock", paths->easybuild_lock_directory,
                      str_replace(install_directory, "/", "_"));
}

// Returns one or two paths: EasyBuild may have been given the prefix with its symbolic links
// resolved, and then uses another name for the lock.
static string_list list_lock_paths(const struct install_paths *paths)
{
    const char *software_directory = path_dirname(path_dirname(paths->directory));
    const char *canonical_directory = path_realpath(software_directory);
    string_list lock_paths = STRING_LIST(format_lock_path(paths, paths->directory));
    if (canonical_directory && !str_equal(canonical_directory, software_directory)) {
        const char *suffix = paths->directory + strlen(software_directory);
        PUSH(lock_paths, format_lock_path(paths, str_format("%s%s", canonical_directory, suffix)));
    }
    return lock_paths;
}

const char *easybuild_lock_find(const struct install_paths *paths)
{
    string_list lock_paths = list_lock_paths(paths);
    EACH (lock_path, lock_paths)
        if (is_directory(*lock_path) && !is_symlink(*lock_path))
            return *lock_path;
    return nullptr;
}

[[nodiscard]] static bool create_lock(const struct install_paths *paths, const char *lock_path,
                                      struct error *error)
{
    // The link's target must exist. If the name is too long, EasyBuild cannot create it either.
    if (symlink(".", lock_path) == 0 || errno == ENAMETOOLONG)
        return true;
    if (errno != EEXIST)
        return fail_system(error, "cannot write %s", lock_path);
    if (is_symlink(lock_path)) // the link of a killed eb-lite process
        return true;
    error_set(error, STATUS_GENERAL, "EasyBuild holds a lock on %s", paths->directory);
    return fail_with_hint(error, "wait for that run of EasyBuild; if it was killed, remove %s",
                          lock_path);
}

bool easybuild_lock_acquire(const struct install_paths *paths, struct error *error)
{
    if (!directory_create(paths->easybuild_lock_directory, error))
        return false;
    string_list lock_paths = list_lock_paths(paths);
    EACH (lock_path, lock_paths) {
        if (!create_lock(paths, *lock_path, error)) {
            easybuild_lock_release(paths);
            return false;
        }
    }
    return true;
}

void easybuild_lock_release(const struct install_paths *paths)
{
    string_list lock_paths = list_lock_paths(paths);
    EACH (lock_path, lock_paths)
        unlink(*lock_path); // EasyBuild's lock is a directory, which unlink() does not remove
}
