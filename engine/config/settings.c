#include "config/settings.h"

#include "base/cpu_count.h"
#include "base/parallel.h"
#include "base/path.h"
#include "config/pull_requests.h"
#include "config/tweak_options.h"
#include "plan/search.h"
#include "recipe/option_overrides.h"
#include "store/active_runs.h"
#include "store/sharing_policy.h"
#include "store/transaction.h"

#include <fnmatch.h>
#include <stdlib.h>

string_list settings_get_search_path(const struct options *options)
{
    string_list search_path = {};
    EACH (file, options->changed_files)
        string_list_add_unique(&search_path, path_dirname(*file));
    string_list_add_all(&search_path, options->values[OPTION_ROBOT].items);
    if (option_is_enabled(options, OPTION_ROBOT_PATHS))
        string_list_add_all(&search_path, options->values[OPTION_ROBOT_PATHS].items);
    else
        PUSH(search_path, path_get_bundled("easyconfigs"));
    return search_path;
}

enum listing_style settings_get_listing_style(const struct options *options,
                                              enum option_id short_option)
{
    if (option_is_enabled(options, OPTION_TERSE))
        return LISTING_TERSE;
    return option_is_enabled(options, short_option) ? LISTING_SHORT : LISTING_FULL;
}

static const char *get_string_or_default(const struct options *options, enum option_id id,
                                         const char *default_value)
{
    const char *value = option_get_string(options, id);
    return value ? value : default_value;
}

// Returns the value of the option `path_id`, or else the subdirectory of the install path that the
// option `name_id` specifies.
static const char *get_install_directory(const struct options *options, enum option_id path_id,
                                         enum option_id name_id)
{
    const char *install_path = get_string_or_default(options, OPTION_INSTALLPATH,
                                                     option_get_string(options, OPTION_PREFIX));
    const char *subdirectory = path_join(install_path, option_get_string(options, name_id));
    return get_string_or_default(options, path_id, path_make_absolute(subdirectory));
}

static struct store get_store(const struct options *options)
{
    const char *prefix = option_get_string(options, OPTION_PREFIX);
    return (struct store){
        .software_directory =
            get_install_directory(options, OPTION_INSTALLPATH_SOFTWARE, OPTION_SUBDIR_SOFTWARE),
        .modules_directory =
            get_install_directory(options, OPTION_INSTALLPATH_MODULES, OPTION_SUBDIR_MODULES),
        .repository_directory = get_string_or_default(options, OPTION_REPOSITORYPATH,
                                                      path_join(prefix, "ebfiles_repo")),
        .easybuild_lock_directory = option_get_string(options, OPTION_LOCKS_DIR),
        .module_root_suffix = option_get_string(options, OPTION_MODULES_SUFFIX),
        .scheme = scheme_parse_name(option_get_string(options, OPTION_NAMING_SCHEME)),
    };
}

// Returns the directories to search for modules: that of `store`, and then those of MODULEPATH. In
// a hierarchy, these are only the top-level directories.
static string_list get_module_path(const struct store *store)
{
    bool is_hierarchical = store->scheme == SCHEME_HIERARCHICAL;
    const char *root = store_get_module_root(store);
    string_list module_path = STRING_LIST(is_hierarchical ? path_join(root, CORE_LEVEL) : root);
    string_list entries = str_split(getenv("MODULEPATH"), ":");
    EACH (entry, entries) {
        const char *directory = path_make_absolute(*entry);
        if (!is_hierarchical || !str_equal(directory, root))
            string_list_add_unique(&module_path, directory);
    }
    return is_hierarchical ? scheme_get_top_directories(module_path) : module_path;
}

// Returns the step after which builds stop, or STEP_NONE if they run to the end.
static enum step_id get_last_step(const struct options *options)
{
    if (option_is_enabled(options, OPTION_FETCH) ||
        option_is_enabled(options, OPTION_INJECT_CHECKSUMS))
        return STEP_FETCH;
    const char *name = option_get_string(options, OPTION_STOP);
    if (str_equal(name, "source")) // --stop accepts both names
        return STEP_EXTRACT;
    return step_find_by_name(name);
}

