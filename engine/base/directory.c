#include "base/directory.h"

#include "base/descriptor.h"
#include "base/path.h"
#include "base/shared_group.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

constexpr int MAX_CREATE_ATTEMPTS = 3;

bool directory_create(const char *path, struct error *error)
{
    if (is_directory(path))
        return true;
    const char *parent = path_dirname(path);
    // Another run may remove the parent, as an empty directory, just after it is made.
    for (int attempt = 1;; attempt++) {
        if (!str_equal(parent, path) && !directory_create(parent, error))
            return false;
        if (mkdir(path, 0777) == 0)
            break;
        if (errno == EEXIST && is_directory(path))
            return true;
        if (errno != ENOENT || attempt == MAX_CREATE_ATTEMPTS)
            return fail_system(error, "cannot make the directory %s", path);
    }
    file_apply_shared_group(path);
    return true;
}

static int compare_entries(const void *a, const void *b)
{
    return strcmp(((const struct directory_entry *)a)->name,
                  ((const struct directory_entry *)b)->name);
}

static bool read_entries(const char *path, directory_entry_list *entries)
{
    DIR *directory = opendir(path);
    if (!directory)
        return false;
    for (const struct dirent *entry; (entry = readdir(directory));)
        if (!str_equal(entry->d_name, ".") && !str_equal(entry->d_name, ".."))
            PUSH(*entries,
                 ((struct directory_entry){str_dup(entry->d_name), DTTOIF(entry->d_type)}));
    closedir(directory);
    if (entries->count)
        qsort(entries->items, entries->count, sizeof *entries->items, compare_entries);
    return true;
}

bool directory_read(const char *path, directory_entry_list *entries, struct error *error)
{
    struct stat status;
    *entries = (directory_entry_list){};
    if (!read_entries(path, entries))
        return fail_system(error, "cannot list %s", path);
    EACH (entry, *entries) // not every file system lists the types
        if (!entry->type && lstat(path_join(path, entry->name), &status) == 0)
            entry->type = status.st_mode & S_IFMT;
    return true;
}

directory_entry_list directory_list_entries(const char *path)
{
    directory_entry_list entries;
    struct error ignored_error;
    (void)directory_read(path, &entries, &ignored_error);
    return entries;
}

string_list directory_list_names(const char *path)
{
    directory_entry_list entries = {};
    string_list names = {};
    read_entries(path, &entries);
    EACH (entry, entries)
        PUSH(names, entry->name);
    return names;
}

string_list directory_glob(const char *directory, const char *pattern)
{
    struct buffer literal = {};
    for (const char *c = directory; *c; c++)
        buffer_format(&literal, strchr("*?[]{}\\", *c) ? "\\%c" : "%c", *c);
    string_list matches = {};
    glob_t found;
    if (glob(path_join(buffer_get_string(&literal), pattern), GLOB_BRACE, nullptr, &found) != 0)
        return matches;
    for (size_t i = 0; i < found.gl_pathc; i++)
        if (!is_word_in(path_basename(found.gl_pathv[i]), ". ..") ||
            !strpbrk(path_basename(pattern), "*?["))
            PUSH(matches, str_dup(found.gl_pathv[i]));
    globfree(&found);
    return matches;
}

struct walker {
    tree_visitor *visit;
    void *context;
    bool needs_only_types;
};

[[nodiscard]] static bool walk_path(const char *path, mode_t type, const struct walker *walker,
                                    struct error *error)
{
    struct stat status = {.st_mode = type};
    if (!(type && walker->needs_only_types) && lstat(path, &status) != 0)
        return fail_system(error, "cannot read %s", path);
    if (!walker->visit(path, &status, walker->context, error))
        return false;
    directory_entry_list entries = {};
    if (S_ISDIR(status.st_mode) && !read_entries(path, &entries))
        return fail_system(error, "cannot list %s", path);
    EACH (entry, entries)
        if (!walk_path(path_join(path, entry->name), entry->type, walker, error))
            return false;
    return true;
}

bool tree_walk(const char *root, tree_visitor *visit, void *context, struct error *error)
{
    return walk_path(root, 0, &(struct walker){visit, context, false}, error);
}

bool tree_walk_types(const char *root, tree_visitor *visit, void *context, struct error *error)
{
    return walk_path(root, 0, &(struct walker){visit, context, true}, error);
}

bool is_nfs_silly_rename(const char *path)
{
    return str_starts_with(path_basename(path), ".nfs");
}

static bool counts_as_file(const char *path, bool is_recursive)
{
    if (!is_recursive)
        return !is_directory(path);
    return !is_nfs_silly_rename(path) && (is_symlink(path) || tree_has_files(path));
}

// readdir() would make the kernel list a thousand entries, although the first usually decides.
static bool contains_file(const char *path, bool is_recursive)
{
    AUTO_CLOSE int directory = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    struct dirent64 batch[4];
    for (long length;
         directory >= 0 && (length = syscall(SYS_getdents64, directory, batch, sizeof batch)) > 0;)
        for (const char *next = (const char *)batch; next < (const char *)batch + length;) {
            const struct dirent64 *entry = (const void *)next;
            next += entry->d_reclen;
            if (str_equal(entry->d_name, ".") || str_equal(entry->d_name, "..") ||
                (!is_recursive && entry->d_type == DT_DIR))
                continue;
            if (counts_as_file(path_join(path, entry->d_name), is_recursive))
                return true;
        }
    return false;
}

bool tree_has_files(const char *path)
{
    return is_directory(path) ? contains_file(path, true) : path_exists(path);
}

bool directory_has_file(const char *path)
{
    return contains_file(path, false);
}

bool directory_grant_owner_access(const char *path)
{
    struct stat status;
    if (lstat(path, &status) != 0 || !S_ISDIR(status.st_mode))
        return false;
    if ((status.st_mode & S_IRWXU) != S_IRWXU)
        chmod(path, status.st_mode | S_IRWXU);
    return true;
}
