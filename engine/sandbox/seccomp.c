// The backend for hosts with neither namespaces nor Landlock: the supervisor checks every write.
#include "sandbox/backend.h"

static string_list build_seccomp_command(const struct sandbox *,
                                         const struct sandbox_policy *policy)
{
    string_list command = supervisor_build_command(policy, "files sockets");
    supervisor_share_scratch_directories(&command);
    return command;
}

bool seccomp_probe(struct sandbox *sandbox, struct error *error)
{
    sandbox->build_command = build_seccomp_command;
    sandbox->can_guard = true;
    return sandbox_probe_writes(sandbox, error);
}
