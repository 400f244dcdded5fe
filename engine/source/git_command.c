#include "source/git_command.h"

#include "base/clock.h"
#include "base/descriptor.h"
#include "base/directory.h"
#include "base/file.h"
#include "base/path.h"
#include "base/process.h"
#include "base/spawn.h"
#include "source/certificates.h"
#include "source/download.h"
#include "source/url_util.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

// A git server is silent while it packs the objects, so it gets a longer timeout than a download.
constexpr int GIT_TIMEOUT_FACTOR = 4;
constexpr int POLL_MILLISECONDS = 100;
constexpr size_t MAX_REPORTED_LINES = 8;

// These variables would point git at the caller's repository, as in a git hook, or would skip a
// part of the checkout.
constexpr char IGNORED_VARIABLES[] =
    "GIT_DIR GIT_WORK_TREE GIT_COMMON_DIR GIT_INDEX_FILE GIT_OBJECT_DIRECTORY GIT_NAMESPACE "
    "GIT_ALTERNATE_OBJECT_DIRECTORIES GIT_ATTR_SOURCE GIT_LFS_SKIP_SMUDGE "
    "GIT_LFS_SKIP_DOWNLOAD_ERRORS";

// These override the user's git configuration, which must neither change the files nor run a hook.
static const char *const fixed_settings[] = {
    "core.autocrlf=false",      "core.eol=lf",
    "core.symlinks=true",       "core.attributesFile=/dev/null",
    "core.hooksPath=/dev/null", "core.fsmonitor=",
    "init.templateDir=",        "clone.defaultRemoteName=origin",
    "submodule.recurse=false",  "gc.auto=0",
    "maintenance.auto=false",   "filter.lfs.process=git-lfs filter-process",
    "filter.lfs.required=true", "lfs.skipDownloadErrors=false",
};

// This passes the password through the environment, because other users can read command lines.
constexpr char CREDENTIAL_HELPER[] =
    "!f() { printf 'username=%s\\npassword=%s\\n' \"$EB_LITE_GIT_USER\" "
    "\"$EB_LITE_GIT_PASSWORD\"; }; f";

void git_session_add_setting(struct git_session *session, const char *setting)
{
    string_list_add_all(&session->options, STRING_LIST("-c", setting));
}

// git would store a URL with credentials in .git/config, which a source archive may include. The
// session therefore supplies them through its settings and its environment.
static void move_credentials_out_of_url(struct git_session *session)
{
    const char *userinfo = url_get_userinfo(session->url);
    if (!userinfo || !url_has_scheme(session->url, "https http"))
        return;
    session->url = url_strip_credentials(session->url);
    const char *host = url_skip_scheme(session->url);
    const char *scheme = str_ndup(session->url, (size_t)(host - session->url));
    host = str_ndup(host, strcspn(host, "/"));
    const char *colon = strchr(userinfo, ':');
    if (!colon) {
        git_session_add_setting(session, str_format("url.%s%s@%s/.insteadOf=%s%s/", scheme,
                                                    userinfo, host, scheme, host));
        return;
    }
    kv_list_set(&session->environment, "EB_LITE_GIT_USER",
                url_decode(str_ndup(userinfo, (size_t)(colon - userinfo))));
    kv_list_set(&session->environment, "EB_LITE_GIT_PASSWORD", url_decode(colon + 1));
    // The empty value disables the user's credential helpers, which would store the password.
    git_session_add_setting(session, str_format("credential.%s%s.helper=", scheme, host));
    git_session_add_setting(
        session, str_format("credential.%s%s.helper=%s", scheme, host, CREDENTIAL_HELPER));
}

static void forbid_network(struct git_session *session)
{
    kv_list_set(&session->environment, "GIT_ALLOW_PROTOCOL", "file");
    // Git LFS ignores that variable, and .lfsconfig may specify a server.
    string_list prefixes = STRING_LIST("https://", "http://", "ssh://");
    EACH (prefix, prefixes)
        git_session_add_setting(session, str_format("url.file:///offline/.insteadOf=%s", *prefix));
}

