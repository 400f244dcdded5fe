// eb-lite-fetch: serves the requests that need libcurl, libgit2 or libarchive.
#include "base/helper.h"
#include "base/path.h"
#include "source/download.h"
#include "source/git.h"
#include "source/git_changes.h"
#include "source/repack.h"
#include "source/unpack.h"

[[nodiscard]] static bool serve_transfer(const struct message *request, struct reply_payload *reply,
                                         struct error *error)
{
    const struct transfer_payload *transfer = &request->transfer;
    struct download_request download = {.url = transfer->url,
                                        .has_checksum = transfer->has_checksum,
                                        .timeout_seconds = transfer->timeout_seconds,
                                        .channel = transfer->channel};
    struct retry_advice advice = {.kind = FAILURE_PERMANENT};
    bool succeeded;
    if (request->type == MESSAGE_DOWNLOAD_FILE)
        succeeded = download_file(&download, transfer->path, &advice, error);
    else
        succeeded = download_find_in_index(&download, transfer->project, transfer->filename,
                                           &reply->result, &advice, error);
    reply->failure_kind = (int)advice.kind;
    reply->retry_after_seconds = advice.retry_after_seconds;
    return succeeded;
}

[[nodiscard]] static bool serve_git(const struct message *request, struct reply_payload *reply,
                                    struct error *error)
{
    const struct git_payload *git = &request->git;
    struct git_origin origin = {.tag = git->tag,
                                .commit = git->commit,
                                .directory = git->directory,
                                .submodule_paths = git->submodule_paths,
                                .is_recursive = git->is_recursive,
                                .keeps_history = git->keeps_history};
    struct git_session session =
        git_session_open(git_normalize_url(git->url), git->timeout_seconds, git->is_offline);
    EACH (setting, git->settings)
        git_session_add_setting(&session, *setting);
    if (request->type == MESSAGE_GIT_ARCHIVE)
        return git_write_archive(&session, &origin, git->path, error);
    if (request->type == MESSAGE_GIT_CHANGES) {
        struct git_changes_request changes = {.session = &session,
                                              .commit = git->commit,
                                              .reference = git->tag,
                                              .target_branch = git->branch,
                                              .mirror_directory = git->mirror};
        return git_changes_write(&changes, path_join(git->path, git->directory), error);
    }
    if (request->type == MESSAGE_GIT_CHECKOUT) {
        const char *archive = path_join(git->path, "files.tar");
        const char *top_directory;
        return git_write_archive(&session, &origin, archive, error) &&
               archive_unpack(archive, "files.tar", git->path, &top_directory, error);
    }
    if (!git_resolve_tag(&session, &origin, error))
        return false;
    reply->result = origin.commit;
    return true;
}

[[nodiscard]] static bool serve_request(const struct message *request, struct reply_payload *reply,
                                        struct error *error)
{
    const struct archive_payload *archive = &request->archive;
    switch (request->type) {
    case MESSAGE_DOWNLOAD_FILE:
    case MESSAGE_FIND_IN_INDEX:
        return serve_transfer(request, reply, error);
    case MESSAGE_UNPACK_ARCHIVE:
        return archive_unpack(archive->path, archive->filename, archive->target, &reply->result,
                              error);
    case MESSAGE_REPACK_ARCHIVE:
        return archive_repack_for_easybuild(archive->path, archive->target, archive->uses_xz,
                                            error);
    case MESSAGE_TEST_ARCHIVE:
        return archive_check_integrity(archive->path, archive->filename, error);
    default:
        return serve_git(request, reply, error);
    }
}

int main(void)
{
    return helper_serve("eb-lite-fetch", serve_request);
}
