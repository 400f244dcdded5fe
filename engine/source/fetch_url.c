#include "source/fetch_url.h"

#include "base/channel.h"
#include "base/file.h"
#include "base/path.h"
#include "source/download_attempts.h"
#include "source/pins.h"
#include "source/url_util.h"

#include <unistd.h>

download_candidates fetch_list_candidates(const struct fetch_context *fetch)
{
    return mirrors_list_candidates(fetch->settings, fetch->source, fetch_get_software_name(fetch),
                                   fetch_has_strong_checksum(fetch));
}

static bool is_secure_url(const char *url)
{
    return url_has_scheme(url, "https file");
}

static bool is_forbidden_offline(const struct fetch_context *fetch, const char *url)
{
    return fetch->settings->offline && !url_has_scheme(url, "file");
}

[[nodiscard]] static bool check_url_allowed(const struct fetch_context *fetch, const char *url,
                                            struct error *error)
{
    if (is_forbidden_offline(fetch, url))
        return fail(error, STATUS_DOWNLOAD, "--offline forbids a download from %s",
                    url_strip_credentials(url));
    if (fetch_has_strong_checksum(fetch) || is_secure_url(url) || fetch->settings->for_injection)
        return true;
    error_set(error, STATUS_CHECKSUM,
              "a URL that is not HTTPS requires a checksum, and the recipe has no checksum for %s",
              fetch->source->filename);
    return fail_with_hint(error, "add the file's sha256 to `checksums`, or use an https URL");
}

static struct message make_transfer_request(const struct fetch_context *fetch,
                                            enum message_type type, const char *url)
{
    return (struct message){.type = type,
                            .transfer = {.url = url,
                                         .has_checksum = fetch_has_strong_checksum(fetch),
                                         .timeout_seconds = fetch->settings->timeout_seconds}};
}

// Downloads `url` to the partial path and verifies it. A partial file is kept after a failed
// transfer only if it can be resumed, which needs a checksum to show that both parts match.
[[nodiscard]] static bool download_and_verify(const struct fetch_context *fetch, const char *url,
                                              struct retry_advice *advice, struct error *error)
{
    const char *partial_path = fetch_get_partial_path(fetch);
    struct message request = make_transfer_request(fetch, MESSAGE_DOWNLOAD_FILE, url);
    request.transfer.path = partial_path;
    request.transfer.channel = fetch->channel;
    bool can_resume = fetch_has_strong_checksum(fetch);
    bool is_resumed = can_resume && is_file(partial_path);
    while (true) {
        struct reply_payload reply;
        if (!download_request_transfer(&request, &reply, advice, error)) {
            if (!can_resume || !file_read_range(partial_path, 0, 1).length)
                unlink(partial_path);
            return false;
        }
        if (fetch_accept_file(fetch, partial_path, error))
            return true;
        unlink(partial_path);
        error->message = str_replace(error->message, partial_path, "the download");
        if (!is_resumed)
            return false;
        is_resumed = false; // the old part may have been wrong, so download the entire file once
    }
}

[[nodiscard]] static bool download_from_url(const struct fetch_context *fetch, const char *url,
                                            struct retry_advice *advice, struct error *error)
{
    if (!check_url_allowed(fetch, url, error))
        return false;
    channel_send_text(fetch->channel, MESSAGE_DOWNLOAD_STARTED, url_strip_credentials(url));
    if (!download_and_verify(fetch, url, advice, error))
        return false;
    if (!fetch_has_strong_checksum(fetch) && !is_secure_url(url))
        channel_send_notice(
            fetch->channel,
            "%s was downloaded without https; compare its digest with one that upstream publishes",
            fetch->source->filename);
    return true;
}

// Sets `file_url` from the link on the index page `candidate`.
[[nodiscard]] static bool find_url_in_index(const struct fetch_context *fetch,
                                            const struct download_candidate *candidate,
                                            const char **file_url, struct retry_advice *advice,
                                            struct error *error)
{
    if (!check_url_allowed(fetch, candidate->url, error))
        return false;
    struct message request = make_transfer_request(fetch, MESSAGE_FIND_IN_INDEX, candidate->url);
    request.transfer.project = candidate->project;
    request.transfer.filename = candidate->filename;
    struct reply_payload reply;
    if (!download_request_transfer(&request, &reply, advice, error))
        return false;
    *file_url = reply.result;
    return true;
}