struct git_session git_session_open(const char *url, int timeout_seconds, bool is_offline)
{
    struct git_session session = {.url = url,
                                  .environment = process_get_environment(),
                                  .timeout_seconds = timeout_seconds * GIT_TIMEOUT_FACTOR};
    string_list ignored_names = str_split(IGNORED_VARIABLES, " ");
    EACH (name, ignored_names)
        kv_list_set(&session.environment, *name, nullptr);
    kv_list_set(&session.environment, "GIT_TERMINAL_PROMPT", "0");
    kv_list_set(&session.environment, "GIT_ATTR_NOSYSTEM", "1");
    const char *ca_bundle = certificates_get_environment_bundle();
    if (ca_bundle && !getenv("GIT_SSL_CAINFO"))
        kv_list_set(&session.environment, "GIT_SSL_CAINFO", ca_bundle);
    for (size_t i = 0; i < COUNT_OF(fixed_settings); i++)
        git_session_add_setting(&session, fixed_settings[i]);
    git_session_add_setting(&session, str_format("http.lowSpeedLimit=%d", MIN_BYTES_PER_SECOND));
    git_session_add_setting(&session, str_format("http.lowSpeedTime=%d", session.timeout_seconds));
    // A submodule of a remote repository must not refer to a local path.
    git_session_add_setting(&session, git_url_is_local(url) ? "protocol.file.allow=always"
                                                            : "protocol.file.allow=user");
    if (is_offline)
        forbid_network(&session);
    move_credentials_out_of_url(&session);
    return session;
}

// git runs in its own session, so that ssh cannot prompt on the terminal. It therefore receives no
// signal that is sent to eb-lite's process group. The watchdog process kills git's process group
// once the write end of `parent_pipe` is closed, which happens when this process dies.
static pid_t start_watchdog(pid_t git_pid, const int parent_pipe[2])
{
    pid_t watchdog_pid = fork();
    if (watchdog_pid != 0)
        return watchdog_pid;
    setsid();
    close(parent_pipe[1]);
    TEMP_FAILURE_RETRY(read(parent_pipe[0], &(char){}, 1));
    kill(-git_pid, SIGKILL);
    _exit(0);
}

[[nodiscard]] static bool add_file_size(const char *, const struct stat *status, void *total_bytes,
                                        struct error *)
{
    *(long long *)total_bytes += status->st_size;
    return true;
}

// Returns the total size of the files below `directory`, or 0 if `directory` is nullptr.
static long long get_directory_size(const char *directory)
{
    if (!directory)
        return 0;
    long long total_bytes = 0;
    struct arena_mark mark = arena_get_mark();
    // git renames and removes files meanwhile; a partial sum is good enough to detect activity.
    (void)tree_walk(directory, add_file_size, &total_bytes, &(struct error){});
    arena_release(mark);
    return total_bytes;
}

// Appends git's standard error from `stderr_reader` to `diagnostics` until git exits, and sets
// `wait_status`. Returns false on a timeout. Does not wait for the end of the stream, because a
// daemon that git has started may keep it open.
[[nodiscard]] static bool wait_for_git(pid_t git_pid, int stderr_reader, const char *directory,
                                       int timeout_seconds, struct buffer *diagnostics,
                                       int *wait_status)
{
    double last_activity_time = get_monotonic_seconds();
    long long last_size = -1;
    bool has_exited = false;
    while (true) {
        // After the end of the stream, git is about to exit.
        int poll_milliseconds = stderr_reader < 0 ? 1 : POLL_MILLISECONDS;
        struct pollfd watched = {.fd = stderr_reader, .events = POLLIN};
        if (poll(&watched, 1, has_exited ? 0 : poll_milliseconds) > 0) {
            char chunk[4096];
            ssize_t length = read(stderr_reader, chunk, sizeof chunk);
            if (length > 0)
                buffer_add_bytes(diagnostics, chunk, (size_t)length);
            else
                stderr_reader = -1;
            last_activity_time = get_monotonic_seconds();
            last_size = -1;
        } else if (has_exited) {
            return true;
        } else if (waitpid(git_pid, wait_status, WNOHANG) != 0) {
            has_exited = true;
        } else if (get_monotonic_seconds() - last_activity_time > timeout_seconds / 2.0) {
            // Git LFS prints nothing during a download, but its file grows. Two equal sizes, half a
            // timeout apart, mean that git has made no progress.
            long long size = get_directory_size(directory);
            if (size == last_size)
                return false;
            last_size = size;
            last_activity_time = get_monotonic_seconds();
        }
    }
}

