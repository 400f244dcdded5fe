#include "recipe/lint.h"

#include "base/path.h"
#include "recipe/auxiliary_files.h"
#include "recipe/checksum.h"

static void add_warning(string_list *warnings, const struct recipe *recipe, const char *parameter,
                        const char *message)
{
    struct error warning = {.message = message};
    recipe_set_error_location(recipe, parameter, nullptr, &warning);
    PUSH(*warnings, error_format(&warning));
}

string_list lint_recipe(const struct recipe *recipe)
{
    string_list warnings = {};
    const char *filename = path_basename(recipe->path);
    const char *expected = str_format("%s-%s.eb", recipe->name, recipe->full_version);
    if (!str_equal(filename, expected) &&
        !str_equal(filename, str_format("%s.eb", recipe->full_version)))
        add_warning(&warnings, recipe, "name",
                    str_format("to be found as a dependency, the file must be named %s", expected));

    string_list recommended = STRING_LIST("description", "homepage");
    EACH (parameter, recommended)
        if (!value_is_true(recipe_get_value(recipe, *parameter)))
            add_warning(&warnings, recipe, *parameter,
                        str_format("the recipe has no %s", *parameter));

    EACH (source, recipe->sources) {
        bool is_local = recipe_find_sibling(recipe, source->filename);
        if (is_local || source->git || checksum_is_cryptographic(source->checksum))
            continue;
        add_warning(&warnings, recipe, source->is_patch ? "patches" : "sources",
                    str_format("%s has no checksum; --inject-checksums adds it", source->filename));
    }
    return warnings;
}
