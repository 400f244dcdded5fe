#include "store/permissions.h"

#include "base/directory.h"
#include "base/path.h"

#include <unistd.h>

static void add_missing_parents(string_list *parents, const char *path)
{
    for (const char *parent = path_dirname(path); !path_exists(parent);
         parent = path_dirname(parent))
        string_list_add_unique(parents, parent);
}

string_list permissions_find_new_parents(const struct install_paths *paths)
{
    string_list parents = {};
    add_missing_parents(&parents, paths->directory);
    add_missing_parents(&parents, paths->modulefile);
    return parents;
}

// A tree visitor that applies the struct permission_options `context` to `path`.
[[nodiscard]] static bool set_mode(const char *path, const struct stat *status, void *context,
                                   struct error *error)
{
    const struct permission_options *options = context;
    mode_t old_mode = status->st_mode & 07777;
    mode_t new_mode = options->read_only ? old_mode & ~(mode_t)0222 : old_mode;
    if (S_ISDIR(status->st_mode))
        new_mode |= (options->setgid ? S_ISGID : 0) | (options->sticky ? S_ISVTX : 0);
    if (new_mode == old_mode || S_ISLNK(status->st_mode) || status->st_uid != getuid())
        return true;
    if (chmod(path, new_mode) != 0)
        return fail_system(error, "cannot set the mode of %s", path);
    return true;
}

[[nodiscard]] static bool set_parent_modes(struct permission_options options, string_list parents,
                                           struct error *error)
{
    options.read_only = false;
    EACH (parent, parents) {
        struct stat status;
        if (stat(*parent, &status) == 0 && !set_mode(*parent, &status, &options, error))
            return false;
    }
    return true;
}

bool permissions_apply(struct permission_options options, const struct install_paths *paths,
                       string_list parents, struct error *error)
{
    if (!options.read_only && !options.setgid && !options.sticky)
        return true;
    if (tree_walk(paths->directory, set_mode, &options, error) &&
        set_parent_modes(options, parents, error))
        return true;
    error->status = STATUS_PERMISSIONS;
    return false;
}
