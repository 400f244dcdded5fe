// The backend "none". The supervisor only kills the processes that the build leaves running, and
// guards an old installation.
#include "sandbox/backend.h"

static string_list build_unconfined_command(const struct sandbox *,
                                            const struct sandbox_policy *policy)
{
    return supervisor_build_command(policy,
                                    policy->guards_old_installation ? "files guard-only" : "");
}

bool unconfined_probe(struct sandbox *sandbox, struct error *error)
{
    sandbox->build_command = build_unconfined_command;
    // The guard needs seccomp notifications. Any existing directory serves to test it.
    sandbox->can_guard = sandbox_run_probe(
        sandbox,
        (struct sandbox_policy){.install_directory = "/proc/sys", .guards_old_installation = true},
        "true >/dev/null", error);
    return true;
}
