#include "plan/lockfile.h"

#include "base/file.h"
#include "base/json.h"
#include "base/path.h"
#include "recipe/hash.h"
#include "recipe/naming.h"

constexpr int LOCKFILE_FORMAT = 1;
constexpr size_t MAX_LOCKFILE_BYTES = 64 * 1024 * 1024;

[[nodiscard]] static bool parse_pinned_dependency(const char *key, json_t *json,
                                                  struct locked_plan *locked, struct error *error)
{
    const char *version, *suffix, *toolchain, *toolchain_version;
    int hidden;
    if (json_unpack(json, "{ss ss s[ss] sb}", "version", &version, "suffix", &suffix, "toolchain",
                    &toolchain, &toolchain_version, "hidden", &hidden) != 0)
        return fail(error, STATUS_OPTION, "the entry '%s' is incomplete", key);
    struct dependency *pinned = NEW(struct dependency);
    *pinned = (struct dependency){.version = str_dup(version),
                                  .suffix = str_dup(suffix),
                                  .toolchain = {str_dup(toolchain), str_dup(toolchain_version)},
                                  .is_hidden = hidden};
    map_put(&locked->pinned_dependencies, str_dup(key), pinned);
    if (!name_check(version, "version", error) || !name_check(suffix, "version suffix", error) ||
        !name_check(toolchain, "toolchain name", error))
        return false;
    if (toolchain_is_system(pinned->toolchain))
        return true;
    return name_check(toolchain_version, "toolchain version", error);
}

[[nodiscard]] static bool parse_locked_plan(json_t *json, struct locked_plan *locked,
                                            struct error *error)
{
    json_t *repositories = json_object_get(json, "repositories");
    json_t *pinned = json_object_get(json, "dependencies");
    json_t *packages = json_object_get(json, "packages"), *entry;
    const char *key;
    *locked = (struct locked_plan){.recipes = json_get_string_list(json, "recipes"),
                                   .option_overrides = json_get_string_list(json, "set")};
    // The list of recipes is empty if --filter-ecs has removed all of them.
    if (!json_is_array(json_object_get(json, "recipes")) || !json_is_object(pinned) ||
        !json_is_object(packages))
        return fail(error, STATUS_OPTION,
                    "a plan is missing the key 'recipes', 'dependencies' or 'packages'");
    json_object_foreach (repositories, key, entry) {
        PUSH(locked->repository_locations, str_dup(key));
        PUSH(locked->repository_commits, json_get_string(repositories, key));
    }
    json_object_foreach (packages, key, entry) {
        struct locked_package *package = NEW(struct locked_package);
        const char *hash = json_get_string(entry, "recipe_hash");
        *package =
            (struct locked_package){*hash ? hash : nullptr, json_get_string_list(entry, "loads")};
        map_put(&locked->packages, str_dup(key), package);
    }
    json_object_foreach (pinned, key, entry)
        if (!parse_pinned_dependency(key, entry, locked, error))
            return false;
    return true;
}

[[nodiscard]] static bool parse_lockfile(const char *text, locked_plan_list *plans,
                                         struct error *error)
{
    json_error_t json_error;
    json_auto_t *json = json_loads(text, JSON_REJECT_DUPLICATES, &json_error);
    if (!json)
        return fail(error, STATUS_OPTION, "line %d: %s", json_error.line, json_error.text);
    json_int_t version = json_integer_value(json_object_get(json, "format"));
    json_t *array = json_object_get(json, "plans");
    if (version > LOCKFILE_FORMAT)
        return fail(error, STATUS_OPTION, "the file was written by a later version of eb-lite");
    if (version != LOCKFILE_FORMAT || !json_array_size(array))
        return fail(error, STATUS_OPTION, "the file is not a lockfile");
    for (size_t i = 0; i < json_array_size(array); i++) {
        struct locked_plan locked;
        if (!parse_locked_plan(json_array_get(array, i), &locked, error))
            return false;
        PUSH(*plans, locked);
    }
    return true;
}

bool lockfile_read(const char *path, locked_plan_list *plans, struct error *error)
{
    *plans = (locked_plan_list){};
    if (!path_exists(path))
        return true;
    const char *text;
    if (!file_read_text(path, MAX_LOCKFILE_BYTES, &text, error) ||
        !parse_lockfile(text, plans, error))
        return fail_with_context(error, STATUS_OPTION, "cannot read the lockfile %s", path);
    return true;
}

