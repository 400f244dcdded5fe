#include "source/fetch_git.h"

#include "base/channel.h"
#include "base/digest.h"
#include "base/file.h"
#include "base/helper.h"
#include "base/path.h"
#include "source/pins.h"
#include "source/url_util.h"

#include <unistd.h>

constexpr size_t FULL_COMMIT_ID_LENGTH = 40;

// The archive of one commit.
struct commit_archive {
    const char *commit;
    const char *key;            // a digest of all that determines the archive's content
    struct fetch_context fetch; // its cache path contains the key
    // Its cache path has the source's plain file name, under which EasyBuild caches its archive.
    struct fetch_context easybuild_fetch;
};

static struct message make_git_request(const struct fetch_context *fetch, enum message_type type)
{
    return (struct message){.type = type,
                            .git = {.url = fetch->source->git->url,
                                    .timeout_seconds = fetch->settings->timeout_seconds,
                                    .is_offline = fetch->settings->offline}};
}

static bool is_repository_forbidden(const struct fetch_context *fetch)
{
    return fetch->settings->offline && !git_url_is_local(fetch->source->git->url);
}

// Returns the path of a copy of the tag pins in the source cache. An offline prefix that has never
// resolved the tag gets that copy together with the sources.
static const char *get_cached_pins_path(const struct fetch_context *fetch)
{
    return str_format("%s.tags", fetch->cache_path);
}

// Asks the repository for the `commit` of the source's tag, and pins it under `key`. Falls back on
// `pinned_commit`, which may be nullptr, if the repository cannot be reached.
[[nodiscard]] static bool query_tag(const struct fetch_context *fetch, const char *key,
                                    const char *pinned_commit, const char **commit,
                                    struct error *error)
{
    const struct git_origin *git = fetch->source->git;
    struct message request = make_git_request(fetch, MESSAGE_GIT_RESOLVE);
    request.git.tag = git->tag;
    struct reply_payload reply;
    if (!helper_call(&request, &reply, error)) {
        if (!pinned_commit || (error->status != STATUS_DOWNLOAD && error->status != STATUS_HOST))
            return false;
        channel_send_notice(fetch->channel, "%s; assuming that the tag %s is still at %s",
                            error->message, git->tag, pinned_commit);
        *commit = pinned_commit;
        return true;
    }
    *commit = reply.result;
    if (pinned_commit && !str_equal(pinned_commit, *commit))
        channel_send_notice(fetch->channel, "the tag %s of %s has moved from %s to %s", git->tag,
                            url_strip_credentials(git->url), pinned_commit, *commit);
    // The source cache may be read-only.
    (void)pins_update_value(get_cached_pins_path(fetch), key, *commit, &(struct error){});
    return pins_update_value(fetch->pins_path, key, *commit, error);
}

// Sets `commit` to that of the source's tag. Under --offline, a pinned commit is used.
[[nodiscard]] static bool resolve_tag(const struct fetch_context *fetch, const char **commit,
                                      struct error *error)
{
    const struct git_origin *git = fetch->source->git;
    const char *key = digest_sha256_string(str_format("%s %s", git->url, git->tag));
    const char *pinned_commit = pins_get_value(fetch->pins_path, key);
    if (fetch->settings->offline) {
        *commit = pinned_commit ? pinned_commit : pins_get_value(get_cached_pins_path(fetch), key);
        if (*commit)
            return true;
    }
    if (is_repository_forbidden(fetch)) {
        fetch_set_not_found_error(fetch, error);
        return false;
    }
    if (git_url_is_insecure(git->url) && !fetch_has_strong_checksum(fetch)) {
        error_set(error, STATUS_CHECKSUM,
                  "cannot trust the tag %s of %s: a URL that is not HTTPS requires a commit or a "
                  "checksum",
                  git->tag, url_strip_credentials(git->url));
        return fail_with_hint(error, "specify a commit instead of the tag, or use an https URL");
    }
    return query_tag(fetch, key, pinned_commit, commit, error);
}

