// Runs the git program, so that the user's credential helpers, SSH keys and proxies apply.
#pragma once

#include "base/key_value.h"

// The configuration of the git commands for one remote repository.
struct git_session {
    const char *url;     // without the credentials, which git would store in its config files
    string_list options; // precede each subcommand
    kv_list environment;
    int timeout_seconds;
};

// Returns a session for the repository at `url`. Its timeout is a multiple of the download timeout
// `timeout_seconds`. With `is_offline`, the session can read only local repositories.
struct git_session git_session_open(const char *url, int timeout_seconds, bool is_offline);
// Adds the git configuration `setting`, of the form NAME=VALUE, to `session`.
void git_session_add_setting(struct git_session *session, const char *setting);
// Runs git with `arguments` in `directory`, and appends its standard output to `output`. Both
// `directory` and `output` may be nullptr. Fails if git cannot be started or reports an error, or
// if it neither prints progress nor writes below `directory` for the timeout of `session`.
[[nodiscard]] bool git_run_command(const struct git_session *session, const char *directory,
                                   string_list arguments, struct buffer *output,
                                   struct error *error);
