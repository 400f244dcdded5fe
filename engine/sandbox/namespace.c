// The namespace backend, which uses bubblewrap.
#include "sandbox/backend.h"

#include "base/directory.h"
#include "base/key_value.h"
#include "base/path.h"
#include "sandbox/devices.h"

#include <stdlib.h>
#include <unistd.h>

// How the file system inside the namespace differs from the host's.
struct mount_plan {
    string_list masked;   // directories that are replaced by empty ones
    string_list exposed;  // paths below those that are mounted again, read-only
    string_list symlinks; // the symbolic links through which an exposed or writable path leads
};

// The innermost masked or exposed ancestor of `path` determines the result.
static bool is_masked(const struct mount_plan *plan, const char *path)
{
    for (; !str_equal(path, "/") && !string_list_contains(plan->exposed, path);
         path = path_dirname(path))
        if (string_list_contains(plan->masked, path))
            return true;
    return false;
}

static void add_symlinks_in_path(struct mount_plan *plan, const char *path)
{
    const char *resolved = "/";
    string_list components = str_split(path, "/");
    EACH (component, components) {
        const char *next = path_join(resolved, *component);
        bool is_link = is_symlink(next);
        resolved = is_link ? path_realpath(next) : next;
        if (!resolved)
            return;
        if (is_link)
            string_list_add_unique(&plan->symlinks, next);
    }
}

static void expose_path(struct mount_plan *plan, const char *path)
{
    const char *canonical_path = path_realpath(path);
    if (!canonical_path)
        return;
    add_symlinks_in_path(plan, path);
    if (is_masked(plan, canonical_path) && !string_list_contains(plan->masked, canonical_path))
        PUSH(plan->exposed, canonical_path);
}

// Sorting puts outer mounts first: a home may be below an exposed directory, and vice versa.
static void add_mounts(string_list *command, const struct mount_plan *plan)
{
    string_list mounts = {};
    string_list_add_all(&mounts, plan->masked);
    string_list_add_all(&mounts, plan->exposed);
    string_list_sort(&mounts);
    EACH (mount, mounts) {
        if (string_list_contains(plan->masked, *mount))
            string_list_add_all(command, STRING_LIST("--tmpfs", *mount));
        else if (is_masked(plan, path_dirname(*mount))) // a redundant bind mount is slow
            string_list_add_all(command, STRING_LIST("--ro-bind", *mount, *mount));
    }
    EACH (link, plan->symlinks)
        if (is_masked(plan, *link))
            string_list_add_all(command, STRING_LIST("--symlink", path_realpath(*link), *link));
}

// A mount point cannot be removed, so this mounts the parent of the install directory, and then the
// package's other versions inside it. An empty version belongs to a build that is starting and may
// rename it, so it is skipped.
static void add_install_mounts(string_list *command, const struct sandbox_policy *policy)
{
    const char *parent = path_realpath(path_dirname(policy->install_directory));
    string_list_add_all(command,
                        STRING_LIST("--bind", path_realpath(policy->install_parent), parent));
    string_list names = directory_list_names(parent);
    EACH (name, names) {
        const char *sibling = path_join(parent, *name);
        if (**name != '.' && !str_equal(*name, path_basename(policy->install_directory)) &&
            (is_file(sibling) || directory_list_names(sibling).count))
            string_list_add_all(command, STRING_LIST("--ro-bind-try", sibling, sibling));
    }
}

static string_list build_bubblewrap_command(const struct sandbox *sandbox,
                                            const struct sandbox_policy *policy)
{
    struct mount_plan plan = {.masked = sandbox_list_private_directories(policy)};
    string_list_add_all(&plan.masked, STRING_LIST(path_realpath("/run")));
    string_list paths =
        STRING_LIST("/run/nscd", "/run/systemd/userdb", "/etc/resolv.conf"); // for name lookup
    string_list_add_all(&paths, policy->readable);
    string_list_add_all(&paths, policy->granted);
    EACH (path, paths)
        expose_path(&plan, *path);
    EACH (writable, policy->writable)
        add_symlinks_in_path(&plan, *writable);
    if (policy->install_directory)
        add_symlinks_in_path(&plan, path_dirname(policy->install_directory));

    // There is no cgroup namespace: tools find the job's limits through /proc/self/cgroup.
    string_list command =
        STRING_LIST(path_find_tool("bwrap"), "--unshare-user", "--unshare-ipc", "--unshare-pid",
                    "--unshare-uts", "--die-with-parent", "--cap-drop", "ALL", "--ro-bind", "/",
                    "/", "--dev", "/dev", "--proc", "/proc", "--chdir", "/");
    if (!policy->network && sandbox->has_private_network)
        PUSH(command, "--unshare-net");
    string_list devices = devices_find_accelerators();
    EACH (device, devices)
        string_list_add_all(&command, STRING_LIST("--dev-bind-try", *device, *device));
    if (getuid() == 0) // tar would try to change owners, and mpirun would refuse to start
        string_list_add_all(&command, STRING_LIST("--uid", "65534", "--gid", "65534"));
    add_mounts(&command, &plan);
    EACH (writable, policy->writable)
        string_list_add_all(
            &command, STRING_LIST("--bind", path_realpath(*writable), path_realpath(*writable)));
    if (policy->install_directory)
        add_install_mounts(&command, policy);
    // A write to the home directory must fail instead of being discarded with the tmpfs.
    EACH (directory, plan.masked)
        if (!is_word_in(*directory, SCRATCH_DIRECTORIES))
            string_list_add_all(&command, STRING_LIST("--remount-ro", *directory));
    return command;
}

// The outer supervisor waits until every process in the namespace has exited. The inner one checks
// sockets, which a read-only mount does not protect, and writes: a file system that the host mounts
// during the build, as autofs does, propagates into the namespace as writable.
static string_list build_namespace_command(const struct sandbox *sandbox,
                                           const struct sandbox_policy *policy)
{
    string_list command =
        supervisor_build_command(&(struct sandbox_policy){.lock = policy->lock}, "");
    PUSH(command, "wait-briefly=1");
    kv_list_add_number(&command, "broker", sandbox->has_syscall_filter);
    PUSH(command, "--");
    string_list_add_all(&command, build_bubblewrap_command(sandbox, policy));
    if (!sandbox->has_syscall_filter)
        return command;
    struct sandbox_policy inner_policy = *policy;
    inner_policy.lock = 0;
    PUSH(command, "--");
    string_list_add_all(&command, supervisor_build_command(&inner_policy, "mounts files sockets"));
    kv_list_add_each(&command, "tmpfs", str_split(SCRATCH_DIRECTORIES, " "));
    return command;
}

// Some sites forbid only network namespaces, and old kernels lack seccomp notifications. Either
// feature alone blocks the network.
bool namespace_probe(struct sandbox *sandbox, struct error *error)
{
    static const struct {
        bool has_private_network, has_syscall_filter;
    } variants[] = {{true, true}, {false, true}, {true, false}};
    if (!path_find_tool("bwrap"))
        return fail(error, STATUS_HOST, "bubblewrap's bwrap is not installed");
    sandbox->build_command = build_namespace_command;
    sandbox->can_remap = true;
    for (size_t i = 0; i < COUNT_OF(variants); i++) {
        sandbox->has_private_network = variants[i].has_private_network;
        sandbox->has_syscall_filter = variants[i].has_syscall_filter;
        if (sandbox_run_probe(sandbox, (struct sandbox_policy){}, "! test -w /", error))
            return true;
    }
    return false;
}
