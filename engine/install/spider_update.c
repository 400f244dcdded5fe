#include "install/spider_update.h"

#include "base/directory.h"
#include "base/map.h"
#include "base/path.h"
#include "base/process.h"
#include "install/environment.h"
#include "install/sandbox_policy.h"
#include "module/lmod.h"
#include "module/spider_cache.h"

#include <stdlib.h>

typedef LIST(struct spider_cache) spider_cache_list;

static string_list list_module_directories(const struct store *store,
                                           string_list removed_modulefiles)
{
    const char *root = store_get_module_root(store);
    string_list directories = {};
    string_list levels =
        store->scheme == SCHEME_HIERARCHICAL
            ? directory_glob(root, "{" CORE_LEVEL ",{Compiler,Toolchain}/*/*,MPI/*/*/*/*}")
            : STRING_LIST(root);
    EACH (level, levels)
        if (is_directory(*level))
            PUSH(directories, *level);
    EACH (modulefile, removed_modulefiles)
        string_list_add_unique(&directories, path_dirname(path_dirname(*modulefile)));
    return directories;
}

// Runs Lmod's spider on `packages` in `directories`, and appends its entries to `output`.
// Modulefiles contain Lua code from recipes, so Lmod runs in a sandbox without write access.
[[nodiscard]] static bool run_spider(const struct build_settings *settings, string_list directories,
                                     string_list packages, struct buffer *output,
                                     struct error *error)
{
    const char *lmod_program, *script = path_get_bundled("engine/module/spider/export.lua");
    struct sandbox sandbox;
    if (!lmod_find_program(&lmod_program, error) ||
        !sandbox_select_backend(settings->sandbox_name, &sandbox, error))
        return false;
    kv_list environment = environment_create_clean(settings, lmod_program,
                                                   &(struct workspace){.home = "/nonexistent"});
    kv_list_set(&environment, "MODULEPATH", string_list_join(directories, ":"));
    kv_list_set(&environment, "LMOD_RC", script);
    kv_list_set(&environment, "LD_LIBRARY_PATH", getenv("LD_LIBRARY_PATH"));
    struct sandbox_policy policy = sandbox_policy_create_read_only(
        settings, environment, path_dirname(script), store_get_module_root(&settings->store));

    struct buffer input = {}, diagnostics = {};
    buffer_add(&input, string_list_join(packages, "\n"));
    struct process spider = {
        .arguments = sandbox_build_command(
            &sandbox, &policy, STRING_LIST(lmod_program, "bash", "--ignore_cache", "spider")),
        .environment = environment,
        .directory = "/",
        .input = &input,
        .output = output,
        .diagnostics = &diagnostics,
    };
    if (!process_run(&spider, error))
        return false;
    if (spider.wait_status || !str_ends_with(buffer_get_string(output), "\nend\n"))
        return fail(error, STATUS_MODULE, "Lmod's spider failed: %s",
                    str_trim(buffer_get_string(&diagnostics)));
    return true;
}

// Stores the entries in Lmod's `output` in the `requested` packages. The first line identifies that
// Lmod; entries of `caches` that another Lmod has produced are invalidated.
static void store_entries(char *output, spider_cache_list caches, const struct map *requested)
{
    const char *lmod_id = strsep(&output, "\n");
    EACH (cache, caches) {
        EACH (package, cache->packages)
            if (!str_equal(cache->lmod_id, lmod_id) &&
                !map_get(requested, path_join(cache->directory, package->name)))
                package->entry = nullptr;
        if (cache->packages.count)
            cache->lmod_id = lmod_id;
    }
    while (output) {
        char *entry = strsep(&output, "\n");
        struct spider_package *package = map_get(requested, strsep(&entry, "\t"));
        if (package && entry)
            package->entry = entry;
    }
}

// Runs Lmod on the packages of `caches` that have no entry, and adds their number to `scan_count`.
[[nodiscard]] static bool scan_missing_entries(const struct build_settings *settings,
                                               spider_cache_list caches, size_t *scan_count,
                                               struct error *error)
{
    string_list directories = {};
    struct map requested = {};
    EACH (cache, caches)
        EACH (package, cache->packages)
            if (!package->entry) {
                string_list_add_unique(&directories, cache->directory);
                map_put(&requested, path_join(cache->directory, package->name), package);
                package->entry = "-"; // remains if Lmod reports nothing for the package
            }
    if (!directories.count)
        return true;
    struct buffer output = {};
    if (!run_spider(settings, directories, map_list_keys(&requested), &output, error))
        return false;
    *scan_count += requested.entries.count;
    store_entries(output.bytes, caches, &requested);
    return true;
}

bool spider_update_caches(const struct build_settings *settings, string_list removed_modulefiles,
                          struct spider_counts *counts, struct error *error)
{
    string_list directories = list_module_directories(&settings->store, removed_modulefiles);
    spider_cache_list caches = {};
    bool succeeded = true;
    *counts = (struct spider_counts){};
    EACH (directory, directories) {
        struct spider_cache cache;
        if (spider_cache_scan(*directory, &cache, error))
            PUSH(caches, cache);
        else
            succeeded = false;
    }
    // The second round scans the entries that the first has invalidated, which is rarely any.
    for (int round = 0; round < 2; round++)
        if (!scan_missing_entries(settings, caches, &counts->rescanned_count, error))
            return false;
    EACH (cache, caches) {
        succeeded &= spider_cache_write(cache, error);
        counts->package_count += cache->packages.count;
    }
    return succeeded;
}