// The recipe's checksum may be that of the archive which EasyBuild makes of the same files. Returns
// true if it is, after caching that archive under the plain file name, where both tools find it.
[[nodiscard]] static bool accept_repacked_archive(const struct commit_archive *archive)
{
    struct fetch_context fetch = archive->easybuild_fetch;
    fetch.ignores_checksums = false;
    bool uses_xz = str_ends_with(fetch.source->filename, "xz");
    if (!uses_xz && !str_ends_with(fetch.source->filename, ".tar"))
        return false;
    const char *partial_path = fetch_get_partial_path(&fetch);
    struct message request = {.type = MESSAGE_REPACK_ARCHIVE,
                              .archive = {.path = fetch_get_partial_path(&archive->fetch),
                                          .target = partial_path,
                                          .uses_xz = uses_xz}};
    struct error error; // the caller reports the mismatch of the original archive instead
    bool is_accepted = false;
    if (helper_call(&request, nullptr, &error) && fetch_accept_file(&fetch, partial_path, &error))
        is_accepted = fetch_move_into_cache(&fetch, &error);
    unlink(partial_path);
    return is_accepted;
}

// In an EasyBuild easyconfig, a full commit ID identifies the content, regardless of how the files
// were checked out and packed when the checksum was computed.
static bool is_identified_by_commit(const struct fetch_context *fetch)
{
    const char *commit = fetch->source->git->commit;
    return fetch->recipe->easybuild_compat && commit && strlen(commit) >= FULL_COMMIT_ID_LENGTH;
}

// Accepts the partial file of `fetch`, which has failed the strict verification, if its commit
// identifies it or if checksums are ignored.
[[nodiscard]] static bool accept_mismatched_archive(struct fetch_context fetch, struct error *error)
{
    if (is_identified_by_commit(&fetch)) {
        fetch.expected.checksum = nullptr;
        channel_send_notice(fetch.channel,
                            "the checksum of %s is for an archive that cannot be reproduced; the "
                            "commit ID identifies the content instead",
                            fetch.source->filename);
    }
    return fetch_accept_file(&fetch, fetch_get_partial_path(&fetch), error);
}

// Verifies the newly written partial file of `archive`, and stores the accepted archive in the
// cache.
[[nodiscard]] static bool accept_new_archive(const struct commit_archive *archive,
                                             struct error *error)
{
    const struct fetch_context *fetch = &archive->fetch;
    struct fetch_context strict_fetch = *fetch;
    strict_fetch.ignores_checksums = false;
    if (!fetch_accept_file(&strict_fetch, fetch_get_partial_path(fetch), error)) {
        if (error->status == STATUS_CHECKSUM && accept_repacked_archive(archive))
            return true;
        if (!accept_mismatched_archive(*fetch, error))
            return false;
    }
    return fetch_move_into_cache(fetch, error) &&
           pins_set_value(fetch->pins_path, archive->key, fetch->result->sha256, error);
}

[[nodiscard]] static bool create_archive(const struct commit_archive *archive, struct error *error)
{
    const struct fetch_context *fetch = &archive->fetch;
    const struct git_origin *git = fetch->source->git;
    channel_send_text(fetch->channel, MESSAGE_DOWNLOAD_STARTED,
                      str_format("%s at %s", url_strip_credentials(git->url), archive->commit));
    struct message request = make_git_request(fetch, MESSAGE_GIT_ARCHIVE);
    request.git.path = fetch_get_partial_path(fetch);
    request.git.commit = archive->commit;
    request.git.directory = git->directory;
    request.git.submodule_paths = git->submodule_paths;
    request.git.settings = git->settings;
    request.git.is_recursive = git->is_recursive;
    request.git.keeps_history = git->keeps_history;
    bool succeeded = helper_call(&request, nullptr, error) && accept_new_archive(archive, error);
    unlink(request.git.path);
    return succeeded;
}

