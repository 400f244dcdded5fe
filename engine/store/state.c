#include "store/state.h"

#include "base/digest.h"
#include "base/directory.h"
#include "base/path.h"
#include "recipe/hash.h"
#include "recipe/naming.h"
#include "recipe/recipe_loader.h"
#include "recipe/recipe_search.h"
#include "source/repository.h"
#include "store/identity.h"
#include "store/record.h"

struct file_check installation_check_files(const struct installation *installation, bool hashes_all)
{
    const struct install_paths *paths = &installation->paths;
    struct error error;
    json_auto_t *record = record_read_full(paths->directory, &error);
    struct manifest manifest = manifest_from_record(record);
    if (hashes_all)
        manifest.installation_time = 0;
    struct file_check check = {.is_record_unreadable = !record};
    if (!is_file(paths->modulefile))
        PUSH(check.differences.missing, paths->modulefile);
    if (!record || !manifest_compare(&manifest, paths->directory, &check.differences, &error))
        check.error = error;
    return check;
}

// Python creates and rewrites its bytecode caches on import, so their differences are ignored.
static string_list exclude_bytecode_caches(string_list paths)
{
    string_list other_paths = {};
    EACH (path, paths)
        if (!is_bytecode_cache(*path))
            PUSH(other_paths, *path);
    return other_paths;
}

// Returns a reason that describes the files `all_paths` with `adjective`, or nullptr if there are
// none but bytecode caches.
static const char *describe_damaged_files(string_list all_paths, const char *adjective)
{
    string_list paths = exclude_bytecode_caches(all_paths);
    if (!paths.count)
        return nullptr;
    if (paths.count == 1)
        return str_format("its file %s is %s", paths.items[0], adjective);
    return str_format("%s and %zu more of its files are %s", paths.items[0], paths.count - 1,
                      adjective);
}

// Returns the reason why `installation` is damaged, or nullptr. An edited file is not damage,
// because sites edit configuration files in their installations.
static const char *find_damage(const struct installation *installation,
                               const struct file_check *files)
{
    if (installation->record_error)
        return installation->record_error;
    const char *modulefile = installation->paths.modulefile;
    struct stat modulefile_status;
    if (stat(modulefile, &modulefile_status) != 0)
        return str_format("its modulefile %s is missing", modulefile);
    if (!modulefile_status.st_size)
        return str_format("its modulefile %s is empty", modulefile);
    if (!files)
        return nullptr;
    if (files->is_record_unreadable)
        return files->error.message;
    const char *reason = describe_damaged_files(files->differences.missing, "missing");
    return reason ? reason : describe_damaged_files(files->differences.emptied, "empty");
}

static bool has_modified_files(const struct file_check *files)
{
    return files->error.message || exclude_bytecode_caches(files->differences.changed).count ||
           exclude_bytecode_caches(files->differences.added).count;
}

static bool has_modified_modulefile(const struct installation *installation, const json_t *record)
{
    const char *recorded_digest = json_get_string(record, "modulefile_sha256");
    if (!*recorded_digest)
        return false;
    const char *digest;
    if (!digest_file("sha256", installation->paths.modulefile, &digest, &(struct error){}))
        return true;
    return !str_equal(digest, recorded_digest);
}

static const char *find_recipe_path(const struct state_request *request)
{
    const struct installation *installation = request->installation;
    if (request->recipe_path)
        return request->recipe_path;
    // The checkout of a recipe repository never changes; a newer commit has another directory.
    if (is_file(installation->recipe_path) &&
        !path_is_within(installation->recipe_path, repository_get_cache_directory()))
        return installation->recipe_path;
    return recipe_find(request->fetch->search_path, installation->name, installation->base_version);
}

// Returns a reason if a local source or patch of `recipe` differs from `record`, or nullptr. A
// source with a checksum is identified by the recipe's text, so it is not read.
static const char *find_source_change(const struct recipe *recipe, const json_t *record,
                                      const struct fetch_settings *fetch_settings)
{
    for (size_t i = 0; i < recipe->sources.count; i++) {
        const struct source *source = &recipe->sources.items[i];
        const json_t *recorded_source = json_array_get(json_object_get(record, "sources"), i);
        if (source->git || (source->checksum && !source->is_patch) ||
            !str_equal(json_get_string(recorded_source, "filename"), source->filename))
            continue;
        const char *path = source_find_local(fetch_settings, recipe, source);
        const char *digest;
        if (!path || !digest_file("sha256", path, &digest, &(struct error){}))
            continue;
        if (!str_equal(digest, json_get_string(recorded_source, "sha256")))
            return str_format("the %s %s has changed", source->is_patch ? "patch" : "source",
                              source->filename);
    }
    return nullptr;
}

