#include "store/active_runs.h"

#include "base/descriptor.h"
#include "base/file.h"
#include "base/path.h"

#include <unistd.h>

#define RUN_PREFIX "run-"
// This starts with RUN_PREFIX, so active_runs_collect_and_prune() handles shared locks too.
#define SHARED_LOCK_PREFIX RUN_PREFIX "shared-"

// Acquires `lock` on a new file whose name starts with `prefix`, and lists `modules` in that file.
[[nodiscard]] static bool declare_modules(struct lock *lock, const struct store *store,
                                          const char *prefix, string_list modules,
                                          struct error *error)
{
    const char *content = string_list_join(modules, "\n");
    const char *path =
        str_format("%s/%s%s", store_get_lock_directory(store), prefix, make_unique_suffix());
    if (!lock_acquire(lock, path, nullptr, nullptr, error))
        return false;
    // NFS makes the content visible to other nodes when any descriptor of the file is closed.
    if (descriptor_write(lock->descriptor, content, strlen(content)) &&
        close(dup(lock->descriptor)) == 0)
        return true;
    error_set_system(error, "cannot write %s", lock->path);
    lock_release(lock, false);
    return false;
}

// Returns the modules in the lock file `path`, or an empty list if its holder has removed the file.
static string_list read_declared_modules(const char *path)
{
    struct buffer content = {};
    if (!file_read(path, NO_SIZE_LIMIT, &content, &(struct error){}))
        return (string_list){};
    return str_split_lines(buffer_get_string(&content));
}

bool active_runs_declare_modules(struct lock *lock, const struct store *store, string_list modules,
                                 struct error *error)
{
    return declare_modules(lock, store, RUN_PREFIX, modules, error);
}

string_list active_runs_collect_and_prune(const struct store *store)
{
    string_list lock_names = store_list_lock_names(store);
    string_list modules = {};
    EACH (name, lock_names) {
        if (!str_starts_with(*name, RUN_PREFIX))
            continue;
        const char *path = path_join(store_get_lock_directory(store), *name);
        struct lock lock;
        // The lock is free only if its holder has died. Releasing it removes the file.
        if (lock_acquire(&lock, path, lock_do_not_wait, nullptr, &(struct error){}))
            lock_release(&lock, false);
        else
            string_list_add_all(&modules, read_declared_modules(path));
    }
    return modules;
}

// Returns NAME/VERSION for the installation in `directory`.
static const char *get_module_name(const char *directory)
{
    return path_join(path_basename(path_dirname(directory)), path_basename(directory));
}

bool shared_lock_acquire(struct lock *lock, const struct store *store, string_list directories,
                         struct error *error)
{
    string_list modules = {};
    EACH (directory, directories)
        PUSH(modules, get_module_name(*directory));
    return declare_modules(lock, store, SHARED_LOCK_PREFIX, modules, error);
}

bool shared_locks_wait(const struct store *store, const struct install_paths *paths,
                       lock_wait_callback *on_wait, void *context, struct error *error)
{
    const char *module = get_module_name(paths->directory);
    string_list lock_names = store_list_lock_names(store);
    EACH (name, lock_names) {
        if (!str_starts_with(*name, SHARED_LOCK_PREFIX))
            continue;
        const char *path = path_join(store_get_lock_directory(store), *name);
        if (!string_list_contains(read_declared_modules(path), module))
            continue;
        struct lock lock;
        if (!lock_acquire(&lock, path, on_wait, context, error))
            return false;
        lock_release(&lock, false);
    }
    return true;
}
