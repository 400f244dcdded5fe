#include "recipe/recipe_copy.h"

#include "base/file.h"
#include "base/json.h"
#include "base/path.h"
#include "recipe/auxiliary_files.h"
#include "recipe/naming.h"
#include "recipe/recipe_search.h"
#include "recipe/template.h"
#include "recipe/validate_build.h"

// The parameters whose values can be the names of files in the recipe's directory.
static constexpr char FILE_PARAMETERS[] =
    "sources patches postinstallpatches exts_list components example_scripts license_files tests";

static bool is_identical_path(const char *first, const char *second)
{
    return str_equal(path_realpath(first), path_realpath(second));
}

bool recipe_copier_copy_file(struct recipe_copier *copier, const char *source,
                             const char *destination, struct error *error)
{
    const char *previous_source = map_get(&copier->sources, destination);
    if (previous_source && !is_identical_path(previous_source, source))
        return fail(error, STATUS_GENERAL, "both %s and %s would be copied to %s", previous_source,
                    source, destination);
    map_put(&copier->sources, destination, source);
    if (previous_source || is_identical_path(source, destination))
        return true;
    return file_copy(source, destination, error);
}

// Adds each string in `value`, at any depth, that could be a path below the recipe's directory.
static void collect_relative_paths(const struct value *value, string_list *paths)
{
    if (value->kind == VALUE_STRING && *value->text && !path_escapes(value->text))
        string_list_add_unique(paths, value->text);
    EACH (item, value->items)
        collect_relative_paths(*item, paths);
}

// Returns the strings in `recipe` that may name a local file. The raw parameters are searched too,
// so that a recipe with invalid sources can still be copied.
static string_list list_candidate_filenames(struct recipe *recipe)
{
    string_list names = {};
    struct error ignored;
    if (recipe_validate_sources(recipe, &ignored))
        names = recipe_list_auxiliary_files(recipe);
    string_list parameters = str_split(FILE_PARAMETERS, " ");
    EACH (parameter, parameters)
        collect_relative_paths(recipe_get_expanded(recipe, *parameter), &names);
    // An easyblock may define another parameter that names a patch.
    EACH (entry, recipe->assignments.entries) {
        const char *text = recipe_get_value(recipe, entry->key)->text;
        if (text && str_ends_with(text, ".patch"))
            collect_relative_paths(recipe_get_expanded(recipe, entry->key), &names);
    }
    return names;
}

// Returns the path of the file `name` next to `recipe` or, for a patch, on `search_path`. Returns
// nullptr if there is no such file.
static const char *find_referenced_file(const struct recipe *recipe, const char *name,
                                        string_list search_path)
{
    const char *sibling = recipe_find_sibling(recipe, name);
    if (sibling || !str_ends_with(name, ".patch"))
        return sibling;
    EACH (directory, search_path) {
        const char *path = str_format("%s/%s/%s/%s", *directory, name_get_initial(recipe->name),
                                      recipe->name, name);
        if (!is_file(path))
            path = recipe_find_file(STRING_LIST(*directory), name, (string_list){});
        if (path)
            return path;
    }
    return nullptr;
}

// Adds the entries of the checksums.json at `source` to the one in `directory`, because recipes
// from several directories may each have such a file.
[[nodiscard]] static bool merge_checksums(const char *source, const char *directory,
                                          struct error *error)
{
    const char *destination = path_join(directory, path_basename(source));
    json_auto_t *added = json_load_file(source, 0, nullptr);
    json_auto_t *merged =
        path_exists(destination) ? json_load_file(destination, 0, nullptr) : json_object();
    if (json_object_update(merged, added) != 0)
        return fail(error, STATUS_BAD_RECIPE, "cannot add %s to %s: both must be JSON objects",
                    source, destination);
    if (is_identical_path(source, destination))
        return true;
    const char *text = json_serialize(json_incref(merged), JSON_INDENT(4));
    return file_write_text(destination, str_format("%s\n", text), error);
}

// Copies each base recipe into the extends/ subdirectory next to the recipe that extends it.
[[nodiscard]] static bool copy_base_recipes(struct recipe_copier *copier,
                                            const struct recipe *recipe, const char *directory,
                                            struct error *error)
{
    for (size_t i = 1; i < recipe->files.count; i++) {
        const char *base = recipe->files.items[i].path;
        directory = path_join(directory, "extends");
        if (!recipe_copier_copy_file(copier, base, path_join(directory, path_basename(base)),
                                     error))
            return false;
    }
    return true;
}

bool recipe_copier_copy_referenced_files(struct recipe_copier *copier, struct recipe *recipe,
                                         const char *directory, struct error *error)
{
    if (!copy_base_recipes(copier, recipe, directory, error))
        return false;
    const char *checksums = recipe_find_sibling(recipe, "checksums.json");
    if (checksums && !merge_checksums(checksums, directory, error))
        return false;
    string_list names = list_candidate_filenames(recipe);
    EACH (name, names) {
        const char *source = find_referenced_file(recipe, *name, copier->search_path);
        if (source && !recipe_copier_copy_file(copier, source, path_join(directory, *name), error))
            return false;
    }
    return true;
}
