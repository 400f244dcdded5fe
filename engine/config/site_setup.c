#include "config/site_setup.h"

#include "base/directory.h"
#include "base/file.h"
#include "base/path.h"
#include "base/process.h"
#include "config/config_errors.h"
#include "config/plan_lockfile.h"
#include "config/pull_requests.h"
#include "config/settings.h"
#include "module/external_modules.h"
#include "module/lmod.h"
#include "recipe/compiler_flags.h"
#include "recipe/easyblock.h"
#include "recipe/hooks.h"
#include "recipe/naming.h"
#include "recipe/site_config.h"
#include "source/repository.h"

#include <fnmatch.h>
#include <stdlib.h>

#define USER_MODULE "eb-lite-user"
// The module records the value of each variable that it reads, and of each EBLITE_ variable that it
// sets, in variables with these prefixes.
static constexpr char READ_RECORD_PREFIX[] = "EB_LITE_USER_SAW_";
static constexpr char SET_RECORD_PREFIX[] = "EB_LITE_USER_SET_";

// Returns true if the variable `name` differs from `recorded_value`, which is "=VALUE", or "-" for
// a variable that was unset.
static bool has_variable_changed(const char *name, const char *recorded_value)
{
    const char *value = getenv(name);
    return !str_equal(recorded_value, value ? str_format("=%s", value) : "-");
}

// Returns true if a variable that the module has read has changed since then.
static bool is_user_module_stale(kv_list environment)
{
    EACH (entry, environment)
        if (str_starts_with(*entry, READ_RECORD_PREFIX) &&
            has_variable_changed(kv_get_key(*entry) + strlen(READ_RECORD_PREFIX),
                                 kv_get_value(*entry)))
            return true;
    return false;
}

// Returns the EBLITE_ variables that the module has set and the user has changed since then.
static string_list list_overridden_variables(kv_list environment)
{
    string_list names = {};
    EACH (entry, environment) {
        if (!str_starts_with(*entry, SET_RECORD_PREFIX))
            continue;
        const char *name = str_format("EBLITE_%s", kv_get_key(*entry) + strlen(SET_RECORD_PREFIX));
        if (has_variable_changed(name, kv_get_value(*entry)))
            PUSH(names, name);
    }
    return names;
}

bool site_setup_environment(struct error *error)
{
    kv_list environment = process_get_environment();
    if (!is_user_module_stale(environment))
        return true;
    string_list preserved_names = list_overridden_variables(environment);
    PUSH(preserved_names, "PWD");
    if (!lmod_run_commands(STRING_LIST("load " USER_MODULE), &environment, error))
        return fail_with_context(error, STATUS_MODULE,
                                 "the stack, partition or prefix has changed since " USER_MODULE
                                 " was loaded");
    EACH (name, preserved_names)
        kv_list_set(&environment, *name, getenv(*name));
    clearenv();
    EACH (entry, environment)
        setenv(kv_get_key(*entry), kv_get_value(*entry), true);
    return true;
}

[[nodiscard]] static bool include_definitions(struct site_config *site,
                                              const struct definition_kind *kind,
                                              string_list patterns, struct error *error)
{
    EACH (pattern, patterns)
        if (!definition_include_files(site, kind, *pattern, error))
            return false;
    return true;
}

bool site_setup_definitions(const struct options *options, struct error *error)
{
    return include_definitions(options->site, &toolchain_kind,
                               options->values[OPTION_INCLUDE_TOOLCHAINS].items, error) &&
           include_definitions(options->site, &easyblock_kind,
                               options->values[OPTION_INCLUDE_EASYBLOCKS].items, error);
}

[[nodiscard]] static bool read_external_metadata(const struct options *options, struct error *error)
{
    EACH (pattern, options->values[OPTION_EXTERNAL_METADATA].items) {
        bool is_glob = !path_exists(*pattern) && strpbrk(*pattern, "*?[");
        string_list paths = is_glob ? directory_glob("/", *pattern) : STRING_LIST(*pattern);
        EACH (path, paths)
            if (!external_metadata_read(*path, &options->site->external_metadata, error))
                return false;
    }
    return true;
}

// Joins the GPU capabilities in `value` with commas into `capabilities`. Each must match the glob
// `pattern`, and must be a valid name because it is inserted into commands.
[[nodiscard]] static bool read_gpu_capabilities(const struct option_value *value,
                                                const char *pattern, const char *example,
                                                const char **capabilities, struct error *error)
{
    EACH (item, value->items)
        if (fnmatch(pattern, *item, 0) != 0 || !name_check(*item, "capability", error))
            return fail(error, STATUS_OPTION, "%s: '%s' is not a compute capability, such as %s",
                        value->label, *item, example);
    *capabilities = value->items.count ? string_list_join(value->items, ",") : nullptr;
    return true;
}

