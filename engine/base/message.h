// The messages between eb-lite's processes. The comment beside each type names its payload.
#pragma once

#include "base/key_value.h"
#include "base/step.h"

enum message_type {
    // From any child process to the scheduler.
    MESSAGE_NOTICE = 1, // text: something that the user should see, although nothing failed
    MESSAGE_FAILED,     // error, failed_command

    // From a fetch or a cache lookup to the scheduler.
    MESSAGE_DOWNLOAD_STARTED,  // text: the URL, for display
    MESSAGE_DOWNLOAD_PROGRESS, // progress
    MESSAGE_SOURCE_FETCHED,    // fetched_source
    MESSAGE_CACHE_HIT,
    MESSAGE_CACHE_ENTRY_REJECTED, // cache_failure
    MESSAGE_CACHE_UNREACHABLE,    // cache_failure

    // From an installer or its worker to the scheduler.
    MESSAGE_WORKSPACE,      // workspace
    MESSAGE_JOBSERVER_FIFO, // text: the path of the build's FIFO
    MESSAGE_STEP_STARTED,   // step
    MESSAGE_STEP_ACTIVE,    // text: the title of the step, once it does any work
    MESSAGE_ACCESS_DENIED,  // denial; the installer forwards it from the supervisor
    MESSAGE_RECORD_WRITTEN, // installation
    MESSAGE_INSTALL_DONE,

    // Between a worker and the scheduler's jobserver.
    MESSAGE_SHARE_JOBS,   // job_count: the limit
    MESSAGE_RESERVE_JOBS, // job_count: the limit
    MESSAGE_JOBS_GRANTED, // job_count; the reply to both
    MESSAGE_RELEASE_JOBS,

    // From a worker or its supervisor to the installer.
    MESSAGE_SWAP_INSTALLATION, // is answered with MESSAGE_REPLY
    MESSAGE_COMPILED_PATHS,    // compiled_paths
    MESSAGE_TEST_FAILURE_IGNORED,
    MESSAGE_HOST_LIBRARY,       // text: its path
    MESSAGE_DEPENDENCY_LIBRARY, // text: its path

    // Requests to eb-lite-fetch, and the `result` of each.
    MESSAGE_DOWNLOAD_FILE,  // transfer
    MESSAGE_FIND_IN_INDEX,  // transfer; the file's URL
    MESSAGE_UNPACK_ARCHIVE, // archive; the top directory
    MESSAGE_REPACK_ARCHIVE, // archive
    MESSAGE_TEST_ARCHIVE,   // archive
    MESSAGE_GIT_RESOLVE,    // git; the commit of the tag
    MESSAGE_GIT_ARCHIVE,    // git
    MESSAGE_GIT_CHECKOUT,   // git
    MESSAGE_GIT_CHANGES,    // git

    // Requests to eb-lite-cache.
    MESSAGE_CACHE_CHECK_KEYS, // cache
    MESSAGE_CACHE_FIND,       // cache; the entry
    MESSAGE_CACHE_PUSH,       // cache; the reason why the installation cannot be cached, if any

    // The request to eb-lite-markdown.
    MESSAGE_RENDER_MARKDOWN, // documents

    MESSAGE_REPLY, // error, reply

    MESSAGE_TYPE_END
};

struct transfer_payload {
    const char *url;
    const char *path;               // of the file to write
    const char *project, *filename; // to look up in an index page
    bool has_checksum;              // the caller verifies the result
    int timeout_seconds;
    int channel; // receives MESSAGE_DOWNLOAD_PROGRESS; 0 for none
};

struct archive_payload {
    const char *path;
    const char *filename; // determines the format
    const char *target;   // the directory to unpack into, or the archive to write
    bool uses_xz;
};

// The members are those of struct git_origin and struct git_changes.
struct git_payload {
    const char *url, *tag, *commit, *directory, *branch, *mirror;
    const char *path; // of the output
    string_list submodule_paths, settings;
    bool is_recursive, keeps_history, is_offline;
    int timeout_seconds;
};

struct cache_payload {
    string_list trusted_keys; // paths
    const char *private_key, *location;
    const char *module, *key;      // of the entry to find
    const char *archive_path;      // receives the verified archive; nullptr to find only the entry
    const char *install_directory; // to push
    int timeout_seconds;
};

struct reply_payload {
    const char *result;
    string_list documents; // the rendered HTML
    long long byte_count;  // of a pushed archive
    int failure_kind;      // of a failed transfer: an enum failure_kind
    long long retry_after_seconds;
};

struct message {
    enum message_type type;
    struct error error; // has a message only if it reports a failure
    union {
        const char *text;
        const char *compiled_paths; // may be nullptr
        enum step_id step;
        int job_count;
        string_list documents;
        struct {
            const char *command, *directory; // nullptr unless a command failed
            long long output_offset;         // of the command's output in the log
        } failed_command;
        struct {
            long long done_bytes, total_bytes; // the total is 0 if it is unknown
        } progress;
        struct {
            const char *path, *sha256;
        } fetched_source;
        struct {
            const char *location, *reason;
        } cache_failure;
        struct {
            const char *build_directory, *log; // each is nullptr if it does not exist
        } workspace;
        struct {
            const char *access;
            bool changes_result; // the access would have succeeded outside the sandbox
        } denial;
        struct {
            long long file_count, byte_count;
            const char *host_libraries; // one path on each line
            const char *restored_from;  // a cache location, or nullptr
            bool was_resumed, has_replaced_installation;
        } installation;
        struct transfer_payload transfer;
        struct archive_payload archive;
        struct git_payload git;
        struct cache_payload cache;
        struct reply_payload reply;
    };
};

// Returns `message` as key-value pairs.
kv_list message_serialize(const struct message *message);
// Sets `message` from `pairs`. Returns false if the type is unknown or the payload is incomplete.
[[nodiscard]] bool message_deserialize(kv_list pairs, struct message *message);
// Returns true if `reply` reports no failure. Otherwise copies its error into `error`.
[[nodiscard]] bool message_check_reply(const struct message *reply, struct error *error);
