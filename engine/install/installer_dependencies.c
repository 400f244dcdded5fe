// Locks a build's dependencies against changes, and records their identities.
#include "install/installer_internal.h"

#include "base/map.h"
#include "base/path.h"
#include "install/cache_key.h"
#include "install/package_paths.h"
#include "plan/load_commands.h"
#include "store/active_runs.h"
#include "store/easybuild_lock.h"
#include "store/identity.h"

static bool is_in_store(const struct install_paths *paths, const struct store *store)
{
    return paths->directory &&
           str_equal(path_dirname(path_dirname(paths->directory)), store->software_directory);
}

// Dependencies in another prefix are not locked, because that prefix may be read-only.
// installer_check_dependencies() detects a change in them.
static install_paths_list list_lockable_dependencies(const struct installer *installer)
{
    const struct store *store = &installer->settings->store;
    package_list closure = load_get_closure(package_get_all_dependencies(installer->package));
    install_paths_list dependency_paths = {};
    EACH (dependency, closure) {
        struct install_paths paths = package_find_install_paths(*dependency, store);
        if (is_in_store(&paths, store) && !str_equal(paths.directory, installer->paths.directory))
            PUSH(dependency_paths, paths);
    }
    return dependency_paths;
}

bool installer_lock_dependencies(struct installer *installer,
                                 const struct install_paths **busy_dependency, struct error *error)
{
    const struct store *store = &installer->settings->store;
    install_paths_list dependency_paths = list_lockable_dependencies(installer);
    string_list directories = {};
    EACH (paths, dependency_paths)
        PUSH(directories, paths->directory);
    *busy_dependency = nullptr;
    if (!dependency_paths.count)
        return true;
    if (!shared_lock_acquire(&installer->shared_lock, store, directories, error))
        return false;
    installer->has_shared_lock = true;
    string_list lock_names = store_list_lock_names(store);
    EACH (paths, dependency_paths)
        if (string_list_contains(lock_names, path_basename(paths->lock_file)) ||
            easybuild_lock_find(paths))
            *busy_dependency = paths;
    return true;
}

void installer_unlock_dependencies(struct installer *installer)
{
    if (installer->has_shared_lock)
        lock_release(&installer->shared_lock, false);
    installer->has_shared_lock = false;
}

// Returns the argument for identity_read(), or nullptr if the module has no identity.
static const char *find_identity_path(const struct package *package, const struct store *store)
{
    struct install_paths paths = package_find_install_paths(package, store);
    if (paths.directory && record_is_expected(paths.directory))
        return paths.directory;
    if (paths.directory)
        return paths.modulefile;
    return package->is_alias ? nullptr : package->modulefile;
}

void installer_record_dependencies(struct installer *installer)
{
    const struct store *store = &installer->settings->store;
    struct installation_record *record = &installer->record;
    package_list runtime_closure = load_get_closure(installer->package->runtime_dependencies);
    package_list closure = load_get_closure(package_get_all_dependencies(installer->package));
    struct map runtime_modules = {};
    EACH (dependency, runtime_closure)
        map_put(&runtime_modules, (*dependency)->module, *dependency);
    EACH (dependency, closure) {
        const char *path = find_identity_path(*dependency, store);
        const char *identity = path ? identity_read(path) : nullptr;
        if (!identity || str_equal(path, installer->paths.directory))
            continue;
        if (path_is_within(path, store->software_directory))
            path += strlen(store->software_directory) + 1;
        bool is_runtime = map_get(&runtime_modules, (*dependency)->module);
        kv_list_add(is_runtime ? &record->dependency_identities
                               : &record->build_dependency_identities,
                    identity, path);
        if (cache_key_is_dependency_modified(*dependency, installer->settings))
            record->no_key_reason =
                str_format("it was built on %s, whose files or modulefile had been modified",
                           (*dependency)->module);
    }
}

bool installer_check_dependencies(const struct installer *installer, struct error *error)
{
    kv_list identities = {};
    string_list_add_all(&identities, installer->record.dependency_identities);
    string_list_add_all(&identities, installer->record.build_dependency_identities);
    EACH (identity, identities) {
        const char *path =
            path_join(installer->settings->store.software_directory, kv_get_value(*identity));
        if (!str_equal(identity_read(path), kv_get_key(*identity))) {
            error_set(error, STATUS_DEPENDENCY, "the dependency %s changed during the build",
                      kv_get_value(*identity));
            return fail_with_hint(error, "run the same command again");
        }
    }
    return true;
}
