#include "install/cache_push_plan.h"

#include "base/parallel.h"
#include "base/path.h"
#include "recipe/naming.h"
#include "store/record.h"
#include "store/state.h"

struct push_context {
    const struct cache_settings *cache;
    push_attempt_list attempts;
};

static bool is_slurm_job(const struct build_settings *settings)
{
    return settings->prefetched_sources;
}

static string_list list_installed_modules(const struct plan *plan,
                                          const struct build_result *results,
                                          const struct build_settings *settings)
{
    string_list modules = {};
    EACH (entry, plan->packages) {
        const struct package *package = *entry;
        if (package->action != ACTION_KEEP) {
            if (results[package->index].status == BUILD_SUCCEEDED)
                PUSH(modules, package->module);
        } else if (package->modulefile && !is_slurm_job(settings)) {
            // A job's kept packages were pushed by the earlier jobs or at the submission.
            PUSH(modules, package->module);
        }
    }
    return modules;
}

// Returns an attempt for each of `modules` that has a record, and for their dependencies. A plan
// omits the build dependencies of installed packages, but another prefix needs them too.
static push_attempt_list create_attempts(string_list modules, const struct build_settings *settings)
{
    push_attempt_list attempts = {};
    struct map visited = {};
    for (size_t i = 0; i < modules.count; i++) {
        const char *module = module_get_visible_name(modules.items[i]);
        const char *directory = path_join(settings->store.software_directory, module);
        if (map_get(&visited, module) || !is_file(store_get_record_path(directory)))
            continue;
        map_put(&visited, module, module);
        PUSH(attempts, ((struct push_attempt){.module = module, .directory = directory}));
        if (is_slurm_job(settings))
            continue;
        struct error ignored; // check_state() reports an unreadable record
        json_auto_t *record = record_read_summary(directory, &ignored);
        string_list_add_all(&modules, json_get_string_list(record, "dependencies"));
        string_list_add_all(&modules, json_get_string_list(record, "build_dependencies"));
    }
    return attempts;
}

// Sets the error of `attempt` if its installation is damaged, or the skip reason if it is out of
// date. The files are not checked here: cache_push_installation() does so after packing them.
static void check_state(struct push_attempt *attempt, const struct build_settings *settings,
                        struct map *identity_cache)
{
    const char *module = attempt->module;
    struct install_paths paths = store_resolve_modulefile(store_get_install_paths(
        &settings->store, path_dirname(module), path_basename(module), module));
    (void)store_select_existing_modulefile(&paths); // if neither exists, the state is damaged
    // A job has its own copy of each recipe; the originals may have changed since the submission.
    struct installation_status status = installation_get_status(
        &(struct state_request){.site = settings->site,
                                .installation = installation_read(paths),
                                .fetch = is_slurm_job(settings) ? nullptr : &settings->fetch,
                                .identity_cache = identity_cache});
    if (status.state == INSTALLATION_DAMAGED)
        error_set(&attempt->error, STATUS_GENERAL, "%s", status.reason);
    else
        attempt->result.skip_reason = status.reason;
}

static void push_installation(size_t index, void *argument)
{
    const struct push_context *context = argument;
    struct push_attempt *attempt = &context->attempts.items[index];
    if (attempt->error.message || attempt->result.skip_reason)
        return;
    struct error error;
    if (!cache_push_installation(context->cache, attempt->directory, &attempt->result, &error))
        attempt->error = error;
}

push_attempt_list cache_push_plan(const struct plan *plan, const struct build_result *results,
                                  const struct build_settings *settings)
{
    push_attempt_list attempts =
        create_attempts(list_installed_modules(plan, results, settings), settings);
    struct map identity_cache = {};
    EACH (attempt, attempts)
        check_state(attempt, settings, &identity_cache);
    parallel_for_each(attempts.count, attempts.count, push_installation,
                      &(struct push_context){&settings->cache, attempts});
    return attempts;
}
