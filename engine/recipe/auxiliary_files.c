#include "recipe/auxiliary_files.h"

#include "base/file.h"
#include "base/path.h"
#include "recipe/template.h"

const char *recipe_find_sibling(const struct recipe *recipe, const char *name)
{
    if (recipe->snapshot_directory) {
        const char *path = path_join(recipe->snapshot_directory, name);
        return is_file(path) ? path : nullptr;
    }
    EACH (file, recipe->files) {
        const char *path = path_join(path_dirname(file->path), name);
        if (is_file(path))
            return path;
    }
    return nullptr;
}

string_list recipe_list_auxiliary_files(const struct recipe *recipe)
{
    string_list names = value_to_strings(recipe_get_expanded(recipe, "example_scripts"));
    string_list_add_all(&names, value_to_strings(recipe_get_expanded(recipe, "license_files")));
    EACH (source, recipe->sources)
        if (source->is_patch)
            PUSH(names, source->filename);
    string_list existing_names = {};
    EACH (name, names)
        if (!path_escapes(*name) && recipe_find_sibling(recipe, *name))
            PUSH(existing_names, *name);
    return existing_names;
}

bool recipe_copy_auxiliary_files(const struct recipe *recipe, const char *directory,
                                 struct error *error)
{
    string_list names = recipe_list_auxiliary_files(recipe);
    EACH (name, names)
        if (!file_copy(recipe_find_sibling(recipe, *name), path_join(directory, *name), error))
            return false;
    return true;
}
