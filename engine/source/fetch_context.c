#include "source/fetch_context.h"

#include "base/channel.h"
#include "base/file.h"
#include "base/path.h"
#include "base/shared_group.h"
#include "recipe/naming.h"
#include "recipe/template.h"

const char *fetch_get_software_name(const struct fetch_context *fetch)
{
    return fetch->source->alt_location ? fetch->source->alt_location : fetch->recipe->name;
}

string_list fetch_list_local_paths(const struct fetch_context *fetch, string_list directories)
{
    const char *name = fetch_get_software_name(fetch);
    const char *filename = fetch->source->filename;
    string_list paths = {};
    EACH (directory, directories) {
        string_list parents =
            STRING_LIST(str_format("%s/%s/%s", *directory, name_get_initial(name), name),
                        path_join(*directory, name), *directory);
        EACH (parent, parents) {
            PUSH(paths, path_join(*parent, filename));
            if (fetch->source->is_for_extension) {
                PUSH(paths, str_format("%s/extensions/%s", *parent, filename));
                PUSH(paths, str_format("%s/packages/%s", *parent, filename));
            }
        }
    }
    return paths;
}

const char *fetch_get_partial_path(const struct fetch_context *fetch)
{
    return str_format("%s.part", fetch->cache_path);
}

bool fetch_has_strong_checksum(const struct fetch_context *fetch)
{
    return checksum_is_cryptographic(fetch->expected.checksum);
}

bool fetch_accept_file(const struct fetch_context *fetch, const char *path, struct error *error)
{
    fetch->result->path = path;
    if (verify_file(path, &fetch->expected, &fetch->result->sha256, error))
        return true;
    if (!fetch->ignores_checksums || error->status != STATUS_CHECKSUM)
        return false;
    const char *mismatch = error->message;
    struct expected_file without_checksum = {.filename = fetch->expected.filename,
                                             .is_user_supplied = fetch->expected.is_user_supplied};
    if (!verify_file(path, &without_checksum, &fetch->result->sha256, error))
        return false;
    channel_send_notice(fetch->channel, "--ignore-checksums: %s", mismatch);
    return true;
}

bool fetch_accept_file_if_present(const struct fetch_context *fetch, const char *path,
                                  struct error *error)
{
    return is_file(path) && fetch_accept_file(fetch, path, error);
}

bool fetch_accept_cached_file(const struct fetch_context *fetch, struct error *error)
{
    string_list paths = fetch_list_local_paths(fetch, fetch->settings->source_paths);
    EACH (path, paths)
        if (fetch_accept_file_if_present(fetch, *path, error))
            return true;
    return false;
}

bool fetch_lock_cache_path(const struct fetch_context *fetch, struct lock *lock,
                           struct error *error)
{
    return lock_acquire(lock, str_format("%s.lock", fetch->cache_path), nullptr, nullptr, error);
}

bool fetch_move_into_cache(const struct fetch_context *fetch, struct error *error)
{
    // The old copy is renamed only after a successful download. If it is the recipe's checksum that
    // is wrong, the download fails too, and the copy stays.
    if (path_exists(fetch->cache_path)) {
        const char *bad_path = str_format("%s.bad", fetch->cache_path);
        if (!file_rename(fetch->cache_path, bad_path, error))
            return false;
        channel_send_notice(fetch->channel,
                            "the cached %s was not the expected file, and is renamed to %s",
                            fetch->source->filename, bad_path);
    }
    const char *partial_path = fetch_get_partial_path(fetch);
    fetch->result->path = fetch->cache_path;
    file_apply_shared_group(partial_path);
    return file_rename(partial_path, fetch->cache_path, error);
}

const char *fetch_format_manual_download_hint(const struct fetch_context *fetch,
                                              const char *default_prefix)
{
    const char *instructions =
        str_trim(recipe_get_expanded(fetch->recipe, "download_instructions")->text);
    const char *prefix = *instructions ? str_format("%s\nthen ", instructions) : default_prefix;
    return str_format("%sput the file at %s", prefix, fetch->cache_path);
}

void fetch_set_not_found_error(const struct fetch_context *fetch, struct error *error)
{
    const struct source *source = fetch->source;
    bool has_url = source->urls.count || source->git;
    error_set(error, STATUS_NO_SOURCE, "cannot find %s in the recipe's directory or in %s, and %s",
              source->filename, string_list_join(fetch->settings->source_paths, ":"),
              has_url ? "--offline forbids a download" : "the recipe has no source_urls");
    if (source->git)
        error_set_hint(error, "run once with --fetch on a host with network access");
    else
        error->hint = fetch_format_manual_download_hint(fetch, "");
}
