#include "source/fetch.h"

#include "base/json.h"
#include "base/path.h"
#include "recipe/auxiliary_files.h"
#include "recipe/naming.h"
#include "source/fetch_context.h"
#include "source/fetch_git.h"
#include "source/fetch_url.h"
#include "source/url_util.h"

#include <sys/stat.h>

static const char *find_first_file(string_list paths)
{
    EACH (path, paths)
        if (is_file(*path))
            return *path;
    return nullptr;
}

// Returns a copy of the source that is in the recipe's directory or on the recipe search path, or
// nullptr.
static const char *find_user_supplied_file(const struct fetch_context *fetch)
{
    const char *sibling = recipe_find_sibling(fetch->recipe, fetch->source->filename);
    if (sibling || fetch->source->git)
        return sibling;
    return find_first_file(fetch_list_local_paths(fetch, fetch->settings->search_path));
}

// If an EasyBuild easyconfig has no checksum for the source, takes the expected checksum from a
// checksums.json in the same directory.
[[nodiscard]] static bool read_checksums_json(struct fetch_context *fetch, struct error *error)
{
    const char *path = recipe_find_sibling(fetch->recipe, "checksums.json");
    if (!path || !fetch->recipe->easybuild_compat || fetch->expected.checksum ||
        fetch->settings->for_injection)
        return true;
    const char *filename = fetch->source->filename;
    json_error_t json_error;
    json_auto_t *digests = json_load_file(path, 0, &json_error);
    const json_t *digest = json_object_get(digests, filename);
    if (!json_is_object(digests) || (digest && !json_is_string(digest) && !json_is_null(digest)))
        return fail(error, STATUS_BAD_RECIPE, "%s must map each file name to a digest%s", path,
                    digests ? "" : str_format(": %s", json_error.text));
    if (!checksum_parse(value_new_string(json_get_string(digests, filename)),
                        &fetch->expected.checksum, error))
        return fail_with_context(error, STATUS_BAD_RECIPE, "%s", path);
    return true;
}

const char *source_get_cache_path(const struct fetch_settings *settings, const char *name,
                                  const char *filename)
{
    return str_format("%s/%s/%s/%s", settings->source_paths.items[0], name_get_initial(name), name,
                      filename);
}

bool source_fetch(const struct fetch_settings *settings, const struct recipe *recipe,
                  const struct source *source, int channel, struct fetched_source *fetched,
                  struct error *error)
{
    const char *filename = source->filename;
    struct fetch_context fetch = {
        .settings = settings,
        .recipe = recipe,
        .source = source,
        .channel = channel,
        .pins_path = str_format("%s/%s/%s", settings->pins_directory, recipe->name, filename),
        .expected = {.filename = filename,
                     .checksum = settings->for_injection ? nullptr : source->checksum},
        .ignores_checksums = settings->ignore_checksums,
        .result = fetched,
    };
    fetch.cache_path = source_get_cache_path(settings, fetch_get_software_name(&fetch), filename);
    if (!read_checksums_json(&fetch, error))
        return false;
    const char *supplied_path = find_user_supplied_file(&fetch);
    if (supplied_path) {
        fetch.expected.is_user_supplied = true;
        return fetch_accept_file(&fetch, supplied_path, error);
    }
    if (filename[0] == '/')
        return fail(error, STATUS_NO_SOURCE, "cannot find %s", filename);
    if (source->git)
        return fetch_git_source(&fetch, error);
    return fetch_url_source(&fetch, error);
}

string_list source_list_urls(const struct fetch_settings *settings, const struct recipe *recipe,
                             const struct source *source)
{
    if (source->git)
        return STRING_LIST(source->git->url);
    struct fetch_settings online_settings = *settings;
    online_settings.offline = false;
    struct fetch_context fetch = {.settings = &online_settings,
                                  .recipe = recipe,
                                  .source = source,
                                  .expected.checksum = source->checksum};
    (void)read_checksums_json(&fetch, &(struct error){}); // source_fetch() reports the error
    download_candidates candidates = fetch_list_candidates(&fetch);
    string_list urls = {};
    EACH (candidate, candidates)
        PUSH(urls, candidate->url);
    return urls;
}

const char *source_find_local(const struct fetch_settings *settings, const struct recipe *recipe,
                              const struct source *source)
{
    struct fetch_context fetch = {.settings = settings, .recipe = recipe, .source = source};
    const char *supplied_path = find_user_supplied_file(&fetch);
    if (supplied_path || source->git)
        return supplied_path;
    string_list paths = fetch_list_local_paths(&fetch, settings->source_paths);
    EACH (url, source->urls)
        if (url_has_scheme(*url, "file"))
            PUSH(paths, url_decode(url_skip_scheme(*url)));
    return find_first_file(paths);
}

long long source_get_local_size(const struct fetch_settings *settings, const struct recipe *recipe,
                                const struct source *source)
{
    struct fetch_context fetch = {.settings = settings, .recipe = recipe, .source = source};
    string_list paths = STRING_LIST(recipe_find_sibling(recipe, source->filename));
    string_list_add_all(&paths, fetch_list_local_paths(&fetch, settings->source_paths));
    EACH (path, paths) {
        struct stat status;
        if (stat(*path, &status) == 0)
            return status.st_size;
    }
    return -1;
}
