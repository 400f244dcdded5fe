#include "config/plan_lockfile.h"

#include "base/path.h"
#include "config/settings.h"
#include "plan/search.h"
#include "recipe/option_overrides.h"
#include "report/console.h"
#include "source/repository.h"

// Returns the lockfile's plan for the current batch, or nullptr if it has none.
static const struct locked_plan *find_locked_plan(const struct options *options)
{
    if (options->batch_index >= options->lockfile.count)
        return nullptr;
    return &options->lockfile.items[options->batch_index];
}

// Adds those of the repository `locations` that are not on the search path yet to --robot.
static void add_locked_repositories(struct options *options, string_list locations)
{
    string_list search_path = settings_get_search_path(options);
    EACH (location, search_path) // a lockfile has no credentials
        *location = repository_strip_credentials(*location);
    EACH (location, locations)
        if (!string_list_contains(search_path, *location))
            PUSH(options->values[OPTION_ROBOT].items, *location);
}

bool planning_read_lockfile(struct options *options, struct error *error)
{
    const char *path = option_get_string(options, OPTION_LOCK);
    if (!path)
        return true;
    if (!lockfile_read(path, &options->lockfile, error))
        return false;
    if (options->lockfile.count > 1 && !option_is_enabled(options, OPTION_EASYSTACK)) {
        error_set(error, STATUS_OPTION, "the lockfile %s belongs to an easystack with %zu batches",
                  path, options->lockfile.count);
        return fail_with_hint(error, "specify that easystack too, with --easystack");
    }
    const struct locked_plan *locked = find_locked_plan(options);
    if (!locked)
        return true;
    options->repository_locations = locked->repository_locations;
    options->repository_commits = locked->repository_commits;
    add_locked_repositories(options, locked->repository_locations);
    string_list overrides = {};
    string_list_add_all(&overrides, locked->option_overrides);
    string_list_add_all(&overrides, options->values[OPTION_SET].items);
    options->values[OPTION_SET].items = overrides;
    if (options->arguments.count)
        return true;
    EACH (recipe, locked->recipes) {
        bool is_relative = str_starts_with(*recipe, "./"); // to the lockfile's directory
        PUSH(options->arguments, is_relative ? path_join(path_dirname(path), *recipe) : *recipe);
    }
    return true;
}

// Returns how the lockfile refers to `recipe_path`, so that it also works from another directory or
// host: by file name if a search finds the same file, else relative to the lockfile if possible.
static const char *make_portable_reference(const struct options *options, const char *recipe_path)
{
    const char *filename = path_basename(recipe_path);
    string_list matches = {};
    struct error ignored;
    bool is_found =
        search_resolve_argument(settings_get_search_path(options), filename, &matches, &ignored);
    if (is_found && str_equal(matches.items[0], recipe_path) && !is_file(filename))
        return filename;
    const char *directory = path_dirname(option_get_string(options, OPTION_LOCK));
    if (path_is_within(recipe_path, directory) && !str_equal(directory, "/"))
        return str_format(".%s", recipe_path + strlen(directory));
    return recipe_path;
}

// Resolves `request` as if nothing were installed, and records the result in `locked`.
[[nodiscard]] static bool create_locked_plan(const struct options *options,
                                             struct plan_request request,
                                             struct locked_plan *locked, struct error *error)
{
    *locked = (struct locked_plan){.option_overrides = options->values[OPTION_SET].items,
                                   .repository_locations = options->repository_locations,
                                   .repository_commits = options->repository_commits};
    EACH (recipe_path, request.recipe_paths)
        PUSH(locked->recipes, make_portable_reference(options, *recipe_path));
    request.ignore_installed = true;
    struct plan full_plan;
    return plan_create(&request, &full_plan, error) &&
           lockfile_capture_plan(&full_plan, locked, error);
}

// Resolves `request` into a `plan` that matches `locked`.
[[nodiscard]] static bool create_pinned_plan(struct plan_request *request,
                                             struct locked_plan *locked, struct plan *plan,
                                             struct error *error)
{
    // The user may request only some of the locked recipes, which leaves locked overrides unused.
    for (size_t i = 0; i < locked->option_overrides.count; i++)
        request->option_overrides.items[i].is_used = true;
    request->pinned_dependencies = &locked->pinned_dependencies;
    bool is_resolved = plan_create(request, plan, error);
    request->pinned_dependencies = nullptr;
    return is_resolved && lockfile_check_plan(plan, locked, error);
}

[[nodiscard]] static bool create_plan_with_lockfile(const struct options *options,
                                                    struct plan_request *request, struct plan *plan,
                                                    struct error *error)
{
    const char *path = option_get_string(options, OPTION_LOCK);
    if (!path)
        return plan_create(request, plan, error);
    const struct locked_plan *existing = find_locked_plan(options);
    struct locked_plan locked;
    if (existing) {
        locked = *existing;
        return create_pinned_plan(request, &locked, plan, error);
    }
    if (!create_locked_plan(options, *request, &locked, error))
        return false;
    if (!create_pinned_plan(request, &locked, plan, error))
        return false;
    locked_plan_list locked_plans = options->lockfile;
    PUSH(locked_plans, locked);
    return lockfile_write(path, locked_plans, error);
}

bool planning_make_plan(const struct options *options, struct plan_request *request,
                        struct plan *plan, struct error *error)
{
    report_debug("robot path: %s", string_list_join(request->search_path, ":"));
    report_debug("module path: %s", string_list_join(request->module_path, ":"));
    if (!create_plan_with_lockfile(options, request, plan, error))
        return false;
    EACH (entry, plan->packages) {
        const struct package *package = *entry;
        report_debug("%s: required by %s; recipe: %s; modulefile: %s", package->module,
                     package->first_dependent ? package->first_dependent->module
                                              : "the command line",
                     package->recipe_path ? package->recipe_path : "none",
                     package->modulefile ? package->modulefile : "none");
    }
    return true;
}
