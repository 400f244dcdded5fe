#include "sandbox/install_view.h"

#include "base/directory.h"
#include "base/file.h"
#include "base/path.h"

#include <unistd.h>

// A directory can be moved to another parent only while it is writable.
[[nodiscard]] static bool rename_preserving_mode(const char *from, const char *to,
                                                 struct error *error)
{
    struct stat status;
    bool is_read_only =
        lstat(from, &status) == 0 && S_ISDIR(status.st_mode) && !(status.st_mode & S_IWUSR);
    if (is_read_only)
        directory_grant_owner_access(from);
    if (!file_rename(from, to, error))
        return false;
    if (is_read_only && chmod(to, status.st_mode & ALLPERMS) != 0)
        return fail_system(error, "cannot restore the mode of %s", to);
    return true;
}

bool install_view_open(const char *directory, const char *parent, const char *name,
                       struct error *error)
{
    if (!tree_remove(parent, error) || !directory_create(parent, error))
        return false;
    return rename_preserving_mode(directory, path_join(parent, name), error);
}

bool install_view_close(const char *directory, const char *parent, const char *name,
                        struct error *error)
{
    const char *moved = path_join(parent, name);
    if (path_exists(moved) && !rename_preserving_mode(moved, directory, error))
        return false;
    return tree_remove(parent, error);
}

bool install_view_check(const char *directory, struct error *error)
{
    if (is_directory(directory) && !is_symlink(directory))
        return true;
    bool was_replaced = unlink(directory) == 0;
    if (!directory_create(directory, error))
        return false;
    if (was_replaced)
        return fail(error, STATUS_INSTALL,
                    "the build replaced its install directory with a symlink or a file: %s",
                    directory);
    return true;
}