static bool is_rebuild_requested(const struct options *options)
{
    return option_is_enabled(options, OPTION_REBUILD) || option_is_enabled(options, OPTION_FORCE) ||
           option_is_enabled(options, OPTION_SKIP);
}

static int get_job_count(const struct options *options)
{
    if (options->values[OPTION_PARALLEL].number)
        return options->values[OPTION_PARALLEL].number;
    int core_count = cpu_count_usable(), max_count = options->values[OPTION_MAX_PARALLEL].number;
    return core_count < max_count ? core_count : max_count;
}

static struct cache_settings get_cache_settings(const struct options *options)
{
    struct cache_settings cache = {
        .trusted_keys = options->values[OPTION_CACHE_TRUST].items,
        .timeout_seconds = options->values[OPTION_DOWNLOAD_TIMEOUT].number,
    };
    // A stopped build installs nothing that could be pushed.
    if (get_last_step(options) == STEP_NONE)
        cache.push_directory = option_get_string(options, OPTION_CACHE_PUSH);
    if (cache.push_directory)
        cache.private_key = option_get_string(options, OPTION_CACHE_KEY);
    EACH (location, options->values[OPTION_CACHE].items) {
        bool is_remote = cache_is_url(*location) && !str_starts_with(*location, "file:");
        if (!is_remote || !option_is_enabled(options, OPTION_OFFLINE))
            PUSH(cache.locations, *location);
    }
    return cache;
}

static struct fetch_settings get_fetch_settings(const struct options *options,
                                                const struct store *store)
{
    string_list source_paths = options->values[OPTION_SOURCEPATH].items;
    if (!source_paths.count)
        source_paths = STRING_LIST(path_join(option_get_string(options, OPTION_PREFIX), "sources"));
    return (struct fetch_settings){
        .search_path = settings_get_search_path(options),
        .source_paths = source_paths,
        .pins_directory = path_join(store->software_directory, ".pins"),
        .extra_source_urls = options->values[OPTION_EXTRA_SOURCE_URLS].items,
        .gnu_mirror_urls = options->values[OPTION_GNU_MIRROR_URLS].items,
        .pypi_index_url = option_get_string(options, OPTION_PYPI_INDEX_URL),
        .timeout_seconds = options->values[OPTION_DOWNLOAD_TIMEOUT].number,
        .max_attempts = options->values[OPTION_DOWNLOAD_ATTEMPTS].number,
        .offline = option_is_enabled(options, OPTION_OFFLINE),
        .ignore_checksums = option_is_enabled(options, OPTION_IGNORE_CHECKSUMS),
        .for_injection = option_is_enabled(options, OPTION_INJECT_CHECKSUMS),
    };
}