// The path contains the archive's `key`, so an archive of other content is never reused.
static const char *format_archive_path(const struct fetch_context *fetch, const char *key)
{
    return str_format("%s.git-%.16s.tar", fetch->cache_path, key);
}

// Returns whether the uncompressed tar archive at `path` may have a member named .gitattributes.
static bool may_have_gitattributes(const char *path)
{
    constexpr off_t CHUNK_BYTES = 1024 * 1024;
    static const char name[] = "/.gitattributes"; // with its terminator, as in a tar header
    for (off_t offset = 0;; offset += CHUNK_BYTES) {
        struct arena_mark mark = arena_get_mark();
        struct buffer chunk = file_read_range(path, offset, CHUNK_BYTES + sizeof name);
        bool is_found = memmem(chunk.bytes, chunk.length, name, sizeof name);
        arena_release(mark);
        if (is_found || !chunk.length)
            return is_found;
    }
}

// Version 0.1.0 archived the blobs as git stores them, under another key. Such an archive equals a
// checkout, and stays in use, only if the repository has no .gitattributes.
static const char *compute_archive_key(const struct fetch_context *fetch, const char *commit)
{
    const struct git_origin *git = fetch->source->git;
    const char *inputs = str_format("%s %s %s %d", git->url, commit, git->directory,
                                    git->is_recursive + 2 * git->keeps_history);
    const char *blob_key = digest_sha256_string(inputs);
    const char *blob_archive_path = format_archive_path(fetch, blob_key);
    if (!git->submodule_paths.count && !git->settings.count && is_file(blob_archive_path) &&
        !may_have_gitattributes(blob_archive_path))
        return blob_key;
    return digest_sha256_string(str_format("%s checkout\n%s\n\n%s", inputs,
                                           string_list_join(git->submodule_paths, "\n"),
                                           string_list_join(git->settings, "\n")));
}

// Accepts the cached copy of `archive`, or else creates it.
[[nodiscard]] static bool fetch_commit_archive(const struct commit_archive *archive,
                                               struct error *error)
{
    struct fetch_context fetch = archive->fetch;
    // The pin applies only to the cached copy; a new archive replaces it.
    const char *pinned_sha256 = pins_get_value(fetch.pins_path, archive->key);
    if (pinned_sha256 && (!fetch.expected.checksum || is_identified_by_commit(&fetch)))
        expected_file_set_pin(&fetch.expected, pinned_sha256, fetch.pins_path);
    if (fetch_accept_file_if_present(&fetch, fetch.cache_path, error))
        return true;
    if (is_repository_forbidden(&fetch)) {
        if (!is_file(fetch.cache_path)) // otherwise, `error` says why that file was rejected
            fetch_set_not_found_error(&fetch, error);
        return false;
    }

    struct lock lock;
    if (!fetch_lock_cache_path(&fetch, &lock, error))
        return false;
    // Another process may have created the archive while it held the lock.
    bool succeeded = fetch_accept_file_if_present(&fetch, fetch.cache_path, error);
    if (!succeeded)
        succeeded = create_archive(archive, error);
    lock_release(&lock, false);
    return succeeded;
}

bool fetch_git_source(const struct fetch_context *fetch, struct error *error)
{
    // An archive that EasyBuild has cached is used if a checksum identifies it, or if eb-lite has
    // never fetched this source of an easyconfig itself.
    bool may_use_easybuild_archive =
        fetch_has_strong_checksum(fetch) ||
        (fetch->recipe->easybuild_compat && !pins_read(fetch->pins_path).count);
    if (may_use_easybuild_archive && fetch_accept_cached_file(fetch, error))
        return true;
    const char *commit = fetch->source->git->commit;
    if (!commit && !resolve_tag(fetch, &commit, error))
        return false;
    struct commit_archive archive = {.commit = commit,
                                     .key = compute_archive_key(fetch, commit),
                                     .fetch = *fetch,
                                     .easybuild_fetch = *fetch};
    archive.fetch.cache_path = format_archive_path(fetch, archive.key);
    return fetch_commit_archive(&archive, error);
}