// Returns the last lines of `diagnostics`, without git's progress meters.
static const char *summarize_diagnostics(const char *diagnostics)
{
    string_list all_lines = str_split(diagnostics, "\r\n");
    string_list lines = {};
    EACH (line, all_lines)
        if (!strstr(*line, "% (") && !str_starts_with(*line, "Cloning into"))
            PUSH(lines, *line);
    if (!lines.count)
        return "git failed";
    size_t first_index = lines.count > MAX_REPORTED_LINES ? lines.count - MAX_REPORTED_LINES : 0;
    return string_list_join(string_list_from_array(lines.items + first_index), "\n  ");
}

[[nodiscard]] static bool fail_with_diagnostics(const struct git_session *session,
                                                const char *diagnostics, struct error *error)
{
    error_set(error, STATUS_DOWNLOAD, "cannot get %s: %s", url_strip_credentials(session->url),
              summarize_diagnostics(diagnostics));
    if (strstr(diagnostics, "git-lfs") && !path_find_program("git-lfs", getenv("PATH")))
        return fail_with_hint(error, "the repository uses Git LFS; put git-lfs on PATH");
    return false;
}

bool git_run_command(const struct git_session *session, const char *directory,
                     string_list arguments, struct buffer *output, struct error *error)
{
    struct spawn_request request = {.arguments = STRING_LIST(path_find_tool("git")),
                                    .environment = session->environment,
                                    .directory = directory};
    if (!request.arguments.count)
        return fail(error, STATUS_HOST, "cannot get %s: the program git is not on PATH",
                    url_strip_credentials(session->url));
    string_list_add_all(&request.arguments, session->options);
    string_list_add_all(&request.arguments, arguments);

    int stderr_pipe[2], parent_pipe[2];
    if (pipe2(stderr_pipe, O_CLOEXEC) != 0 || pipe2(parent_pipe, O_CLOEXEC) != 0)
        return fail_system(error, "cannot open a pipe for git");
    AUTO_CLOSE int stderr_reader = stderr_pipe[0];
    AUTO_CLOSE int stderr_writer = stderr_pipe[1];
    [[maybe_unused]] AUTO_CLOSE int parent_pipe_reader = parent_pipe[0];
    [[maybe_unused]] AUTO_CLOSE int parent_pipe_writer = parent_pipe[1];
    AUTO_CLOSE int input = open("/dev/null", O_RDONLY | O_CLOEXEC);
    AUTO_CLOSE int stdout_file = descriptor_from_bytes("", 0);
    request.streams = (const int[]){input, stdout_file, stderr_writer};
    request.starts_session = true;
    pid_t git_pid;
    if (!spawn_program(&request, &git_pid, error))
        return false;
    descriptor_close(&stderr_writer);
    pid_t watchdog_pid = start_watchdog(git_pid, parent_pipe);
    if (watchdog_pid < 0) {
        error_set_system(error, "cannot fork the watchdog process for git");
        kill(-git_pid, SIGKILL);
        return false;
    }

    struct buffer diagnostics = {};
    int wait_status = -1;
    bool has_exited = wait_for_git(git_pid, stderr_reader, directory, session->timeout_seconds,
                                   &diagnostics, &wait_status);
    kill(watchdog_pid, SIGKILL);
    waitpid(watchdog_pid, nullptr, 0);
    if (!has_exited) {
        kill(-git_pid, SIGKILL);
        waitpid(git_pid, nullptr, 0);
        return fail(error, STATUS_DOWNLOAD, "the git server of %s did not respond for %d seconds",
                    url_strip_credentials(session->url), session->timeout_seconds);
    }
    if (wait_status != 0)
        return fail_with_diagnostics(session, buffer_get_string(&diagnostics), error);
    if (!output)
        return true;
    if (lseek(stdout_file, 0, SEEK_SET) != 0 ||
        !descriptor_read(stdout_file, NO_SIZE_LIMIT, output))
        return fail_system(error, "cannot read the output of git");
    return true;
}