struct build_settings build_settings_from_options(const struct options *options)
{
    struct store store = get_store(options);
    int job_count = get_job_count(options);
    parallel_set_max_threads(job_count);
    bool is_forced = option_is_enabled(options, OPTION_FORCE);
    return (struct build_settings){
        .site = options->site,
        .store = store,
        .fetch = get_fetch_settings(options, &store),
        .cache = get_cache_settings(options),
        .module_path = get_module_path(&store),
        .stack_modules = options->values[OPTION_STACK_MODULES].items,

        .build_path = option_get_string(options, OPTION_BUILDPATH),
        .temporary_path = option_get_string(options, OPTION_TMPDIR),
        .sandbox_name = option_get_string(options, OPTION_SANDBOX),
        .sandbox_readable = options->values[OPTION_SANDBOX_READ].items,
        .kept_variables = options->values[OPTION_KEEP_ENV].items,
        .jobs = job_count,
        .last_step = get_last_step(options),
        .rebuild = is_rebuild_requested(options),
        .skip_installed = option_is_enabled(options, OPTION_SKIP),
        .skip_tests = option_is_enabled(options, OPTION_SKIP_TEST_STEP),
        .skip_sanity_check = option_is_enabled(options, OPTION_SKIP_SANITY_CHECK) ||
                             (option_is_enabled(options, OPTION_MODULE_ONLY) && is_forced),
        .keep_build_directory = !option_is_enabled(options, OPTION_CLEANUP_BUILDDIR),
        .shortcuts = option_is_enabled(options, OPTION_SHORTCUTS),
        .use_ccache = option_is_enabled(options, OPTION_USE_CCACHE),
        .ccache_path = option_get_string(options, OPTION_USE_CCACHE),
        .resume = option_is_enabled(options, OPTION_RESUME),
        .keep_going = option_is_enabled(options, OPTION_KEEP_GOING),
        .enforce_checksums = option_is_enabled(options, OPTION_ENFORCE_CHECKSUMS),
        .ignore_os_dependencies = option_is_enabled(options, OPTION_IGNORE_OSDEPS) || is_forced,
        .permissions = {.read_only = option_is_enabled(options, OPTION_READ_ONLY),
                        .setgid = option_is_enabled(options, OPTION_SET_GID_BIT),
                        .sticky = option_is_enabled(options, OPTION_STICKY_BIT)},
    };
}

// Appends the directories of the requested recipes to the search path, because related recipes are
// often kept together. If the bundled recipes are last on the path they stay last, because some
// have the same names as upstream easyconfigs.
static void add_recipe_directories(struct plan_request *request)
{
    string_list *search_path = &request->search_path;
    const char *bundled = path_get_bundled("easyconfigs");
    bool is_bundled_last =
        search_path->count && str_equal(search_path->items[search_path->count - 1], bundled);
    if (is_bundled_last)
        search_path->count--;
    struct map known_directories = {};
    EACH (directory, *search_path)
        map_put(&known_directories, *directory, *directory);
    EACH (recipe_path, request->recipe_paths) {
        const char *directory = path_dirname(*recipe_path);
        if (!map_get(&known_directories, directory))
            PUSH(*search_path, directory);
        map_put(&known_directories, directory, directory);
    }
    if (is_bundled_last)
        string_list_add_unique(search_path, bundled);
}

static bool is_filtered_out(const struct options *options, const char *recipe_path)
{
    EACH (pattern, options->values[OPTION_FILTER_ECS].items)
        if (fnmatch(*pattern, path_basename(recipe_path), 0) == 0)
            return true;
    return false;
}

// Appends to `paths` the recipes that the arguments specify or, without arguments, those that a
// pull request or --try-software selects.
[[nodiscard]] static bool find_recipes(const struct options *options,
                                       const struct plan_request *request, string_list *paths,
                                       struct error *error)
{
    if (!options->arguments.count) {
        if (pull_requests_are_requested(options))
            return pull_requests_list_recipes(options, paths, error);
        return tweak_options_find_recipe(options, request, paths, error);
    }
    EACH (argument, options->arguments)
        if (!search_resolve_argument(request->search_path, *argument, paths, error))
            return false;
    return true;
}

static enum package_action get_requested_action(const struct options *options)
{
    if (option_is_enabled(options, OPTION_SANITY_CHECK_ONLY))
        return ACTION_CHECK;
    return option_is_enabled(options, OPTION_MODULE_ONLY) ? ACTION_WRITE_MODULE : ACTION_BUILD;
}

