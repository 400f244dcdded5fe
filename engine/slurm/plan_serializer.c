#include "slurm/plan_serializer.h"

#include "base/path.h"
#include "base/struct_serializer.h"
#include "module/alias.h"
#include "recipe/auxiliary_files.h"
#include "recipe/hash.h"
#include "recipe/recipe_loader.h"
#include "recipe/validate_build.h"

#include <stdlib.h>

// This pair starts the section of each package. Packages refer to each other by index.
constexpr char PACKAGE_START[] = "package=";

static const struct member package_members[] = {
    MEMBER("name", struct package, name),
    MEMBER("version", struct package, version),
    MEMBER("plain_version", struct package, base_version),
    MEMBER("module", struct package, module),
    MEMBER("modulefile", struct package, modulefile),
    MEMBER("recipe_path", struct package, recipe_path),
    MEMBER("requested", struct package, is_requested),
    MEMBER("external", struct package, is_external),
    MEMBER("foreign", struct package, is_third_party),
    MEMBER("is_alias", struct package, is_alias),
    MEMBER("family", struct package, family),
    MEMBER("unloads", struct package, unloads),
    MEMBER("load_name", struct package, load_name),
    MEMBER("level", struct package, hierarchy_level),
    MEMBER("opens", struct package, modulepath_extension),
    {},
};

static const char *get_snapshot_directory(const char *directory, const struct package *package)
{
    return str_format("%s/recipes/%zu", directory, package->index);
}

static void add_package_references(kv_list *pairs, const char *key, package_list packages)
{
    EACH (package, packages)
        if (*package)
            kv_list_add_number(pairs, key, (long long)(*package)->index);
}

[[nodiscard]] static bool serialize_recipe(const struct package *package,
                                           const struct fetched_source *sources,
                                           const char *directory, kv_list *pairs,
                                           struct error *error)
{
    struct recipe copy = *package->recipe;
    const char *hash;
    copy.snapshot_directory = get_snapshot_directory(directory, package);
    if (!recipe_copy_auxiliary_files(package->recipe, copy.snapshot_directory, error) ||
        !recipe_compute_hash(&copy, &hash, error))
        return false;
    kv_list_add_number(pairs, "action", package->action);
    kv_list_add(pairs, "hash", hash);
    recipe_files_serialize(copy.files, pairs);
    kv_list_add_each(pairs, "chosen", copy.option_values);
    kv_list_add_each(pairs, "input", copy.environment_inputs);
    for (size_t i = 0; package->action == ACTION_BUILD && i < copy.sources.count; i++) {
        kv_list_add(pairs, "source_path", sources[i].path);
        kv_list_add(pairs, "source_digest", sources[i].sha256);
    }
    return true;
}

static void serialize_package(const struct package *package, size_t job_number, kv_list *pairs)
{
    struct package copy = *package;
    if (package_writes_module(package))
        copy.modulefile = nullptr;
    PUSH(*pairs, PACKAGE_START);
    kv_list_add_number(pairs, "job", (long long)job_number);
    members_pack(package_members, &copy, pairs);
    add_package_references(pairs, "run", package->runtime_dependencies);
    add_package_references(pairs, "build", package->build_dependencies);
    EACH (number, package->build_pass_numbers)
        kv_list_add_number(pairs, "build_pass", *number);
    add_package_references(pairs, "parent", package_make_singleton_list(package->parent));
    add_package_references(pairs, "target", package_make_singleton_list(package->alias_target));
    if (package->alias && !package_writes_module(package)) {
        kv_list_add(pairs, "alias_file", package->alias->file);
        kv_list_add(pairs, "alias_directory", package->alias->directory);
    }
}

bool plan_serialize(const struct plan *plan, package_job_list jobs,
                    const struct build_result *fetch_results, const char *directory, kv_list *pairs,
                    struct error *error)
{
    const size_t *job_numbers = jobs_number_packages(plan, jobs);
    for (size_t i = 0; i < plan->packages.count; i++) {
        const struct package *package = plan->packages.items[i];
        serialize_package(package, job_numbers[i], pairs);
        if (job_numbers[i] &&
            !serialize_recipe(package, fetch_results[i].sources, directory, pairs, error))
            return false;
    }
    return true;
}

// Returns the pairs from the index `start` up to the next PACKAGE_START.
static kv_list get_section(kv_list pairs, size_t start)
{
    size_t end = start;
    while (end < pairs.count && !str_equal(pairs.items[end], PACKAGE_START))
        end++;
    return (kv_list){pairs.items + start, end - start, 0};
}

