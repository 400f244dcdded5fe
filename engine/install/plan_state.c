#include "install/plan_state.h"

#include "base/directory.h"
#include "base/parallel.h"
#include "base/path.h"
#include "install/package_paths.h"
#include "module/modulefile_parser.h"
#include "store/record.h"

// Scanning fewer installations than this takes less time than starting a thread.
constexpr size_t INSTALLATIONS_PER_THREAD = 4;

struct kept_installation {
    const struct package *package;
    struct install_paths paths;
    const struct installation *installation; // nullptr if another tool installed the files
    struct file_check files;
};
typedef LIST(struct kept_installation) kept_installation_list;

bool plan_state_has_work(const struct plan *plan)
{
    EACH (package, plan->packages)
        if ((*package)->action != ACTION_KEEP)
            return true;
    return false;
}

bool plan_state_uses_installation(const struct plan *plan, const struct install_paths *paths)
{
    const char *name = path_basename(path_dirname(paths->directory));
    const char *version = path_basename(paths->directory);
    EACH (package, plan->packages)
        if (str_equal((*package)->name, name) && str_equal((*package)->version, version))
            return true;
    return false;
}

// Returns, by package index, whether a package is requested, has work to do, or is a direct or
// indirect dependency of such a package.
static const bool *find_used_packages(const struct plan *plan)
{
    bool *is_used = arena_allocate(plan->packages.count * sizeof *is_used);
    for (size_t i = plan->packages.count; i-- > 0;) {
        const struct package *package = plan->packages.items[i];
        is_used[i] |= package->is_requested || package->action != ACTION_KEEP;
        if (!is_used[i])
            continue;
        package_list dependencies = package_get_all_dependencies(package);
        EACH (dependency, dependencies)
            is_used[(*dependency)->index] = true;
    }
    return is_used;
}

static kept_installation_list list_kept_installations(const struct plan *plan,
                                                      const struct build_settings *settings)
{
    const bool *is_used = find_used_packages(plan);
    kept_installation_list kept = {};
    EACH (entry, plan->packages) {
        const struct package *package = *entry;
        // --skip copies the installed files, so the build relies on them too.
        bool is_copied = settings->skip_installed && package->is_requested && package->modulefile;
        if (!is_used[package->index] || (package->action != ACTION_KEEP && !is_copied))
            continue;
        struct install_paths paths = package_find_install_paths(package, &settings->store);
        if (paths.directory && path_exists(paths.modulefile))
            PUSH(kept, ((struct kept_installation){.package = package, .paths = paths}));
    }
    return kept;
}

// Returns true if eb-lite installed the files at `paths`, even if they have since been deleted. The
// modulefile alone does not show that: --module-only writes one for another tool's files.
static bool is_managed_installation(const struct install_paths *paths)
{
    if (record_is_expected(paths->directory))
        return true;
    if (store_is_third_party_modulefile(paths->modulefile) || tree_has_files(paths->directory) ||
        !path_exists(paths->modulefile))
        return false;
    return modulefile_read_info(paths->modulefile).is_managed || path_exists(paths->directory);
}

static void read_installation(struct kept_installation *kept)
{
    kept->installation = installation_read(kept->paths);
    kept->files = installation_check_files(kept->installation, false);
}

static void scan_installation(size_t index, void *kept_installations)
{
    struct kept_installation *kept = (struct kept_installation *)kept_installations + index;
    if (is_managed_installation(&kept->paths))
        read_installation(kept);
}

static struct installation_status get_kept_status(struct plan_state_request request,
                                                  const struct build_settings *settings,
                                                  struct kept_installation *kept,
                                                  struct map *identity_cache)
{
    const struct package *package = kept->package;
    const struct locked_package *locked =
        request.locked_plan ? map_get(&request.locked_plan->packages, package->module) : nullptr;
    struct state_request state = {.site = settings->site,
                                  .installation = kept->installation,
                                  .files = &kept->files,
                                  .fetch = request.ignores_recipes ? nullptr : &settings->fetch,
                                  .locked_recipe_hash = locked ? locked->recipe_hash : nullptr,
                                  .identity_cache = identity_cache};
    if (package->is_requested && package->recipe)
        state.recipe_path = package->recipe->path;
    else if (locked)
        state.recipe_path = package->recipe_path;
    struct installation_status status = installation_get_status(&state);
    if (status.state != INSTALLATION_DAMAGED)
        return status;

    // Another run may have been replacing the installation during the scan. If that run still holds
    // the lock, a build that needs the installation waits for it. Otherwise, scan again.
    if (path_exists(kept->paths.lock_file))
        return (struct installation_status){.state = INSTALLATION_CURRENT, .is_modified = true};
    read_installation(kept);
    state.installation = kept->installation;
    return installation_get_status(&state);
}

[[nodiscard]] static bool reject_installations(outdated_list rejected, struct error *error)
{
    string_list lines = {};
    EACH (entry, rejected)
        PUSH(lines, outdated_format_status(entry));
    error_set(error, STATUS_DEPENDENCY, "%s", string_list_join(lines, "\n"));
    return fail_with_hint(error, "run: %s", outdated_format_rebuild_commands(rejected));
}

bool plan_state_check(struct plan_state_request request, struct build_settings *settings,
                      outdated_list *outdated, struct error *error)
{
    kept_installation_list installations = list_kept_installations(request.plan, settings);
    parallel_for_each(installations.count, installations.count / INSTALLATIONS_PER_THREAD,
                      scan_installation, installations.items);
    *outdated = (outdated_list){};
    outdated_list rejected = {};
    struct map identity_cache = {};
    EACH (kept, installations) {
        if (!kept->installation)
            continue;
        struct installation_status status =
            get_kept_status(request, settings, kept, &identity_cache);
        if (status.is_modified)
            map_put(&settings->modified_modules, kept->package->module, kept->package);
        bool is_outdated =
            status.state != INSTALLATION_CURRENT && kept->package->action == ACTION_KEEP;
        struct outdated_installation entry = {kept->installation, status};
        if (status.state == INSTALLATION_DAMAGED || (is_outdated && request.locked_plan))
            PUSH(rejected, entry);
        else if (is_outdated)
            PUSH(*outdated, entry);
    }
    if (rejected.count)
        return reject_installations(rejected, error);
    return true;
}