// Loads the recipe at `path` with the build options of the installation, and computes its `hash`.
[[nodiscard]] static bool load_and_hash_recipe(const struct state_request *request,
                                               const char *path, bool includes_patches,
                                               struct recipe **recipe, const char **hash,
                                               struct error *error)
{
    struct recipe *default_recipe;
    if (!recipe_load(request->site, path, request->fetch->search_path, &default_recipe, error))
        return false;
    if (!recipe_apply_option_values(default_recipe, request->installation->option_values, recipe,
                                    error))
        return false;
    if (includes_patches)
        return recipe_compute_hash(*recipe, hash, error);
    return recipe_compute_hash_without_patches(*recipe, hash, error);
}

// Returns a reason if the recipe at `path` differs from `record`, or nullptr. Patches are compared
// as sources, so that it does not matter in which directory they are found.
static const char *find_recipe_change(const struct state_request *request, const json_t *record,
                                      const char *path)
{
    const char *recorded_hash = json_get_string(record, "recipe_hash_without_patches");
    bool includes_patches = !*recorded_hash; // a record of version 0.1.0 has only the other hash
    if (includes_patches)
        recorded_hash = json_get_string(record, "recipe_hash");
    struct recipe *recipe;
    const char *hash;
    struct error error;
    if (!load_and_hash_recipe(request, path, includes_patches, &recipe, &hash, &error))
        return str_format("the recipe is invalid: %s", error.message);
    if (!str_equal(hash, recorded_hash))
        return "the recipe has changed";
    return find_source_change(recipe, record, request->fetch);
}

// Returns the identity of the installation at `path`, or "" if there is none.
static const char *get_cached_identity(struct map *cache, const char *path)
{
    const char *identity = map_get(cache, path);
    if (identity)
        return identity;
    identity = identity_read(path);
    struct arena *previous_arena = arena_select(arena_get_persistent());
    identity = str_dup(identity ? identity : "");
    map_put(cache, str_dup(path), identity);
    arena_restore(previous_arena);
    return identity;
}

// Returns a reason if a dependency differs from its entry in `identities`, or nullptr. Each entry
// is IDENTITY=PATH, and a relative PATH starts at the software directory.
static const char *find_dependency_change(const struct state_request *request, kv_list identities,
                                          bool is_needed_at_run_time)
{
    const char *software_directory =
        path_dirname(path_dirname(request->installation->paths.directory));
    EACH (entry, identities) {
        const char *dependency = kv_get_value(*entry);
        const char *identity =
            get_cached_identity(request->identity_cache, path_join(software_directory, dependency));
        if (!*identity && is_needed_at_run_time)
            return str_format("its dependency %s is missing or damaged", dependency);
        if (*identity && !str_equal(identity, kv_get_key(*entry)))
            return str_format("its %s %s has changed",
                              is_needed_at_run_time ? "dependency" : "build dependency",
                              dependency);
    }
    return nullptr;
}

struct installation_status installation_get_status(const struct state_request *request)
{
    const struct installation *installation = request->installation;
    struct installation_status status = {.state = INSTALLATION_DAMAGED, .is_modified = true};
    status.recipe_path = request->fetch ? find_recipe_path(request) : nullptr;
    status.reason = find_damage(installation, request->files);
    if (status.reason)
        return status;
    struct error error;
    json_auto_t *record = record_read_summary(installation->paths.directory, &error);
    if (!record) {
        status.reason = error.message;
        return status;
    }
    status.is_modified = (request->files && has_modified_files(request->files)) ||
                         has_modified_modulefile(installation, record);

    status.state = INSTALLATION_RECIPE_CHANGED;
    if (status.recipe_path)
        status.reason = find_recipe_change(request, record, status.recipe_path);
    if (!status.reason && request->locked_recipe_hash &&
        !str_equal(request->locked_recipe_hash, installation->recipe_hash))
        status.reason = "its recipe differs from the one in the lockfile";
    if (status.reason)
        return status;

    status.reason = find_dependency_change(
        request, json_get_string_list(record, "dependency_identities"), true);
    if (!status.reason)
        status.reason = find_dependency_change(
            request, json_get_string_list(record, "build_dependency_identities"), false);
    status.state = status.reason ? INSTALLATION_DEPENDENCY_CHANGED : INSTALLATION_CURRENT;
    return status;
}

const char *installation_get_state_name(enum installation_state state)
{
    static const char *const names[] = {
        [INSTALLATION_CURRENT] = "current",
        [INSTALLATION_DAMAGED] = "damaged",
        [INSTALLATION_RECIPE_CHANGED] = "recipe changed",
        [INSTALLATION_DEPENDENCY_CHANGED] = "dependency changed",
    };
    return names[state];
}
