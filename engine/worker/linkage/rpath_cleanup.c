#include "worker/linkage/rpath_cleanup.h"

#include "base/descriptor.h"
#include "base/directory.h"
#include "base/file.h"
#include "base/path.h"
#include "worker/elf_file.h"

#include <fcntl.h>
#include <unistd.h>

// The paths of one inode.
struct link_group {
    struct stat status;
    string_list paths;
};

// $ORIGIN differs between hard links, so `entry` is unsafe if it is unsafe for any of them.
static bool is_unsafe_for_group(struct rpath_checker *checker, const struct link_group *group,
                                const char *entry)
{
    EACH (path, group->paths)
        if (rpath_check_entry(checker, *path, entry))
            return true;
    return false;
}

// Gives the paths of `group` a new inode, which no other hard link shares.
[[nodiscard]] static bool detach_links(const struct link_group *group, struct error *error)
{
    const char *first_path = group->paths.items[0];
    EACH (path, group->paths)
        directory_grant_owner_access(path_dirname(*path));
    if (!file_copy(first_path, first_path, error))
        return false;
    for (size_t i = 1; i < group->paths.count; i++)
        if (unlink(group->paths.items[i]) != 0 || link(first_path, group->paths.items[i]) != 0)
            return fail_system(error, "cannot link %s to %s", group->paths.items[i], first_path);
    return true;
}

// `new_values` has an item for each of the file's search paths; an empty one removes it.
[[nodiscard]] static bool write_search_paths(const struct link_group *group,
                                             const struct elf_file *file, string_list new_values,
                                             struct error *error)
{
    const char *path = group->paths.items[0];
    mode_t mode = group->status.st_mode & ALLPERMS;
    if (group->status.st_nlink > group->paths.count && !detach_links(group, error))
        return false;
    if (chmod(path, mode | S_IWUSR) != 0)
        return fail_system(error, "cannot set the mode of %s", path);
    AUTO_CLOSE int descriptor = open(path, O_RDWR | O_CLOEXEC);
    bool is_written = descriptor >= 0;
    for (size_t i = new_values.count; is_written && i-- > 0;) {
        const struct elf_search_path *search_path = &file->search_paths.items[i];
        const char *text = new_values.items[i];
        if (!*text)
            is_written = elf_file_remove_search_path(descriptor, file, search_path);
        else if (!str_equal(text, search_path->value))
            is_written = elf_file_shorten_search_path(descriptor, file, search_path, text);
    }
    if (!is_written || fchmod(descriptor, mode) != 0 || close(descriptor_take(&descriptor)) != 0)
        return fail_system(error, "cannot remove the unsafe RPATH entries of %s", path);
    return true;
}

[[nodiscard]] static bool clean_link_group(struct rpath_checker *checker,
                                           const struct link_group *group,
                                           rpath_removal_list *removals, struct error *error)
{
    struct elf_file file;
    if (!elf_file_read(group->paths.items[0], &file))
        return true;
    string_list new_values = {}, unsafe_entries = {};
    EACH (search_path, file.search_paths) {
        string_list entries = rpath_split(search_path->value), safe_entries = {};
        EACH (entry, entries) {
            if (is_unsafe_for_group(checker, group, *entry))
                string_list_add_unique(&unsafe_entries, *entry);
            else
                PUSH(safe_entries, *entry);
        }
        PUSH(new_values, string_list_join(safe_entries, ":"));
    }
    if (!unsafe_entries.count)
        return true;
    EACH (path, group->paths)
        PUSH(*removals, ((struct rpath_removal){*path, unsafe_entries}));
    return write_search_paths(group, &file, new_values, error);
}

bool rpath_remove_unsafe_entries(struct rpath_checker *checker, string_list paths,
                                 rpath_removal_list *removals, struct error *error)
{
    struct map groups = {};
    EACH (path, paths) {
        struct stat status;
        if (lstat(*path, &status) != 0)
            return fail_system(error, "cannot read %s", *path);
        const char *inode = str_format("%llx:%llx", (unsigned long long)status.st_dev,
                                       (unsigned long long)status.st_ino);
        struct link_group *group = map_get_or_create(&groups, inode, sizeof *group);
        group->status = status;
        PUSH(group->paths, *path);
    }
    EACH (entry, groups.entries)
        if (!clean_link_group(checker, entry->value, removals, error))
            return false;
    return true;
}
