// --convert: prints an EasyBuild easyconfig as a Lua recipe.
#include "cli/commands.h"
#include "config/settings.h"
#include "recipe/python/python.h"
#include "recipe/recipe_loader.h"

#include <stdio.h>

// Returns `lua` with a call of easybuild_rules() inserted after the last blank line among its
// leading comments, or at the start if there is no such line.
static const char *insert_rules_call(const char *lua)
{
    const char *position = lua, *line = lua;
    while (*line == '\n' || (str_starts_with(line, "--") && line[2] != '[')) {
        line += strcspn(line, "\n") + 1;
        if (line - lua > 1 && line[-2] == '\n')
            position = line;
    }
    return str_format("%.*seasybuild_rules()\n\n%s", (int)(position - lua), lua, position);
}

bool cmd_convert_recipe(const struct options *options, struct error *error)
{
    struct plan_request request;
    if (!plan_request_from_options(options, &request, error))
        return false;
    if (request.recipe_paths.count != 1)
        return fail(error, STATUS_OPTION, "--convert takes one recipe, not %zu",
                    request.recipe_paths.count);
    struct recipe *recipe;
    bool is_loaded = recipe_load(options->site, request.recipe_paths.items[0], request.search_path,
                                 &recipe, error);
    if (!is_loaded && !(recipe && recipe->has_unresolved_templates))
        return false;

    const struct recipe_file *file = &recipe->files.items[0];
    if (!file->is_python) {
        fputs(file->text, stdout);
        return true;
    }
    struct translation translation;
    if (!python_translate(file->text, &translation, error))
        return false;
    fputs(insert_rules_call(translation.lua), stdout);
    return true;
}
