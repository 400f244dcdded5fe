// The code that runs in the scheduler's child processes: a fetch, a cache lookup or an installer.
#include "install/scheduler_internal.h"

#include "base/channel.h"
#include "base/digest.h"
#include "install/installer.h"
#include "recipe/auxiliary_files.h"

#include <signal.h>
#include <sys/prctl.h>
#include <unistd.h>

// Checks a source that was fetched when the Slurm job was submitted.
[[nodiscard]] static bool verify_prefetched_source(const struct recipe *recipe,
                                                   const struct source *source,
                                                   const struct fetched_source *fetched,
                                                   struct error *error)
{
    const char *sibling = recipe_find_sibling(recipe, source->filename), *digest;
    if (!digest_file("sha256", sibling ? sibling : fetched->path, &digest, error))
        return false;
    if (!str_equal(digest, fetched->sha256))
        return fail(error, STATUS_CHECKSUM, "%s has changed since the job was submitted",
                    fetched->path);
    return true;
}

[[nodiscard]] static bool run_source_fetch(const struct scheduler *scheduler,
                                           const struct child *child, struct error *error)
{
    const struct build_settings *settings = &scheduler->settings;
    const struct recipe *recipe = child->package->recipe;
    const struct source *source = &recipe->sources.items[child->fetch.source_index];
    struct fetched_source fetched = {};
    if (settings->prefetched_sources) {
        fetched = settings->prefetched_sources[child->package->index][child->fetch.source_index];
        if (!verify_prefetched_source(recipe, source, &fetched, error))
            return false;
    } else if (!source_fetch(&settings->fetch, recipe, source, child->channel, &fetched, error)) {
        return false;
    }
    channel_send(child->channel,
                 &(struct message){.type = MESSAGE_SOURCE_FETCHED,
                                   .fetched_source = {fetched.path, fetched.sha256}});
    return true;
}

static void run_cache_lookup(const struct scheduler *scheduler, const struct child *child)
{
    const char *key = scheduler->cache_keys[child->package->index];
    if (cache_find_entry(&scheduler->settings.cache, child->package->module, key, nullptr,
                         child->channel, &(struct cache_entry){}))
        channel_send(child->channel, &(struct message){.type = MESSAGE_CACHE_HIT});
}

[[nodiscard]] static bool run_child_task(const struct scheduler *scheduler,
                                         const struct child *child, struct error *error)
{
    if (child->kind == CHILD_INSTALLER) {
        const struct build_result *result = scheduler_get_result(scheduler, child->package);
        struct install_request request = {.package = child->package,
                                          .sources = result->sources,
                                          .restores_from_cache = result->is_restoring,
                                          .channel = child->channel,
                                          .load_cache_file = child->load_cache_file};
        return install_package(&scheduler->settings, &scheduler->host, request, error);
    }
    if (!child->fetch.is_cache_lookup)
        return run_source_fetch(scheduler, child, error);
    run_cache_lookup(scheduler, child);
    return true;
}

void scheduler_run_child(const struct scheduler *scheduler, const struct child *child, pid_t parent)
{
    setsid(); // detaches the build from the terminal
    prctl(PR_SET_PDEATHSIG, SIGTERM);
    if (getppid() != parent)
        _exit(1);
    struct error error;
    if (run_child_task(scheduler, child, &error))
        _exit(0);
    channel_send(child->channel,
                 &(struct message){.type = MESSAGE_FAILED, .error = error, .failed_command = {}});
    _exit(1);
}
