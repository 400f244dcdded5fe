#include "plan/tweak/tweak.h"

#include "base/digest.h"
#include "base/file.h"
#include "base/path.h"
#include "plan/search.h"
#include "plan/tweak/tweak_recipe.h"
#include "recipe/constants.h"
#include "recipe/naming.h"
#include "recipe/option_overrides.h"
#include "recipe/recipe_loader.h"
#include "recipe/version_compare.h"

#define DIRECTORY_PREFIX "tweaked_easyconfigs-"

struct tweak_context {
    struct catalog catalog;
    struct tweak_result *result;
};

struct recipe_pair {
    struct recipe *base, *tweaked;
};
typedef LIST(struct recipe_pair) recipe_pair_list;

bool tweak_is_generated_path(const char *path)
{
    return strstr(path, "/" DIRECTORY_PREFIX) != nullptr;
}

// Returns a positive number if the version `left` is a better base than `right`, and a negative one
// if it is worse. The best is the newest that does not exceed `requested`, or else the oldest.
// `requested` may be nullptr.
static int compare_base_versions(const char *left, const char *right, const char *requested)
{
    bool left_exceeds = requested && version_compare(left, requested) > 0;
    bool right_exceeds = requested && version_compare(right, requested) > 0;
    if (left_exceeds != right_exceeds)
        return right_exceeds ? 1 : -1;
    return left_exceeds ? version_compare(right, left) : version_compare(left, right);
}

// The criteria are, in order: the toolchain's name, the absence of a version suffix, the version,
// and the toolchain's version.
static bool is_better_base(const struct recipe *left, const struct recipe *right,
                           const struct tweak_request *tweak)
{
    const int comparisons[] = {
        str_equal(left->toolchain.name, tweak->toolchain.name) -
            str_equal(right->toolchain.name, tweak->toolchain.name),
        value_is_true(recipe_get_value(right, "versionsuffix")) -
            value_is_true(recipe_get_value(left, "versionsuffix")),
        compare_base_versions(left->version, right->version, tweak->version),
        compare_base_versions(left->toolchain.version, right->toolchain.version,
                              tweak->toolchain.version),
    };
    for (size_t i = 0; i < COUNT_OF(comparisons); i++)
        if (comparisons[i])
            return comparisons[i] > 0;
    return false;
}

bool tweak_find_nearest_recipe(const struct tweak_request *tweak,
                               const struct plan_request *request, const char **path,
                               struct error *error)
{
    string_list files, toolchain_names = {};
    if (!search_files(request->search_path, str_format("^%s-.*[.]eb$", tweak->name), &files, error))
        return false;
    const struct recipe *nearest = nullptr;
    EACH (file, files) {
        struct recipe *recipe;
        if (!recipe_load(request->site, *file, request->search_path, &recipe, error) ||
            !str_equal(recipe->name, tweak->name))
            continue;
        string_list_add_unique(&toolchain_names, recipe->toolchain.name);
        if (!nearest || is_better_base(recipe, nearest, tweak))
            nearest = recipe;
    }
    if (!nearest)
        return fail(error, STATUS_NO_RECIPE, "there is no recipe of %s to start from", tweak->name);
    if (!tweak->toolchain.name && toolchain_names.count > 1) {
        error_set(error, STATUS_OPTION, "%s has recipes for several toolchains: %s", tweak->name,
                  string_list_join(toolchain_names, ", "));
        return fail_with_hint(error,
                              "specify a recipe, or select a toolchain with --try-toolchain-name");
    }
    *path = nearest->path;
    return true;
}

static const char *find_recipe_path(struct catalog *catalog, struct dependency pinned)
{
    return catalog_find_recipe_path(catalog, pinned.name, dependency_format_full_version(&pinned));
}

// Returns the counterpart of `dependency` in `base`, where it may specify a different toolchain.
static struct dependency find_original_dependency(const struct recipe *base,
                                                  struct dependency dependency)
{
    EACH (original, base->dependencies)
        if (str_equal(original->name, dependency.name) &&
            str_equal(original->version, dependency.version) &&
            original->is_build_only == dependency.is_build_only)
            return *original;
    return dependency;
}

// Tweaks the recipe of each dependency of `dependent` that has no recipe for the new toolchain, and
// appends it to `queue`. `tweak` has only the toolchain map and the update catalog.
[[nodiscard]] static bool tweak_dependencies(struct tweak_context *context,
                                             struct recipe_tweak tweak,
                                             struct recipe_pair dependent, recipe_pair_list *queue,
                                             struct error *error)
{
    struct catalog *catalog = &context->catalog;
    struct tweak_result *result = context->result;
    EACH (dependency, dependent.tweaked->dependencies) {
        if (dependency->is_external || version_is_range(dependency->version) ||
            find_recipe_path(catalog,
                             catalog_pin_toolchain(catalog, dependent.tweaked, *dependency)))
            continue;
        struct dependency original = catalog_pin_toolchain(
            catalog, dependent.base, find_original_dependency(dependent.base, *dependency));
        tweak.toolchain = toolchain_map_get_target(tweak.toolchain_map, original.toolchain);
        const char *path = tweak.toolchain ? find_recipe_path(catalog, original) : nullptr;
        if (!path)
            continue;
        const char *module = format_module_name(
            original.name, format_full_version(original.version, *tweak.toolchain, original.suffix),
            false);
        if (map_get(&result->dependency_recipes, module))
            continue;
        struct recipe_pair pair;
        if (!catalog_load_recipe(catalog, path, &pair.base, error) ||
            !tweak_create_recipe(pair.base, &tweak, &pair.tweaked, &result->warnings, error))
            return false;
        // The version suffix may contain the version of an updated dependency. The dependent still
        // refers to the old suffix, so the updates are then omitted.
        struct recipe_tweak without_updates = tweak;
        without_updates.update_catalog = nullptr;
        if (!str_equal(pair.tweaked->module, module) &&
            !tweak_create_recipe(pair.base, &without_updates, &pair.tweaked, &result->warnings,
                                 error))
            return false;
        map_put(&result->dependency_recipes, module, pair.tweaked);
        PUSH(*queue, pair);
    }
    return true;
}