bool plan_request_from_options(const struct options *options, struct plan_request *request,
                               struct error *error)
{
    struct store store = get_store(options);
    bool is_fetch_only = get_last_step(options) == STEP_FETCH;
    *request = (struct plan_request){
        .site = options->site,
        .search_path = settings_get_search_path(options),
        .module_path = get_module_path(&store),
        .hidden_names = options->values[OPTION_HIDE_DEPS].items,
        .hidden_toolchains = options->values[OPTION_HIDE_TOOLCHAINS].items,
        .filtered_dependencies = options->values[OPTION_FILTER_DEPS].items,
        .minimal_toolchains = option_is_enabled(options, OPTION_MINIMAL_TOOLCHAINS),
        .use_existing_modules = option_is_enabled(options, OPTION_USE_EXISTING),
        .action = get_requested_action(options),
        .with_dependencies = option_is_enabled(options, OPTION_ROBOT),
        .rebuild = is_rebuild_requested(options) || is_fetch_only,
        .hide_requested = option_is_enabled(options, OPTION_HIDDEN),
        .fall_back_to_system = option_is_enabled(options, OPTION_ADD_SYSTEM),
        .hierarchical = store.scheme == SCHEME_HIERARCHICAL,
        .tolerate_missing = is_fetch_only,
    };
    const struct option_value *overrides = &options->values[OPTION_SET];
    if (!option_overrides_parse(overrides->items, &request->option_overrides, error))
        return false;
    // Such an override is meant for many plans, so it is not an error if this one does not use it.
    EACH (override, request->option_overrides)
        override->is_persistent =
            overrides->origin != ORIGIN_FLAG || option_is_enabled(options, OPTION_EASYSTACK);

    string_list recipe_paths = {};
    if (!find_recipes(options, request, &recipe_paths, error))
        return false;
    if (!recipe_paths.count) {
        error_set(error, STATUS_OPTION, "no recipe is given");
        return fail_with_hint(error, "eb-lite -S NAME finds one, and --help lists the options");
    }
    EACH (path, recipe_paths)
        if (!is_filtered_out(options, *path))
            PUSH(request->recipe_paths, *path);
    add_recipe_directories(request);
    return tweak_options_apply(options, request, error);
}

bool settings_validate(const struct options *options, struct error *error)
{
    static constexpr enum option_id SUBDIRECTORY_OPTIONS[] = {
        OPTION_SUBDIR_SOFTWARE, OPTION_SUBDIR_MODULES, OPTION_MODULES_SUFFIX};
    for (size_t i = 0; i < COUNT_OF(SUBDIRECTORY_OPTIONS); i++) {
        enum option_id id = SUBDIRECTORY_OPTIONS[i];
        const char *path = get_string_or_default(options, id, "");
        if (path_escapes(path))
            return fail(error, STATUS_OPTION, "%s: '%s' must be a relative path with no `..`",
                        options->values[id].label, path);
    }
    // --lock records a recipe's path, and --inject-checksums modifies its file.
    bool needs_permanent_recipes = option_is_enabled(options, OPTION_LOCK) ||
                                   option_is_enabled(options, OPTION_INJECT_CHECKSUMS);
    if (needs_permanent_recipes &&
        (tweak_options_are_set(options) || pull_requests_are_requested(options))) {
        error_set(error, STATUS_OPTION,
                  "--lock and --inject-checksums cannot be used with the temporary recipes of "
                  "--try-*, --from-pr and --from-commit");
        return fail_with_hint(error, "make a permanent copy with --copy-ec first");
    }
    return true;
}

bool settings_apply_sharing(const struct options *options, struct error *error)
{
    const struct option_value *group_writable = &options->values[OPTION_GROUP_WRITABLE];
    struct sharing_request request = {
        .directory = get_store(options).software_directory,
        .group = option_get_string(options, OPTION_GROUP),
        .umask = option_get_string(options, OPTION_UMASK),
        .group_writable =
            group_writable->origin == ORIGIN_DEFAULT ? -1 : group_writable->is_enabled,
    };
    return sharing_apply_policy(request, error);
}

bool settings_open_store(const struct options *options, struct error *error)
{
    if (!settings_apply_sharing(options, error))
        return false;
    struct store store = get_store(options);
    transaction_recover_all(&store);
    active_runs_collect_and_prune(&store);
    return true;
}