// A download_attempt_function whose `context` is a struct fetch_context.
[[nodiscard]] static bool attempt_download(const struct download_candidate *candidate,
                                           const void *context, struct retry_advice *advice,
                                           struct error *error)
{
    struct fetch_context fetch = *(const struct fetch_context *)context;
    // The recipe does not name a fallback mirror, so only the checksum makes its file trustworthy.
    if (candidate->is_fallback)
        fetch.ignores_checksums = false;
    const char *url = candidate->url;
    if (candidate->project && !find_url_in_index(&fetch, candidate, &url, advice, error))
        return false;
    return download_from_url(&fetch, url, advice, error);
}

[[nodiscard]] static bool pin_digest(const struct fetch_context *fetch, struct error *error)
{
    const char *sha256 = fetch->result->sha256;
    bool succeeded = pins_set_value(fetch->pins_path, fetch->recipe->version, sha256, error);
    channel_send_notice(fetch->channel,
                        "the recipe has no checksum for %s, so the file is now pinned to sha256 %s",
                        fetch->source->filename, sha256);
    return succeeded;
}

[[nodiscard]] static bool download_into_cache(const struct fetch_context *fetch,
                                              download_candidates candidates, struct error *error)
{
    if (!download_try_candidates(candidates, fetch->settings->max_attempts, fetch->channel,
                                 attempt_download, fetch, error)) {
        if (error->status == STATUS_INTERRUPTED)
            return false;
        error->message = str_format("cannot get %s:%s", fetch->source->filename, error->message);
        if (!error->hint)
            error->hint = fetch_format_manual_download_hint(fetch, "if this host has no network, ");
        return false;
    }
    if (!fetch_move_into_cache(fetch, error))
        return false;
    if (fetch_has_strong_checksum(fetch))
        return true;
    return pin_digest(fetch, error);
}

// With `may_use_cache`, accepts a file that another process has downloaded while it held the lock.
[[nodiscard]] static bool download_with_lock(const struct fetch_context *fetch,
                                             download_candidates candidates, bool may_use_cache,
                                             struct error *error)
{
    struct lock lock;
    if (!fetch_lock_cache_path(fetch, &lock, error))
        return false;
    bool succeeded = may_use_cache && fetch_accept_file_if_present(fetch, fetch->cache_path, error);
    if (!succeeded)
        succeeded = download_into_cache(fetch, candidates, error);
    lock_release(&lock, false);
    return succeeded;
}

static bool has_usable_recipe_url(const struct fetch_context *fetch)
{
    EACH (url, fetch->source->urls)
        if (!is_forbidden_offline(fetch, *url))
            return true;
    return false;
}

// Sets `error` for a source whose recipe has no usable URL. If `cache_error` has a message, it says
// why the cached copy was rejected.
static void set_unavailable_error(const struct fetch_context *fetch, struct error cache_error,
                                  struct error *error)
{
    if (!cache_error.message) {
        fetch_set_not_found_error(fetch, error);
        return;
    }
    *error = cache_error;
    error->status = STATUS_CHECKSUM;
    error->hint = fetch->settings->offline ? "run without --offline to download the file again"
                                           : "replace the file, or correct the recipe";
}

bool fetch_url_source(struct fetch_context *fetch, struct error *error)
{
    // The candidates are listed first, because a pin must not enable the fallback mirrors.
    download_candidates candidates = fetch_list_candidates(fetch);
    kv_list pins = fetch_has_strong_checksum(fetch) ? (kv_list){} : pins_read(fetch->pins_path);
    const char *pinned_sha256 = kv_list_get(pins, fetch->recipe->version);
    if (pinned_sha256)
        expected_file_set_pin(&fetch->expected, pinned_sha256, fetch->pins_path);
    // If only other versions have a pin, a cached file of this name belongs to one of them.
    bool may_use_cache = pinned_sha256 || !pins.count;
    struct error cache_error = {};
    if (may_use_cache && fetch_accept_cached_file(fetch, &cache_error))
        return true;
    if (!candidates.count) {
        set_unavailable_error(fetch, cache_error, error);
        return false;
    }
    if (download_with_lock(fetch, candidates, may_use_cache, error))
        return true;
    if (has_usable_recipe_url(fetch) || error->status == STATUS_INTERRUPTED)
        return false;
    const char *mirror_errors = error->message;
    set_unavailable_error(fetch, cache_error, error);
    error->message = str_format("%s; the mirrors failed too: %s", error->message, mirror_errors);
    return false;
}