static json_t *encode_locked_plan(const struct locked_plan *locked)
{
    json_t *repositories = json_object(), *pinned = json_object(), *packages = json_object();
    for (size_t i = 0; i < locked->repository_locations.count; i++)
        json_put(repositories, locked->repository_locations.items[i],
                 json_from_string(locked->repository_commits.items[i]));
    EACH (entry, locked->pinned_dependencies.entries) {
        const struct dependency *dependency = entry->value;
        json_put(pinned, entry->key,
                 json_pack("{ss ss s[so] sb}", "version", dependency->version, "suffix",
                           dependency->suffix, "toolchain", dependency->toolchain.name,
                           json_from_string(dependency->toolchain.version), "hidden",
                           dependency->is_hidden));
    }
    EACH (entry, locked->packages.entries) {
        const struct locked_package *package = entry->value;
        json_put(packages, entry->key,
                 json_pack("{so so}", "recipe_hash", json_from_string(package->recipe_hash),
                           "loads", json_from_string_list(package->loaded_modules)));
    }
    return json_pack("{so so so so so}", "recipes", json_from_string_list(locked->recipes), "set",
                     json_from_string_list(locked->option_overrides), "repositories", repositories,
                     "dependencies", pinned, "packages", packages);
}

bool lockfile_write(const char *path, locked_plan_list plans, struct error *error)
{
    json_t *array = json_array();
    EACH (locked, plans)
        json_array_append_new(array, encode_locked_plan(locked));
    json_t *json = json_pack("{si so}", "format", LOCKFILE_FORMAT, "plans", array);
    return file_write_text(path, str_format("%s\n", json_serialize(json, JSON_INDENT(1))), error);
}

bool lockfile_capture_plan(const struct plan *plan, struct locked_plan *locked, struct error *error)
{
    EACH (entry, plan->packages) {
        const struct package *package = *entry;
        if (package->is_external)
            continue;
        struct locked_package *captured = NEW(struct locked_package);
        captured->loaded_modules = package_list_get_modules(package->runtime_dependencies);
        if (package->action == ACTION_BUILD &&
            !recipe_compute_hash(package->recipe, &captured->recipe_hash, error))
            return false;
        map_put(&locked->packages, package->module, captured);
        EACH (edge, package->edges)
            map_put(&locked->pinned_dependencies,
                    dependency_format_edge_key(package->recipe->module, &edge->dependency),
                    &edge->dependency);
    }
    return true;
}

[[nodiscard]] static bool check_installed_dependencies(const struct package *package,
                                                       const struct locked_package *locked,
                                                       struct error *error)
{
    EACH (entry, package->runtime_dependencies) {
        const struct package *dependency = *entry;
        if (dependency->is_external)
            continue;
        EACH (module, locked->loaded_modules) {
            if (!str_equal(path_dirname(*module), dependency->name) ||
                str_equal(*module, dependency->module))
                continue;
            error_set(error, STATUS_DEPENDENCY,
                      "%s is installed with %s, but the lockfile specifies %s", package->module,
                      dependency->module, *module);
            return fail_with_hint(error, "rebuild %s with --rebuild, or use another prefix",
                                  package->module);
        }
    }
    return true;
}

[[nodiscard]] static bool check_recipe_hash(const struct package *package,
                                            const struct locked_package *locked,
                                            struct error *error)
{
    const char *hash;
    if (!recipe_compute_hash(package->recipe, &hash, error))
        return false;
    if (str_equal(hash, locked->recipe_hash))
        return true;
    if (locked->recipe_hash)
        error_set(error, STATUS_DEPENDENCY,
                  "the recipe of %s has changed since the lockfile was written: %s",
                  package->module, package->recipe->path);
    else
        error_set(error, STATUS_DEPENDENCY,
                  "the lockfile lists %s as a site module, but that module is not installed",
                  package->module);
    return fail_with_hint(error, STALE_LOCKFILE_HINT);
}

bool lockfile_check_plan(const struct plan *plan, const struct locked_plan *locked,
                         struct error *error)
{
    EACH (entry, plan->packages) {
        const struct package *package = *entry;
        const struct locked_package *locked_package = map_get(&locked->packages, package->module);
        bool uses_recipe = package_writes_module(package);
        if (!locked_package) {
            if (!uses_recipe && !package->is_requested)
                continue;
            error_set(error, STATUS_DEPENDENCY, "%s is not in the lockfile", package->module);
            return fail_with_hint(error, STALE_LOCKFILE_HINT);
        }
        if (uses_recipe && !check_recipe_hash(package, locked_package, error))
            return false;
        if (!uses_recipe && !check_installed_dependencies(package, locked_package, error))
            return false;
    }
    return true;
}
