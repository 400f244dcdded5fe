// The interface of a sandbox backend, and the helpers that the backends share. A backend turns a
// policy into the command that runs a program under that policy.
#pragma once

#include "base/error.h"

// What a sandboxed program may access. It can read the system's files, but in the user's home and
// the scratch directories only the paths that the policy lists.
struct sandbox_policy {
    string_list readable;
    string_list granted; // like `readable`, but from --sandbox-read: may be a whole home directory
    string_list writable;
    bool network;

    const char *install_directory; // writable, and may be removed and recreated; nullptr for none
    // With `can_remap`: the directory to mount as the parent of `install_directory`.
    const char *install_parent;
    // With `can_guard`: `install_directory` contains the old installation, and the first write to
    // it waits for the reply to a MESSAGE_SWAP_INSTALLATION on `channel`. Until then, the build
    // sees `empty_replacement`, which will be swapped in, or the old files if that is nullptr.
    bool guards_old_installation;
    const char *empty_replacement;

    int channel; // also receives each MESSAGE_ACCESS_DENIED; 0 for none
    int lock;    // a descriptor that stays open until the last process has exited; 0 for none
};

// A backend as it works on this host. Under every backend, no process outlives the command.
struct sandbox {
    const char *name;
    bool can_remap; // can mount one directory in place of another
    bool can_guard; // can suspend a write to the old installation until it is swapped out
    bool has_private_network, has_syscall_filter; // what this host allows the namespace backend
    string_list (*build_command)(const struct sandbox *sandbox,
                                 const struct sandbox_policy *policy);
};

// Returns the command that runs `program`, a path with its arguments, in `sandbox` under `policy`.
string_list sandbox_build_command(const struct sandbox *sandbox,
                                  const struct sandbox_policy *policy, string_list program);

// The rest of this header is for the files of sandbox/.

constexpr char SCRATCH_DIRECTORIES[] = "/tmp /var/tmp /dev/shm";

// Initializes `sandbox` as the bubblewrap backend. Fails if that does not work on this host.
[[nodiscard]] bool namespace_probe(struct sandbox *sandbox, struct error *error);
// Initializes `sandbox` as the Landlock backend. Fails if that does not work on this host.
[[nodiscard]] bool landlock_probe(struct sandbox *sandbox, struct error *error);
// Initializes `sandbox` as the seccomp backend. Fails if that does not work on this host.
[[nodiscard]] bool seccomp_probe(struct sandbox *sandbox, struct error *error);
// Initializes `sandbox` as the backend that does not confine. Always succeeds.
[[nodiscard]] bool unconfined_probe(struct sandbox *sandbox, struct error *error);

// Runs the shell `script` in `sandbox` under `policy`. Fails unless it exits with status 0.
[[nodiscard]] bool sandbox_run_probe(const struct sandbox *sandbox, struct sandbox_policy policy,
                                     const char *script, struct error *error);
// Fails unless `sandbox` allows a write to /dev/null and denies one outside its policy.
[[nodiscard]] bool sandbox_probe_writes(const struct sandbox *sandbox, struct error *error);
// Returns the sorted canonical paths of the user's home directories and the scratch directories,
// except those that `policy` grants.
string_list sandbox_list_private_directories(const struct sandbox_policy *policy);
// Returns the supervisor's path and arguments for `policy`. `checks` is a space-separated list, as
// libexec/supervisor/main.c describes.
string_list supervisor_build_command(const struct sandbox_policy *policy, const char *checks);
// Adds to the supervisor's `command` the scratch directories, as shared with other programs.
void supervisor_share_scratch_directories(string_list *command);
