#include "install/cache_fetch.h"

#include "base/path.h"
#include "recipe/version_compare.h"
#include "source/url_util.h"

#include <stdlib.h>

// `libraries` maps each path to the name of the file that it resolved to on the build host. A newer
// file with the same soname is assumed to be backward compatible.
[[nodiscard]] static bool check_host_libraries(kv_list libraries, struct error *error)
{
    EACH (library, libraries) {
        const char *path = kv_get_key(*library), *canonical_path = path_realpath(path);
        if (!canonical_path)
            return fail(error, STATUS_HOST,
                        "the cached build links %s, which is missing on this host", path);
        if (version_compare(path_basename(canonical_path), kv_get_value(*library)) < 0)
            return fail(error, STATUS_HOST,
                        "the cached build used %s, and this host has the older %s",
                        kv_get_value(*library), canonical_path);
    }
    return true;
}

bool cache_fetch_archive(const struct cache_settings *settings, const char *directory,
                         struct installation_record *record, struct worker_request *request,
                         struct error *error)
{
    if (!record->cache_key)
        return fail(error, STATUS_GENERAL,
                    "%s has no cache key: not all of its inputs can be determined", record->module);
    struct cache_entry entry;
    const char *archive = path_join(directory, "install.tar.zst");
    const char *location = cache_find_entry(settings, record->module, record->cache_key, archive,
                                            request->scheduler_channel, &entry);
    if (!location)
        return fail(error, STATUS_NO_SOURCE, "no cache has a valid entry for %s", record->module);
    // The default version of a site's module may have changed, if the recipe specifies no version.
    if (!str_equal(entry.loaded_modules, record->loaded_modules))
        return fail(error, STATUS_MODULE,
                    "the cached build loaded the modules %s, and this host loads %s",
                    entry.loaded_modules, record->loaded_modules);
    if (!check_host_libraries(entry.host_libraries, error))
        return false;
    const char *patchelf = path_find_tool("patchelf");
    record->restored_from = url_strip_credentials(location);
    request->cache_archive = archive;
    request->old_prefixes = entry.prefix_map;
    request->new_prefixes = record->prefix_map;
    request->patchelf_path = patchelf ? path_realpath(patchelf) : nullptr;
    request->skip_sanity_check = false;
    return true;
}