kv_list plan_get_serialized_header(kv_list pairs)
{
    return get_section(pairs, 0);
}

static package_list read_package_references(kv_list section, const char *key,
                                            const struct plan *plan)
{
    package_list packages = {};
    string_list indexes = kv_list_get_all(section, key);
    long long index;
    EACH (text, indexes)
        if (str_parse_integer(*text, &index) && (size_t)index < plan->packages.count)
            PUSH(packages, plan->packages.items[index]);
    return packages;
}

static const struct package *read_package_reference(kv_list section, const char *key,
                                                    const struct plan *plan)
{
    package_list packages = read_package_references(section, key, plan);
    return packages.count ? packages.items[0] : nullptr;
}

[[nodiscard]] static bool deserialize_recipe(struct site_config *site, kv_list section,
                                             struct package *package, const char *directory,
                                             struct error *error)
{
    AUTO_CLOSE_LUA struct interpreter *interpreter = interpreter_open(site);
    struct recipe *recipe;
    const char *hash;
    kv_list inputs = kv_list_get_all(section, "input");
    EACH (variable, inputs)
        setenv(kv_get_key(*variable), kv_get_value(*variable), true);
    if (!recipe_load_files(interpreter, recipe_files_deserialize(section), (string_list){},
                           kv_list_get_all(section, "chosen"), &recipe, error))
        return false;
    recipe->snapshot_directory = get_snapshot_directory(directory, package);
    package->recipe = recipe;
    package->action = (enum package_action)kv_list_get_number(section, "action");
    if (!recipe_validate(recipe, error) || !recipe_compute_hash(recipe, &hash, error))
        return false;
    if (!str_equal(hash, kv_list_get(section, "hash")))
        return fail(
            error, STATUS_BAD_RECIPE,
            "the recipe of %s differs from the submitted one: the recipe reads a variable that is "
            "set only on this node, or %s has changed",
            package->module, recipe->snapshot_directory);
    return true;
}

static const struct fetched_source *deserialize_sources(kv_list section)
{
    string_list paths = kv_list_get_all(section, "source_path"),
                digests = kv_list_get_all(section, "source_digest");
    struct fetched_source *sources = arena_allocate(paths.count * sizeof *sources);
    for (size_t i = 0; i < paths.count && i < digests.count; i++)
        sources[i] = (struct fetched_source){paths.items[i], digests.items[i]};
    return sources;
}

static void deserialize_package(kv_list section, const struct plan *plan, struct package *package)
{
    members_unpack(package_members, package, section);
    package->runtime_dependencies = read_package_references(section, "run", plan);
    package->build_dependencies = read_package_references(section, "build", plan);
    string_list pass_numbers = kv_list_get_all(section, "build_pass");
    long long number;
    EACH (text, pass_numbers)
        PUSH(package->build_pass_numbers, str_parse_integer(*text, &number) ? (int)number : 0);
    package->parent = read_package_reference(section, "parent", plan);
    package->alias_target = read_package_reference(section, "target", plan);
    if (kv_list_get(section, "alias_file")) {
        struct alias *alias = NEW(struct alias);
        *alias = (struct alias){.name = package->load_name,
                                .file = kv_list_get(section, "alias_file"),
                                .directory = kv_list_get(section, "alias_directory")};
        package->alias = alias;
    }
}

bool plan_deserialize(struct site_config *site, kv_list pairs, int job_number,
                      const char *directory, struct deserialized_plan *result, struct error *error)
{
    struct plan *plan = &result->plan;
    LIST(kv_list) sections = {};
    *plan = (struct plan){};
    for (size_t i = 0; i < pairs.count; i++)
        if (str_equal(pairs.items[i], PACKAGE_START)) {
            PUSH(sections, get_section(pairs, i + 1));
            plan_add_package(plan, NEW(struct package));
        }
    result->sources = arena_allocate(sections.count * sizeof *result->sources);
    for (size_t i = 0; i < sections.count; i++) {
        kv_list section = sections.items[i];
        struct package *package = plan_get_mutable_package(plan, i);
        deserialize_package(section, plan, package);
        result->sources[i] = deserialize_sources(section);
        if (kv_list_get_number(section, "job") != job_number)
            package->is_requested = false;
        else if (!deserialize_recipe(site, section, package, directory, error))
            return false;
    }
    return true;
}
