// --copy-ec and --show-ec: copy or print recipe files.
#include "base/directory.h"
#include "base/file.h"
#include "base/path.h"
#include "cli/commands.h"
#include "config/pull_requests.h"
#include "config/settings.h"
#include "plan/tweak/tweak.h"
#include "recipe/recipe_copy.h"
#include "recipe/recipe_loader.h"
#include "report/console.h"

#include <stdio.h>

// Removes the destination from the end of the arguments of `options` and returns it. Returns the
// current directory if all arguments are files to copy.
static const char *pop_destination(struct options *options)
{
    string_list *arguments = &options->arguments;
    if (!arguments->count)
        return path_make_absolute(".");
    const char *last = arguments->items[arguments->count - 1];
    // These options select the recipes, so a single argument can be the destination.
    bool has_implicit_recipes = pull_requests_are_requested(options) ||
                                option_is_enabled(options, OPTION_TRY_SOFTWARE) ||
                                option_is_enabled(options, OPTION_TRY_SOFTWARE_NAME);
    bool is_source = arguments->count == 1 && (!has_implicit_recipes || str_ends_with(last, ".eb"));
    EACH (file, options->changed_files)
        is_source |= str_equal(path_basename(*file), last);
    if (is_source)
        return path_make_absolute(".");
    arguments->count--;
    return last;
}

// Returns the requested recipes, the patches of a pull request that is copied as a whole, and with
// --robot the recipes that the --try-* options have generated for dependencies.
static string_list list_files_to_copy(const struct options *options,
                                      const struct plan_request *request)
{
    string_list files = request->recipe_paths;
    EACH (file, options->changed_files)
        if (!options->arguments.count && str_ends_with(*file, ".patch"))
            string_list_add_unique(&files, *file);
    EACH (directory, request->search_path) {
        if (!option_is_enabled(options, OPTION_ROBOT) || !tweak_is_generated_path(*directory))
            continue;
        string_list tweaked_recipes = directory_glob(*directory, "*/*.eb");
        EACH (path, tweaked_recipes)
            string_list_add_unique(&files, *path);
    }
    return files;
}

// Copies `source` to `filename` in `directory`. For a recipe, also copies the files it refers to.
[[nodiscard]] static bool copy_with_referenced_files(struct recipe_copier *copier,
                                                     struct site_config *site, const char *source,
                                                     const char *directory, const char *filename,
                                                     struct error *error)
{
    if (!recipe_copier_copy_file(copier, source, path_join(directory, filename), error))
        return false;
    if (!str_ends_with(source, ".eb"))
        return true;
    struct recipe *recipe;
    if (!recipe_load(site, source, copier->search_path, &recipe, error)) {
        report_warning("the patches of %s are not copied, because it cannot be evaluated: %s",
                       path_basename(source), error_format(error));
        return true;
    }
    return recipe_copier_copy_referenced_files(copier, recipe, directory, error);
}

static void print_copies(const struct recipe_copier *copier, string_list files,
                         const char *destination)
{
    const char *subject =
        files.count == 1 ? files.items[0] : str_format("%zu file(s)", files.count);
    puts(sanitize_for_terminal(str_format("%s copied to %s", subject, destination)));
    EACH (copy, copier->sources.entries)
        if (!string_list_contains(files, copy->value))
            puts(sanitize_for_terminal(str_format("  and %s", copy->key)));
}

bool cmd_copy_recipes(const struct options *options, struct error *error)
{
    struct options source_options = *options;
    const char *destination = pop_destination(&source_options);
    struct plan_request request;
    if (!plan_request_from_options(&source_options, &request, error))
        return false;
    string_list files = list_files_to_copy(&source_options, &request);

    bool is_destination_file =
        files.count == 1 && !is_directory(destination) && !str_ends_with(destination, "/");
    const char *directory = path_make_absolute(destination);
    if (is_destination_file)
        directory = path_dirname(directory);
    struct recipe_copier copier = {.search_path = request.search_path};
    EACH (file, files) {
        const char *filename = path_basename(is_destination_file ? destination : *file);
        if (!copy_with_referenced_files(&copier, options->site, *file, directory, filename, error))
            return false;
    }
    if (option_is_enabled(options, OPTION_JSON))
        report_json(json_from_string_list(map_list_keys(&copier.sources)));
    else
        print_copies(&copier, files, destination);
    return true;
}

bool cmd_show_recipes(const struct options *options, struct error *error)
{
    struct plan_request request;
    if (!plan_request_from_options(options, &request, error))
        return false;
    json_auto_t *texts_by_path = json_object();
    EACH (path, request.recipe_paths) {
        const char *text;
        if (!file_read_text(*path, MAX_LUA_FILE_BYTES, &text, error))
            return false;
        if (option_is_enabled(options, OPTION_JSON))
            json_put(texts_by_path, *path, json_from_string(text));
        else
            puts(sanitize_for_terminal(str_format("== Contents of %s:\n%s", *path, text)));
    }
    if (option_is_enabled(options, OPTION_JSON))
        report_json(json_incref(texts_by_path));
    return true;
}
