#include "store/inventory.h"

#include "base/directory.h"
#include "base/parallel.h"
#include "base/path.h"
#include "recipe/naming.h"
#include "recipe/version_compare.h"
#include "store/record.h"

#include <stdlib.h>

// A subdirectory of the software directory, with the versions of one package.
struct name_directory {
    const char *name;
    installation_list installations;
};

struct inventory_scan {
    const struct store *store;
    const struct map *requested_keys; // lookup keys of the installations to read; nullptr for all
    LIST(struct name_directory) directories;
};

// A query matches an installation if they have a lookup key in common. The first word of each key
// keeps module names, package names and recipe file names apart.
static string_list format_lookup_keys(const char *module, const char *name, const char *filename)
{
    return STRING_LIST(str_format("module %s", module_get_visible_name(module)),
                       str_format("name %s", name), str_format("file %s", filename));
}

static string_list format_installation_keys(const char *name, const char *version)
{
    return format_lookup_keys(path_join(name, version), name,
                              str_format("%s-%s.eb", name, version));
}

static string_list format_query_keys(const char *query)
{
    return format_lookup_keys(query, query, path_basename(query));
}

static bool is_selected(const struct inventory_scan *scan, const char *name, const char *version)
{
    if (!scan->requested_keys)
        return true;
    string_list keys = format_installation_keys(name, version);
    EACH (key, keys)
        if (map_get(scan->requested_keys, *key))
            return true;
    return false;
}

struct installation *installation_read(struct install_paths paths)
{
    const char *name = path_basename(path_dirname(paths.directory));
    const char *version = path_basename(paths.directory);
    bool is_hidden = path_basename(paths.modulefile)[0] == '.';
    struct error error;
    json_auto_t *record = record_read_summary(paths.directory, &error);
    struct installation *installation = NEW(struct installation);
    *installation = (struct installation){
        .name = name,
        .version = version,
        .base_version = str_remove_suffix(version, json_get_string(record, "variant")),
        .module = str_format("%s/%s%s", name, is_hidden ? "." : "", version),
        .paths = paths,
        .record_error = record ? nullptr : error.message,
        // --gc must not remove an installation that may have been requested.
        .requested = !record || json_is_true(json_object_get(record, "requested")),
        .option_values = json_get_string_list(record, "options"),
        .installation_time = json_get_string(record, "installed"),
        .sandbox = json_get_string(record, "sandbox"),
        .recipe_path = json_get_string(record, "recipe"),
        .recipe_hash = json_get_string(record, "recipe_hash"),
        .usage = disk_usage_from_record(record),
        .dependencies = json_get_string_list(record, "dependencies"),
        .build_dependencies = json_get_string_list(record, "build_dependencies"),
        .dependency_libraries = json_get_string_list(record, "dependency_libraries"),
    };
    return installation;
}

static void add_installation(installation_list *installations, struct install_paths paths)
{
    if (!record_is_expected(paths.directory))
        return;
    // With a lock and no modulefile, it is being installed or removed. With neither, its modulefile
    // was deleted, and it is listed as damaged.
    if (store_select_existing_modulefile(&paths) || !path_exists(paths.lock_file))
        PUSH(*installations, installation_read(paths));
}

static int compare_versions(const void *left, const void *right)
{
    return version_compare(*(const char *const *)left, *(const char *const *)right);
}

// A parallel job that reads the directory at `index` of the struct inventory_scan `context`.
static void read_name_directory(size_t index, void *context)
{
    const struct inventory_scan *scan = context;
    struct name_directory *directory = &scan->directories.items[index];
    const char *name = directory->name;
    directory_entry_list entries =
        directory_list_entries(path_join(scan->store->software_directory, name));
    string_list versions = {};
    bool has_symlinks = false;
    EACH (entry, entries) {
        has_symlinks |= S_ISLNK(entry->type);
        if (entry->name[0] != '.' && S_ISDIR(entry->type) && is_selected(scan, name, entry->name))
            PUSH(versions, entry->name);
    }
    if (versions.count)
        qsort(versions.items, versions.count, sizeof *versions.items, compare_versions);
    EACH (version, versions) {
        struct install_paths paths =
            store_get_install_paths(scan->store, name, *version, path_join(name, *version));
        if (has_symlinks)
            paths = store_resolve_modulefile(paths);
        else
            paths = store_use_default_modulefile(paths);
        add_installation(&directory->installations, paths);
    }
}

