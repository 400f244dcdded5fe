#include "sandbox/backend.h"

#include "base/key_value.h"
#include "base/path.h"
#include "base/process.h"

#include <pwd.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

string_list sandbox_build_command(const struct sandbox *sandbox,
                                  const struct sandbox_policy *policy, string_list program)
{
    string_list command = sandbox->build_command(sandbox, policy);
    PUSH(command, "--");
    string_list_add_all(&command, program);
    return command;
}

bool sandbox_run_probe(const struct sandbox *sandbox, struct sandbox_policy policy,
                       const char *script, struct error *error)
{
    struct buffer output = {};
    policy.readable = str_split(getenv("LD_LIBRARY_PATH"), ":");
    PUSH(policy.readable, path_get_helper(""));
    struct process probe = {
        .arguments = sandbox_build_command(sandbox, &policy, STRING_LIST("/bin/sh", "-c", script)),
        .output = &output};
    kv_list_add(&probe.environment, "LD_LIBRARY_PATH", getenv("LD_LIBRARY_PATH"));
    if (!process_run(&probe, error))
        return false;
    if (probe.wait_status)
        return fail(error, STATUS_HOST, "%s",
                    output.length ? str_trim(output.bytes) : "the probe command was not confined");
    return true;
}

// The file that must be denied belongs to the supervisor, so the user could otherwise write to it.
bool sandbox_probe_writes(const struct sandbox *sandbox, struct error *error)
{
    return sandbox_run_probe(sandbox, (struct sandbox_policy){},
                             "true >/dev/null && ! (true >>/proc/$PPID/oom_score_adj) 2>/dev/null",
                             error);
}

// A system account's home may be a directory such as / or /usr/sbin, which must stay visible.
static bool is_own_home(const char *path)
{
    struct stat status;
    return path && !str_equal(path, "/") && stat(path, &status) == 0 && S_ISDIR(status.st_mode) &&
           status.st_uid == getuid();
}

static bool is_granted(const char *path, const struct sandbox_policy *policy)
{
    EACH (granted, policy->granted)
        if (path_realpath(*granted) && path_is_within(path, path_realpath(*granted)))
            return true;
    return false;
}

string_list sandbox_list_private_directories(const struct sandbox_policy *policy)
{
    const struct passwd *account = getpwuid(getuid());
    const char *const homes[] = {path_realpath(path_get_home()),
                                 account ? path_realpath(account->pw_dir) : nullptr};
    string_list candidates = str_split(SCRATCH_DIRECTORIES, " "), directories = {};
    for (size_t i = 0; i < COUNT_OF(homes); i++)
        if (is_own_home(homes[i]))
            PUSH(candidates, homes[i]);
    EACH (candidate, candidates)
        if (is_directory(*candidate) && !is_granted(path_realpath(*candidate), policy))
            string_list_add_unique(&directories, path_realpath(*candidate));
    string_list_sort(&directories);
    return directories;
}

string_list supervisor_build_command(const struct sandbox_policy *policy, const char *checks)
{
    kv_list command = STRING_LIST(path_get_helper("eb-lite-supervisor"));
    kv_list_add(&command, "checks", checks);
    kv_list_add_number(&command, "channel", policy->channel);
    kv_list_add_number(&command, "lock", policy->lock);
    kv_list_add_number(&command, "network", policy->network);
    kv_list_add(&command, "install", policy->install_directory);
    kv_list_add_number(&command, "guarded", policy->guards_old_installation);
    kv_list_add(&command, "replacement", policy->empty_replacement);
    kv_list_add_each(&command, "writable", policy->writable);
    return command;
}

void supervisor_share_scratch_directories(string_list *command)
{
    kv_list_add_each(command, "scratch", str_split(SCRATCH_DIRECTORIES, " "));
}
