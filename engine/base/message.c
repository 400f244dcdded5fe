#include "base/message.h"

#include "base/struct_serializer.h"

#define OPTIONAL(member) MEMBER(#member, struct message, member)
#define REQUIRED(member) REQUIRED_MEMBER(#member, struct message, member)

static const struct member error_members[] = {OPTIONAL(error.status), OPTIONAL(error.message),
                                              OPTIONAL(error.hint),   OPTIONAL(error.file),
                                              OPTIONAL(error.line),   {}};
static const struct member text_members[] = {REQUIRED(text), {}};
static const struct member compiled_paths_members[] = {OPTIONAL(compiled_paths), {}};
static const struct member step_members[] = {OPTIONAL(step), {}};
static const struct member job_count_members[] = {OPTIONAL(job_count), {}};
static const struct member documents_members[] = {OPTIONAL(documents), {}};
static const struct member failed_command_members[] = {OPTIONAL(failed_command.command),
                                                       OPTIONAL(failed_command.directory),
                                                       OPTIONAL(failed_command.output_offset),
                                                       {}};
static const struct member progress_members[] = {
    OPTIONAL(progress.done_bytes), OPTIONAL(progress.total_bytes), {}};
static const struct member fetched_source_members[] = {
    OPTIONAL(fetched_source.path), OPTIONAL(fetched_source.sha256), {}};
static const struct member cache_failure_members[] = {
    REQUIRED(cache_failure.location), REQUIRED(cache_failure.reason), {}};
static const struct member workspace_members[] = {
    OPTIONAL(workspace.build_directory), OPTIONAL(workspace.log), {}};
static const struct member denial_members[] = {
    REQUIRED(denial.access), OPTIONAL(denial.changes_result), {}};
static const struct member installation_members[] = {
    OPTIONAL(installation.file_count),
    OPTIONAL(installation.byte_count),
    OPTIONAL(installation.host_libraries),
    OPTIONAL(installation.restored_from),
    OPTIONAL(installation.was_resumed),
    OPTIONAL(installation.has_replaced_installation),
    {}};
static const struct member transfer_members[] = {
    REQUIRED(transfer.url),          OPTIONAL(transfer.path),
    OPTIONAL(transfer.project),      OPTIONAL(transfer.filename),
    OPTIONAL(transfer.has_checksum), OPTIONAL(transfer.timeout_seconds),
    OPTIONAL(transfer.channel),      {}};
static const struct member archive_members[] = {REQUIRED(archive.path),
                                                OPTIONAL(archive.filename),
                                                OPTIONAL(archive.target),
                                                OPTIONAL(archive.uses_xz),
                                                {}};
static const struct member git_members[] = {REQUIRED(git.url),
                                            OPTIONAL(git.tag),
                                            OPTIONAL(git.commit),
                                            OPTIONAL(git.directory),
                                            OPTIONAL(git.branch),
                                            OPTIONAL(git.mirror),
                                            OPTIONAL(git.path),
                                            OPTIONAL(git.submodule_paths),
                                            OPTIONAL(git.settings),
                                            OPTIONAL(git.is_recursive),
                                            OPTIONAL(git.keeps_history),
                                            OPTIONAL(git.is_offline),
                                            OPTIONAL(git.timeout_seconds),
                                            {}};
static const struct member cache_members[] = {OPTIONAL(cache.trusted_keys),
                                              OPTIONAL(cache.private_key),
                                              OPTIONAL(cache.location),
                                              OPTIONAL(cache.module),
                                              OPTIONAL(cache.key),
                                              OPTIONAL(cache.archive_path),
                                              OPTIONAL(cache.install_directory),
                                              OPTIONAL(cache.timeout_seconds),
                                              {}};
static const struct member reply_members[] = {
    OPTIONAL(reply.result),       OPTIONAL(reply.documents),           OPTIONAL(reply.byte_count),
    OPTIONAL(reply.failure_kind), OPTIONAL(reply.retry_after_seconds), {}};
static const struct member no_members[] = {{}};

static const struct member *const payload_members[MESSAGE_TYPE_END] = {
    [MESSAGE_NOTICE] = text_members,
    [MESSAGE_FAILED] = failed_command_members,
    [MESSAGE_DOWNLOAD_STARTED] = text_members,
    [MESSAGE_DOWNLOAD_PROGRESS] = progress_members,
    [MESSAGE_SOURCE_FETCHED] = fetched_source_members,
    [MESSAGE_CACHE_HIT] = no_members,
    [MESSAGE_CACHE_ENTRY_REJECTED] = cache_failure_members,
    [MESSAGE_CACHE_UNREACHABLE] = cache_failure_members,
    [MESSAGE_WORKSPACE] = workspace_members,
    [MESSAGE_JOBSERVER_FIFO] = text_members,
    [MESSAGE_STEP_STARTED] = step_members,
    [MESSAGE_STEP_ACTIVE] = text_members,
    [MESSAGE_ACCESS_DENIED] = denial_members,
    [MESSAGE_RECORD_WRITTEN] = installation_members,
    [MESSAGE_INSTALL_DONE] = no_members,
    [MESSAGE_SHARE_JOBS] = job_count_members,
    [MESSAGE_RESERVE_JOBS] = job_count_members,
    [MESSAGE_JOBS_GRANTED] = job_count_members,
    [MESSAGE_RELEASE_JOBS] = no_members,
    [MESSAGE_SWAP_INSTALLATION] = no_members,
    [MESSAGE_COMPILED_PATHS] = compiled_paths_members,
    [MESSAGE_TEST_FAILURE_IGNORED] = no_members,
    [MESSAGE_HOST_LIBRARY] = text_members,
    [MESSAGE_DEPENDENCY_LIBRARY] = text_members,
    [MESSAGE_DOWNLOAD_FILE] = transfer_members,
    [MESSAGE_FIND_IN_INDEX] = transfer_members,
    [MESSAGE_UNPACK_ARCHIVE] = archive_members,
    [MESSAGE_REPACK_ARCHIVE] = archive_members,
    [MESSAGE_TEST_ARCHIVE] = archive_members,
    [MESSAGE_GIT_RESOLVE] = git_members,
    [MESSAGE_GIT_ARCHIVE] = git_members,
    [MESSAGE_GIT_CHECKOUT] = git_members,
    [MESSAGE_GIT_CHANGES] = git_members,
    [MESSAGE_CACHE_CHECK_KEYS] = cache_members,
    [MESSAGE_CACHE_FIND] = cache_members,
    [MESSAGE_CACHE_PUSH] = cache_members,
    [MESSAGE_RENDER_MARKDOWN] = documents_members,
    [MESSAGE_REPLY] = reply_members,
};

kv_list message_serialize(const struct message *message)
{
    kv_list pairs = {};
    kv_list_add_number(&pairs, "type", message->type);
    if (message->error.message)
        members_pack(error_members, message, &pairs);
    members_pack(payload_members[message->type], message, &pairs);
    return pairs;
}

bool message_deserialize(kv_list pairs, struct message *message)
{
    long long type = kv_list_get_number(pairs, "type");
    if (type < MESSAGE_NOTICE || type >= MESSAGE_TYPE_END)
        return false;
    *message = (struct message){.type = (enum message_type)type};
    members_unpack(error_members, message, pairs);
    members_unpack(payload_members[type], message, pairs);
    if (type == MESSAGE_FAILED && !message->error.message)
        return false;
    return members_are_complete(payload_members[type], message);
}

bool message_check_reply(const struct message *reply, struct error *error)
{
    if (!reply->error.message)
        return true;
    *error = reply->error;
    return false;
}