// Returns `requested` with its missing name or version taken from the toolchain of `base`.
static struct toolchain_id get_target_toolchain(struct toolchain_id requested,
                                                const struct recipe *base)
{
    if (!requested.name)
        requested.name = base->toolchain.name;
    if (toolchain_is_system(requested))
        requested.version = SYSTEM_TOOLCHAIN;
    else if (!requested.version)
        requested.version = base->toolchain.version;
    return requested;
}

[[nodiscard]] static bool tweak_requested_recipe(struct tweak_context *context,
                                                 const struct tweak_request *request,
                                                 struct recipe *base, struct error *error)
{
    struct toolchain_id target = get_target_toolchain(request->toolchain, base);
    struct recipe_tweak tweak = {
        .name = request->name,
        .version = request->version,
        .toolchain = request->toolchain.name || request->toolchain.version ? &target : nullptr,
        .update_catalog = request->update_dependencies ? &context->catalog : nullptr,
        .amendments = request->amendments};
    if (request->update_dependencies && !request->map_toolchains)
        return fail(error, STATUS_OPTION, "--try-update-deps needs --map-toolchains");
    struct toolchain_map map;
    if ((tweak.toolchain || request->update_dependencies) && request->map_toolchains) {
        if (!toolchain_map_create(&context->catalog, base->toolchain, target, &map, error))
            return false;
        tweak.toolchain_map = &map;
        tweak.toolchain = toolchain_map_get_target(&map, base->toolchain);
    }
    struct recipe_pair pair = {.base = base};
    if (!tweak_create_recipe(base, &tweak, &pair.tweaked, &context->result->warnings, error))
        return false;
    PUSH(context->result->requested_recipes, pair.tweaked);
    if (!tweak.toolchain_map)
        return true;

    struct recipe_tweak dependency_tweak = {.toolchain_map = &map,
                                            .update_catalog = tweak.update_catalog};
    recipe_pair_list queue = {};
    PUSH(queue, pair);
    for (size_t i = 0; i < queue.count; i++)
        if (!tweak_dependencies(context, dependency_tweak, queue.items[i], &queue, error))
            return false;
    return true;
}

bool tweak_apply(const struct tweak_request *tweak, const struct plan_request *request,
                 struct tweak_result *result, struct error *error)
{
    struct plan_request base_request = *request;
    base_request.option_overrides = (option_override_list){}; // the plan applies them later
    base_request.fall_back_to_system = false;
    const struct map no_packages = {};
    struct tweak_context context = {.catalog = {.request = &base_request, .packages = &no_packages},
                                    .result = result};
    *result = (struct tweak_result){};
    if (!catalog_load_requested(&context.catalog, error))
        return false;
    EACH (entry, context.catalog.requested_recipes.entries)
        if (!tweak_requested_recipe(&context, tweak, entry->value, error))
            return false;
    return true;
}

static const char *get_generated_source(const struct recipe *tweaked)
{
    return tweaked->files.items[0].text;
}

static const char *get_base_path(const struct recipe *tweaked)
{
    return tweaked->files.items[1].path;
}

// Writes `tweaked` to <tree>/<name>/, next to a symbolic link named `extends` that points to the
// directory of its base recipe and patches. The tree is `root`, or a numbered subdirectory if that
// link already points elsewhere. Adds the tree to `search_path`, and stores the file in `path`.
[[nodiscard]] static bool write_recipe(const struct recipe *tweaked, const char *root,
                                       string_list *search_path, const char **path,
                                       struct error *error)
{
    const char *base_directory = path_dirname(get_base_path(tweaked));
    const char *tree = root, *link = str_format("%s/%s/extends", tree, tweaked->name);
    for (size_t number = 2; is_symlink(link) && !str_equal(symlink_read(link), base_directory);
         number++) {
        tree = str_format("%s/%zu", root, number);
        link = str_format("%s/%s/extends", tree, tweaked->name);
    }
    string_list_add_unique(search_path, tree);
    *path = str_format("%s/%s/%s-%s.eb", tree, tweaked->name, tweaked->name, tweaked->full_version);
    if (!is_symlink(link) && !symlink_create(base_directory, link, error))
        return false;
    return file_write_text(*path, get_generated_source(tweaked), error);
}

bool tweak_write_recipes(const struct tweak_result *result, const char *temporary_directory,
                         struct plan_request *request, struct error *error)
{
    LIST(const struct recipe *) recipes = {};
    EACH (recipe, result->requested_recipes)
        PUSH(recipes, *recipe);
    EACH (entry, result->dependency_recipes.entries)
        PUSH(recipes, (const struct recipe *)entry->value);

    // The directory name is a hash of the contents, so runs that share it write identical files.
    struct buffer contents = {};
    EACH (recipe, recipes)
        buffer_format(&contents, "%s %s %s", (*recipe)->module, get_base_path(*recipe),
                      get_generated_source(*recipe));
    const char *root = str_format("%s/" DIRECTORY_PREFIX "%.12s", temporary_directory,
                                  digest_sha256_string(buffer_get_string(&contents)));
    request->recipe_paths = (string_list){};
    for (size_t i = 0; i < recipes.count; i++) {
        const char *path;
        if (!write_recipe(recipes.items[i], root, &request->search_path, &path, error))
            return false;
        if (i < result->requested_recipes.count)
            PUSH(request->recipe_paths, path);
    }
    return true;
}
