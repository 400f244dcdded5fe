#include "plan/candidates.h"

#include "base/directory.h"
#include "base/path.h"
#include "module/modulefile_parser.h"
#include "plan/search.h"
#include "recipe/naming.h"
#include "recipe/version_compare.h"

#include <stdlib.h>

static void index_version(struct map *versions_by_name, const char *name, const char *version)
{
    string_list *versions = map_get_or_create(versions_by_name, name, sizeof *versions);
    PUSH(*versions, version);
}

// Indexes each recipe in `directory` under every split of its file name into a name and a version.
// If `directory_name` is not nullptr, a file name may also be only a version of that software.
static void index_recipe_files(struct map *versions_by_name, const char *directory,
                               const char *directory_name)
{
    string_list files = directory_list_names(directory);
    EACH (file, files) {
        if (!str_ends_with(*file, ".eb"))
            continue;
        const char *stem = str_remove_suffix(*file, ".eb");
        if (directory_name)
            index_version(versions_by_name, directory_name, stem);
        for (const char *dash = strchr(stem, '-'); dash; dash = strchr(dash + 1, '-'))
            index_version(versions_by_name, str_ndup(stem, (size_t)(dash - stem)), dash + 1);
    }
}

// Returns the full versions of `name` in the four locations that recipe_find searches. The top
// level of a search directory is common to all names, so only the first call reads it.
static string_list list_recipe_versions(struct catalog *catalog, const char *name)
{
    struct map *versions_by_name = &catalog->recipe_versions;
    if (!catalog->candidates.entries.count) {
        EACH (directory, catalog->request->search_path)
            index_recipe_files(versions_by_name, *directory, nullptr);
        EACH (entry, catalog->requested_recipes.entries)
            index_version(versions_by_name, path_dirname(entry->key), path_basename(entry->key));
    }
    EACH (directory, catalog->request->search_path) {
        index_recipe_files(versions_by_name, path_join(*directory, name), name);
        index_recipe_files(versions_by_name,
                           str_format("%s/%s/%s", *directory, name_get_initial(name), name),
                           nullptr);
    }
    const string_list *versions = map_get(versions_by_name, name);
    return versions ? *versions : (string_list){};
}

// If `full_version` ends in `suffix`, adds the rest of it to `versions`. A dash or plus in that
// rest may start another toolchain, version suffix or variant, so the recipe must then confirm it.
static void add_matching_version(struct catalog *catalog, string_list *versions,
                                 struct dependency candidate, const char *full_version,
                                 const char *suffix)
{
    if (!str_ends_with(full_version, suffix) || !search_is_version_start(full_version))
        return;
    candidate.version = str_remove_suffix(full_version, suffix);
    if (strpbrk(candidate.version, "-+")) {
        const char *path = catalog_find_recipe_path(catalog, candidate.name,
                                                    dependency_format_full_version(&candidate));
        struct recipe *recipe;
        struct error ignored_error; // an invalid recipe is not a candidate
        if (!path || !catalog_load_recipe(catalog, path, &recipe, &ignored_error) ||
            !str_equal(recipe->name, candidate.name) ||
            !str_equal(recipe->version, candidate.version))
            return;
    }
    string_list_add_unique(versions, candidate.version);
}

static int compare_newest_first(const void *left, const void *right)
{
    return version_compare(*(const char *const *)right, *(const char *const *)left);
}

static struct candidate_set *create_candidate_set(struct catalog *catalog,
                                                  const struct recipe *dependent,
                                                  struct dependency dependency,
                                                  string_list versions)
{
    struct candidate_set *candidates = NEW(struct candidate_set);
    candidates->versions = versions;
    EACH (version, versions) {
        dependency.version = *version;
        struct dependency pinned = catalog_pin_toolchain(catalog, dependent, dependency);
        struct candidate candidate = {
            .version = *version,
            .module =
                format_module_name(pinned.name, dependency_format_full_version(&pinned), false),
            .is_installed = catalog_is_installed(catalog, &pinned)};
        PUSH(candidates->entries, candidate);
    }
    return candidates;
}

const struct candidate_set *candidates_find(struct catalog *catalog, const struct recipe *dependent,
                                            const struct dependency *dependency)
{
    struct dependency candidate = *dependency;
    struct toolchain_id explicit_toolchain = dependency->toolchain;
    toolchain_list toolchains = explicit_toolchain.name
                                    ? (toolchain_list){&explicit_toolchain, 1, 0}
                                    : *catalog_get_subtoolchains(catalog, dependent);
    const char *key = str_format("%s %s %s %d %d", dependency->name, dependency->suffix,
                                 format_full_version("", toolchains.items[0], ""),
                                 (int)toolchains.count, dependency->is_hidden);
    const struct candidate_set *candidates = map_get(&catalog->candidates, key);
    if (candidates)
        return candidates;
    string_list versions = {}, recipe_versions = list_recipe_versions(catalog, dependency->name);
    EACH (toolchain, toolchains) {
        candidate.toolchain = *toolchain;
        const char *suffix = format_full_version("", *toolchain, dependency->suffix);
        EACH (version, recipe_versions)
            add_matching_version(catalog, &versions, candidate, *version, suffix);
        string_list module_versions =
            modulefile_list_versions(catalog_get_module_directories(catalog, *toolchain),
                                     dependency->name, dependency->is_hidden);
        EACH (version, module_versions)
            add_matching_version(catalog, &versions, candidate, *version,
                                 catalog->request->hierarchical ? dependency->suffix : suffix);
    }
    if (versions.count)
        qsort(versions.items, versions.count, sizeof *versions.items, compare_newest_first);
    candidates = create_candidate_set(catalog, dependent, *dependency, versions);
    map_put(&catalog->candidates, key, candidates);
    return candidates;
}

const char *candidates_find_newest_in_range(struct catalog *catalog, const struct recipe *dependent,
                                            const struct dependency *dependency)
{
    string_list versions = candidates_find(catalog, dependent, dependency)->versions;
    EACH (version, versions)
        if (version_range_contains(dependency->version, *version))
            return *version;
    return nullptr;
}
