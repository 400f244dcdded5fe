// Loads the notes of each package: the Markdown files in the directories of its recipes.
#include "report/website/model.h"

#include "base/file.h"
#include "base/helper.h"
#include "base/path.h"
#include "base/redact.h"
#include "recipe/naming.h"
#include "report/console.h"

#include <strings.h>

static constexpr size_t MAX_NOTE_BYTES = 4 * 1024 * 1024;

static const char *const note_files[NOTE_COUNT] = {
    [NOTE_LICENSE] = "LICENSE.md", [NOTE_USER] = "USER.md", [NOTE_TECHNICAL] = "README.md"};

// Returns the canonical root of the repository if the recipe is at ROOT/INITIAL/NAME/FILE, and
// otherwise the recipe's own directory.
static const char *get_repository_root(const char *recipe_path, const char *package_name)
{
    const char *directory = path_realpath(path_dirname(recipe_path));
    const char *parent = path_dirname(directory);
    if (str_equal(path_basename(directory), package_name) &&
        str_equal(path_basename(parent), name_get_initial(package_name)))
        return path_dirname(parent);
    return directory;
}

const char *website_read_sibling_file(const char *recipe_path, const char *package_name,
                                      const char *path)
{
    const char *real_path = path_realpath(path);
    if (!real_path)
        return nullptr;
    if (!path_is_within(real_path, get_repository_root(recipe_path, package_name))) {
        report_warning("%s is skipped: the symlink leads out of the recipes' directory", path);
        return nullptr;
    }
    const char *text;
    struct error error;
    if (!file_read_text(path, MAX_NOTE_BYTES, &text, &error)) {
        report_warning("%s is skipped: %s", path, error.message);
        return nullptr;
    }
    return redact_passwords(text);
}

// Returns a map from each recipe directory to the name of the only package in it, or to "" if it
// has several packages.
static struct map map_directory_owners(website_package_list packages)
{
    struct map owners = {};
    EACH (package, packages) {
        const char *name = (*package)->name;
        EACH (module, (*package)->modules) {
            const char *directory = path_dirname((*module)->path);
            const char *owner = map_get(&owners, directory);
            map_put(&owners, directory, !owner || str_equal(owner, name) ? name : "");
        }
    }
    return owners;
}

// Returns one recipe of `package` from each directory whose notes are about that package. The
// README of a directory with several packages applies only if the directory is named after the
// package.
static string_list list_recipes_with_notes(const struct website_package *package,
                                           const struct map *directory_owners)
{
    string_list seen_directories = {}, recipe_paths = {};
    EACH (module, package->modules) {
        const char *directory = path_dirname((*module)->path);
        if (string_list_contains(seen_directories, directory))
            continue;
        PUSH(seen_directories, directory);
        if (strcasecmp(path_basename(directory), package->name) == 0 ||
            str_equal(map_get(directory_owners, directory), package->name))
            PUSH(recipe_paths, (*module)->path);
    }
    return recipe_paths;
}

// Returns the first note of the given `kind` in the directories of `recipe_paths`, or nullptr.
static const char *read_note(string_list recipe_paths, const char *package_name,
                             enum note_kind kind)
{
    EACH (recipe_path, recipe_paths) {
        const char *path = path_join(path_dirname(*recipe_path), note_files[kind]);
        const char *text = website_read_sibling_file(*recipe_path, package_name, path);
        if (text)
            return text;
    }
    return nullptr;
}

bool website_load_notes(website_package_list packages, struct error *error)
{
    struct map directory_owners = map_directory_owners(packages);
    struct message request = {.type = MESSAGE_RENDER_MARKDOWN, .documents = {}};
    LIST(const char **) destinations = {}; // one for each document of the request
    EACH (package, packages) {
        string_list recipe_paths = list_recipes_with_notes(*package, &directory_owners);
        for (enum note_kind kind = 0; kind < NOTE_COUNT; kind++) {
            const char *text = read_note(recipe_paths, (*package)->name, kind);
            if (!text)
                continue;
            PUSH(request.documents, text);
            PUSH(destinations, &(*package)->notes_html[kind]);
        }
    }
    if (!destinations.count)
        return true;
    struct reply_payload reply = {};
    if (!helper_call(&request, &reply, error))
        return false;
    for (size_t i = 0; i < destinations.count && i < reply.documents.count; i++)
        *destinations.items[i] = reply.documents.items[i];
    return true;
}