// Returns the installations of the packages `names` that `scan` selects.
static installation_list read_packages(struct inventory_scan scan, string_list names)
{
    EACH (name, names)
        PUSH(scan.directories, ((struct name_directory){.name = *name}));
    parallel_for_each(names.count, names.count / DIRECTORIES_PER_THREAD, read_name_directory,
                      &scan);
    installation_list installations = {};
    EACH (directory, scan.directories)
        EACH (installation, directory->installations)
            PUSH(installations, *installation);
    return installations;
}

installation_list inventory_read(const struct store *store)
{
    return read_packages((struct inventory_scan){.store = store},
                         directory_list_names(store->software_directory));
}

static void add_package_name(struct map *names, const char *start, size_t length)
{
    const char *name = str_ndup(start, length);
    if (length && !is_word_in(name, ". .."))
        map_put(names, name, name);
}

// Adds each package name that `query` could refer to. In the file name of a recipe, the package
// name may end at any dash.
static void add_possible_package_names(struct map *names, const char *query)
{
    add_package_name(names, query, strcspn(query, "/"));
    const char *filename = path_basename(query);
    if (!str_ends_with(filename, ".eb"))
        return;
    for (const char *dash = strchr(filename, '-'); dash; dash = strchr(dash + 1, '-'))
        add_package_name(names, filename, (size_t)(dash - filename));
}

bool inventory_read_named(const struct store *store, string_list queries, installation_list *found,
                          struct error *error)
{
    struct map requested_keys = {};
    struct map name_set = {};
    EACH (query, queries) {
        string_list keys = format_query_keys(*query);
        EACH (key, keys)
            map_put(&requested_keys, *key, *key);
        add_possible_package_names(&name_set, *query);
    }
    string_list names = map_list_keys(&name_set);
    string_list_sort(&names);
    struct inventory_scan scan = {.store = store, .requested_keys = &requested_keys};
    if (inventory_find_each(read_packages(scan, names), store, queries, found, error))
        return true;
    if (error->status != STATUS_MODULE)
        return false;
    // A query has no match. The suggestion of a similar name needs all installations.
    return inventory_find_each(inventory_read(store), store, queries, found, error);
}

static string_list list_modules(installation_list installations)
{
    string_list modules = {};
    EACH (installation, installations)
        PUSH(modules, (*installation)->module);
    return modules;
}

// Returns an array that has, for each of `queries`, the list of the `installations` that it
// matches.
static installation_list *match_queries(installation_list installations, string_list queries)
{
    typedef LIST(size_t) index_list;
    struct map query_indexes_by_key = {};
    for (size_t i = 0; i < queries.count; i++) {
        string_list keys = format_query_keys(queries.items[i]);
        EACH (key, keys) {
            index_list *indexes = map_get_or_create(&query_indexes_by_key, *key, sizeof *indexes);
            PUSH(*indexes, i);
        }
    }
    installation_list *matches = arena_allocate(queries.count * sizeof *matches);
    EACH (installation, installations) {
        string_list keys =
            format_installation_keys((*installation)->name, (*installation)->version);
        EACH (key, keys) {
            const index_list *indexes = map_get(&query_indexes_by_key, *key);
            if (!indexes)
                continue;
            EACH (index, *indexes)
                PUSH(matches[*index], *installation);
        }
    }
    return matches;
}

[[nodiscard]] static bool find_matches(installation_list installations, const struct store *store,
                                       string_list queries, bool allows_multiple_versions,
                                       installation_list *found, struct error *error)
{
    const installation_list *matches = match_queries(installations, queries);
    *found = (installation_list){};
    for (size_t i = 0; i < queries.count; i++) {
        const char *query = queries.items[i];
        if (matches[i].count > 1 && !allows_multiple_versions)
            return fail(error, STATUS_OPTION, "%s has several versions: %s", query,
                        string_list_join(list_modules(matches[i]), ", "));
        if (!matches[i].count) {
            error_set(error, STATUS_MODULE, "eb-lite has not installed %s in %s", query,
                      store->software_directory);
            return fail_with_suggestion(error, query, list_modules(installations));
        }
        EACH (match, matches[i])
            PUSH(*found, *match);
    }
    return true;
}

bool inventory_find_each(installation_list installations, const struct store *store,
                         string_list queries, installation_list *found, struct error *error)
{
    return find_matches(installations, store, queries, false, found, error);
}

bool inventory_select(const struct store *store, string_list queries, installation_list *found,
                      struct error *error)
{
    *found = inventory_read(store);
    if (!queries.count)
        return true;
    return find_matches(*found, store, queries, true, found, error);
}