// Reads the file that the option `id` specifies into `text`, if the option is set.
[[nodiscard]] static bool read_option_file(const struct options *options, enum option_id id,
                                           const char **text, struct error *error)
{
    if (!option_is_enabled(options, id))
        return true;
    if (!file_read_text(option_get_string(options, id), MAX_LUA_FILE_BYTES, text, error))
        return fail_with_context(error, STATUS_OPTION, "%s", options->values[id].label);
    return true;
}

[[nodiscard]] static bool fill_site_config(const struct options *options, struct error *error)
{
    struct site_config *site = options->site;
    site->optarch = option_get_string(options, OPTION_OPTARCH);
    site->accepted_eulas = options->values[OPTION_ACCEPT_EULA_FOR].items;
    site->module_classes = options->values[OPTION_MODULE_CLASSES].items;
    site->python_easyblocks = config_list_python_easyblocks(options);
    site->disable_rpath = !option_is_enabled(options, OPTION_RPATH);
    site->skip_extensions = option_is_enabled(options, OPTION_SKIP_EXTENSIONS);
    site->skip_test_cases = option_is_enabled(options, OPTION_SKIP_TEST_CASES);
    site->ignore_test_failure = option_is_enabled(options, OPTION_IGNORE_TEST_FAILURE);
    site->filtered_variables = options->values[OPTION_FILTER_ENV_VARS].items;
    site->disable_depends_on = !option_is_enabled(options, OPTION_DEPENDS_ON);
    site->recursive_unload = option_is_enabled(options, OPTION_RECURSIVE_UNLOAD);
    site->disable_module_extensions = !option_is_enabled(options, OPTION_MODULE_EXTENSIONS);

    EACH (module_class, site->module_classes)
        if (!name_check(*module_class, "module class", error))
            return fail_with_context(error, STATUS_OPTION, "%s",
                                     options->values[OPTION_MODULE_CLASSES].label);
    if (!optarch_check(site->optarch, error))
        return false;
    if (!read_gpu_capabilities(&options->values[OPTION_CUDA_CAPABILITIES], "[0-9]*.[0-9]*", "8.0",
                               &site->cuda_capabilities, error))
        return false;
    if (!read_gpu_capabilities(&options->values[OPTION_AMDGCN_CAPABILITIES], "gfx?*", "gfx90a",
                               &site->amdgcn_capabilities, error))
        return false;
    return read_option_file(options, OPTION_MODULES_HEADER, &site->module_header, error) &&
           read_option_file(options, OPTION_MODULES_FOOTER, &site->module_footer, error);
}

[[nodiscard]] static bool add_hooks(const struct options *options, struct error *error)
{
    EACH (path, options->values[OPTION_HOOKS].items) {
        if (str_ends_with(*path, ".py")) // config_collect_errors() reports Python hooks
            continue;
        if (!hooks_add_file(options->site, *path, error))
            return false;
    }
    return true;
}

// Returns the commit that `options` has recorded for the repository `location`, or nullptr.
static const char *find_pinned_commit(const struct options *options, const char *location)
{
    for (size_t i = 0; i < options->repository_locations.count; i++)
        if (str_equal(options->repository_locations.items[i],
                      repository_strip_credentials(location)))
            return options->repository_commits.items[i];
    return nullptr;
}

// Replaces each git URL in the path option `id` with the directory of its checkout, and records the
// commit for the lockfile.
[[nodiscard]] static bool open_repositories(struct options *options, enum option_id id,
                                            struct error *error)
{
    string_list directories = {};
    EACH (location, options->values[id].items) {
        if (!is_repository_location(*location)) {
            PUSH(directories, *location);
            continue;
        }
        struct repository_request request = {
            .location = *location,
            .commit = find_pinned_commit(options, *location),
            .timeout_seconds = options->values[OPTION_DOWNLOAD_TIMEOUT].number,
            .offline = option_is_enabled(options, OPTION_OFFLINE),
            .update = option_is_enabled(options, OPTION_UPDATE_REPOSITORIES),
        };
        struct repository repository = {};
        if (!repository_open(&request, &repository, error))
            return false;
        PUSH(directories, repository.directory);
        if (repository.commit && !request.commit) {
            PUSH(options->repository_locations, repository_strip_credentials(*location));
            PUSH(options->repository_commits, repository.commit);
        }
    }
    options->values[id].items = directories;
    return true;
}

bool site_setup_engine(struct options *options, struct error *error)
{
    EACH (module, options->values[OPTION_STACK_MODULES].items)
        if (!module_name_check(*module, "module", error))
            return fail_with_context(error, STATUS_OPTION, "--stack-modules");
    if (!read_external_metadata(options, error))
        return false;
    if (!fill_site_config(options, error))
        return false;
    if (!add_hooks(options, error))
        return false;
    if (!settings_validate(options, error))
        return false;
    if (!planning_read_lockfile(options, error))
        return false;
    if (!open_repositories(options, OPTION_ROBOT, error))
        return false;
    if (!open_repositories(options, OPTION_ROBOT_PATHS, error))
        return false;
    return pull_requests_fetch(options, error);
}
