#include "install/preflight.h"

#include "base/digest.h"
#include "base/parallel.h"
#include "base/path.h"
#include "install/cache_key.h"
#include "install/dry_run.h"
#include "install/environment.h"
#include "install/module_shadowing.h"
#include "install/os_dependencies.h"
#include "install/plan_state.h"
#include "module/lmod.h"
#include "worker/host_probe_cache.h"

// A git source that is pinned to a commit needs no checksum.
[[nodiscard]] static bool require_checksums(const struct recipe *recipe, struct error *error)
{
    EACH (source, recipe->sources) {
        if (source->checksum || (source->git && source->git->commit))
            continue;
        error_set(error, STATUS_CHECKSUM, "%s has no checksum, and --enforce-checksums is set",
                  source->filename);
        error_set_hint(error, "--inject-checksums adds the missing checksums");
        return fail_with_parameter_location(recipe, "checksums", nullptr, error);
    }
    return true;
}

[[nodiscard]] static bool check_package(const struct package *package,
                                        const struct build_settings *settings, struct error *error)
{
    if (settings->enforce_checksums && !settings->fetch.for_injection &&
        !require_checksums(package->recipe, error))
        return false;
    if (install_is_fetch_only(settings))
        return true;
    if (settings->fetch.offline && package_needs_network(package)) {
        error_set(error, STATUS_OPTION, "%s needs the network to build, and --offline forbids that",
                  package->module);
        return fail_with_parameter_location(package->recipe, "network", nullptr, error);
    }
    if (!dry_run_check_recipe(package->recipe, false, error))
        return false;
    if (settings->ignore_os_dependencies)
        return true;
    return os_dependencies_check(package->recipe, error);
}

static struct lmod_preload create_lmod_preload(const struct build_settings *settings,
                                               const struct build_host *host)
{
    string_list store_directories = {};
    EACH (directory, settings->module_path)
        if (path_is_within(*directory, store_get_module_root(&settings->store)))
            PUSH(store_directories, *directory);
    // This workspace only supplies HOME and TMPDIR; it is never created.
    struct workspace workspace = workspace_get_paths(host->workspace_roots, "lmod", "");
    return lmod_preload_create(environment_create_clean(settings, host->lmod_program, &workspace),
                               store_directories);
}

// The probes run in parallel, because each mostly waits for other programs. The slowest is first.
enum probe_id { PROBE_LMOD, PROBE_SANDBOX, PROBE_COMPILERS, PROBE_WORKER_CACHE, PROBE_COUNT };

struct probe_context {
    const struct build_settings *settings;
    struct build_host *host;
    size_t build_count;
    struct error sandbox_error; // has a message if no backend works
};

static void run_probe(size_t probe_id, void *argument)
{
    struct probe_context *context = argument;
    struct error error;
    switch (probe_id) {
    case PROBE_LMOD:
        context->host->lmod_preload = create_lmod_preload(context->settings, context->host);
        break;
    case PROBE_SANDBOX:
        if (!sandbox_select_backend(context->settings->sandbox_name, &context->host->sandbox,
                                    &error))
            context->sandbox_error = error;
        break;
    case PROBE_COMPILERS:
        if (context->build_count)
            cache_key_probe_host();
        break;
    case PROBE_WORKER_CACHE:
        if (context->build_count > 1) // the cache saves nothing for a single worker
            host_probe_cache_populate();
        break;
    default:
        break;
    }
}

[[nodiscard]] static bool probe_host(const struct build_settings *settings, size_t build_count,
                                     struct build_host *host, struct error *error)
{
    if (!lmod_find_program(&host->lmod_program, error))
        return false;
    if (!workspace_choose_roots(settings->build_path, settings->temporary_path,
                                &host->workspace_roots, error))
        return false;
    struct probe_context context = {.settings = settings, .host = host, .build_count = build_count};
    parallel_for_each(PROBE_COUNT, PROBE_COUNT - 1, run_probe, &context);
    *error = context.sandbox_error;
    return !error->message;
}

bool preflight_check_store_paths(const struct store *store, struct error *error)
{
    if (!store_check_path(store->software_directory, "install path", error))
        return false;
    return store_check_path(store->modules_directory, "module path", error);
}

bool preflight_check_plan(const struct plan *plan, const struct build_settings *settings,
                          struct build_host *host, struct error *error)
{
    *host = (struct build_host){.lmod_preload.bytecode_descriptor = -1};
    size_t build_count = 0;
    EACH (package, plan->packages) {
        if ((*package)->action != ACTION_BUILD)
            continue;
        build_count++;
        if (!check_package(*package, settings, error))
            return false;
    }
    if (!plan_state_has_work(plan))
        return true;
    digest_load_library();
    if (install_is_fetch_only(settings))
        return true;
    if (!shadowing_check_plan(plan, settings, error))
        return false;
    if (!preflight_check_store_paths(&settings->store, error))
        return false;
    return probe_host(settings, build_count, host, error);
}
