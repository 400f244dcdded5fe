#include "install/ccache_directory.h"

#include "base/channel.h"
#include "base/directory.h"
#include "base/path.h"

#include <fcntl.h>
#include <stdlib.h>

// Each cache takes at most 1/64 of the free space, so together they take less than half of it.
constexpr size_t MAX_CACHES = 32;
constexpr long long FREE_SPACE_DIVISOR = 64;
constexpr int MAX_CACHE_MEBIBYTES = 2048;
constexpr int MIN_FREE_MEBIBYTES = 4096;

// Removes the least recently used caches in `root` until at most `max_count` remain. A cache is
// kept if its workspace exists in `workspace_root`, because that build is running or has failed.
static void evict_caches(size_t max_count, const char *root, const char *workspace_root)
{
    string_list names = directory_list_names(root);
    if (names.count <= max_count)
        return;
    string_list candidates = {}; // MTIME/NAME, which sorts by age
    struct stat status;
    EACH (name, names)
        if (!path_exists(path_join(workspace_root, *name)) &&
            lstat(path_join(root, *name), &status) == 0)
            PUSH(candidates, str_format("%020lld%09ld/%s", (long long)status.st_mtim.tv_sec,
                                        status.st_mtim.tv_nsec, *name));
    string_list_sort(&candidates);
    struct error ignored; // the next build tries again
    for (size_t i = 0; i < candidates.count && names.count - i > max_count; i++)
        (void)tree_remove(path_join(root, path_basename(candidates.items[i])), &ignored);
}

[[nodiscard]] static bool create_cache(const struct build_settings *settings,
                                       const struct workspace *workspace,
                                       struct worker_request *request, struct error *error)
{
    const char *program = path_find_program("ccache", getenv("PATH") ? getenv("PATH") : "");
    if (!program)
        return fail(error, STATUS_HOST, "ccache is not on PATH");
    const char *workspace_root = path_dirname(workspace->directory);
    struct workspace_roots roots = {.builds = workspace_root};
    if (settings->ccache_path &&
        !workspace_choose_roots(settings->ccache_path, nullptr, &roots, error))
        return false;
    if (!settings->ccache_path && workspace_is_in_memory(workspace_root))
        return fail(error, STATUS_HOST, "%s is in memory; specify --use-ccache=DIR",
                    workspace_root);

    const char *root = path_join(roots.builds, "ccache");
    const char *cache_directory = path_join(root, path_basename(workspace->directory));
    long long free_mebibytes = workspace_get_free_bytes(roots.builds) >> 20;
    if (free_mebibytes < MIN_FREE_MEBIBYTES) {
        evict_caches(0, root, workspace_root);
        return fail(error, STATUS_HOST, "%s has %lld MiB free, and the cache requires %d MiB",
                    roots.builds, free_mebibytes, MIN_FREE_MEBIBYTES);
    }
    if (!directory_create(cache_directory, error))
        return false;
    if (utimensat(AT_FDCWD, cache_directory, nullptr, 0) != 0)
        return fail_system(error, "cannot set the modification time of %s", cache_directory);
    evict_caches(MAX_CACHES, root, workspace_root);
    request->ccache_path = path_realpath(program);
    request->ccache_directory = cache_directory;
    long long share = free_mebibytes / FREE_SPACE_DIVISOR;
    request->ccache_mebibytes = share < MAX_CACHE_MEBIBYTES ? (int)share : MAX_CACHE_MEBIBYTES;
    return true;
}

void ccache_prepare_directory(const struct build_settings *settings,
                              const struct workspace *workspace, struct worker_request *request)
{
    if (!settings->shortcuts || !settings->use_ccache || !request->source_paths.count)
        return;
    struct error error;
    if (!create_cache(settings, workspace, request, &error))
        channel_send_notice(request->scheduler_channel, "building without ccache: %s",
                            error.message);
}
