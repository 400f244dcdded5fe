// The interfaces between the files of eb-lite-supervisor. A seccomp filter suspends selected system
// calls of the build and sends each to the supervisor, which answers with a verdict.
#pragma once

#include "base/key_value.h"
#include "base/map.h"

#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/types.h>

// The previous installation, while it still occupies the install directory.
struct old_installation {
    int descriptor; // follows the directory when it is renamed; -1 once it has been swapped out
    const char *replacement; // the empty directory that the build sees instead; may be nullptr
};

struct supervisor {
    bool checks_files, checks_sockets;
    bool uses_landlock; // reads are checked too, because Landlock allows the scratch directories
    bool uses_mounts;   // read-only mounts confine the build as well
    bool guard_only;    // everything is allowed except access to the old installation
    bool allows_network;
    int listener; // receives the seccomp notifications
    int channel;  // to the installer; 0 for none
    int broker;   // the socket to the supervisor outside the user namespace, or -1

    // All paths are canonical.
    string_list writable, scratch_directories;
    string_list private_mounts;    // writable, except for what is mounted below them
    struct map readable;           // the keys are paths; used only with `uses_landlock`
    const char *install_directory; // writable, removable and creatable; may be nullptr
    struct old_installation old_installation;

    struct map allowed_lookups; // a cache; see files.c
    string_list host_addresses;
    string_list bound_abstract_sockets; // the names that the build has bound
    bool has_autobound_socket;          // the build has let the kernel choose such a name
    string_list denials;                // those that have been reported
    long long emulated_result;          // the return value for VERDICT_EMULATED
};

// A verdict is one of these constants, or the errno with which the system call fails.
constexpr int VERDICT_CONTINUE = 0;  // the kernel runs the call
constexpr int VERDICT_EMULATED = -1; // the call returns `emulated_result`
constexpr int VERDICT_DEFERRED = -2; // the response is sent later

// Responses (responses.c).

// Responds to the call `call_id` on the listener of `supervisor` with `verdict`. Returns false if
// the caller is no longer waiting.
[[nodiscard]] bool send_verdict(const struct supervisor *supervisor, __u64 call_id, int verdict);
// Gives the caller of `call` a copy of `descriptor`, with O_CLOEXEC if `closes_on_exec` is true,
// and stores its number as the emulated result of `supervisor`. On failure, returns false and sets
// errno, to EINVAL before Linux 5.9.
[[nodiscard]] bool return_descriptor(struct supervisor *supervisor,
                                     const struct seccomp_notif *call, int descriptor,
                                     bool closes_on_exec);
// Reports the denied `access` on the channel of `supervisor`, once. `changes_result` is false if
// the access would also fail outside the sandbox.
void record_denial(struct supervisor *supervisor, const char *access, bool changes_result);
// Returns the verdict for `call`, whose arguments could not be read for the reason in errno.
int check_unreadable_call(struct supervisor *supervisor, const struct seccomp_notif *call);

// The seccomp filter (filter.c).

// Compiles the filter for the checks of `supervisor` into `program`. Fails if the kernel has no
// seccomp notifications.
[[nodiscard]] bool filter_compile(const struct supervisor *supervisor, struct sock_fprog *program,
                                  struct error *error);

// File system calls (files.c).

// Adds to the libseccomp `filter` the file system calls that `supervisor` must see.
void filter_add_file_calls(const struct supervisor *supervisor, void *filter);
// Returns the verdict of `supervisor` on the paths of `call`, or VERDICT_CONTINUE if it has none.
int check_file_call(struct supervisor *supervisor, const struct seccomp_notif *call);
// Returns true if `call` is a file system call that no signal can interrupt in the kernel.
bool file_call_is_uninterruptible(const struct seccomp_notif *call);

// Socket calls (sockets.c).

// Adds to the libseccomp `filter` the calls that can reach another socket.
void filter_add_socket_calls(void *filter);
// Returns the verdict of `supervisor` on `call`, or VERDICT_CONTINUE if it is not a socket call.
int check_socket_call(struct supervisor *supervisor, const struct seccomp_notif *call);
// Returns true if `call` can take a socket address.
bool is_addressed_socket_call(const struct seccomp_notif *call);
// Returns this host's IP addresses as strings, with the wildcard addresses.
string_list list_host_addresses(void);

// The calling process (caller.c).

// Returns true if `call` uses the 32-bit x86 ABI.
bool caller_is_32_bit(const struct seccomp_notif *call);
// Rewrites a 32-bit `call` with the numbers of SCMP_SYS, and unpacks socketcall(2). On failure,
// returns false and sets errno.
[[nodiscard]] bool caller_normalize_call(struct seccomp_notif *call);
// Copies `size` bytes at `address` in the caller of `call` to `bytes`. On failure, returns false
// and sets errno.
[[nodiscard]] bool caller_read_memory(const struct seccomp_notif *call, unsigned long long address,
                                      void *bytes, size_t size);
// Copies `size` `bytes` to `address` in the caller of `call`. On failure, returns false and sets
// errno.
[[nodiscard]] bool caller_write_memory(const struct seccomp_notif *call, unsigned long long address,
                                       void *bytes, size_t size);
// Returns the string at `address` in the caller of `call`, or nullptr with errno set.
const char *caller_read_string(const struct seccomp_notif *call, unsigned long long address);
// Returns true if the caller of `call` is in a mount namespace that the build created, where paths
// may refer to other files.
bool caller_has_other_mounts(const struct seccomp_notif *call);
// Returns the value of the field `name` in /proc/`pid`/`file`, or nullptr.
const char *process_get_field(pid_t pid, const char *file, const char *name);
// Returns true if the process `pid` is a descendant of this supervisor.
bool process_is_in_build(pid_t pid);

// Path resolution (paths.c).

// What caller_resolve_path() returns for a pipe, a socket, or a file that has no name.
constexpr char ANONYMOUS_FILE[] = "(anonymous)";
// Returns the canonical form of `path` for the caller of `call`, or nullptr with errno set.
// `directory` is a descriptor of the caller, or AT_FDCWD. A final symlink is resolved only if
// `follows_symlink` is true. Resolution stops at an entry of `opaque_directory` (may be nullptr),
// which is then the result.
const char *caller_resolve_path(const struct seccomp_notif *call, int directory, const char *path,
                                bool follows_symlink, const char *opaque_directory);

// The access policy (access.c).

// Returns true if `supervisor` lets the build modify the canonical `path`. `modifies_parent` is
// true for creating, removing or renaming it.
bool can_modify_path(struct supervisor *supervisor, const char *path, bool modifies_parent);
// Returns true if `supervisor` lets the build open the canonical `path` for writing, with `flags`.
bool can_open_for_writing(struct supervisor *supervisor, const char *path, int flags);
// Returns true if `supervisor` lets the build read the canonical `path`.
bool can_read_path(struct supervisor *supervisor, const char *path);
// Returns true if `path` is absolute and refers to the same file for all processes under
// `supervisor`, for the whole build.
bool is_stable_path(const struct supervisor *supervisor, const char *path);
// Returns true if file permissions alone would let the user modify `path`. `modifies_parent` is as
// for can_modify_path().
bool permissions_allow_change(const char *path, bool modifies_parent);

// The build's entries in the shared /tmp, /var/tmp and /dev/shm (scratch.c).

// Returns the entry of a scratch directory of `supervisor` that is or contains `path`, or nullptr.
const char *scratch_find_entry(const struct supervisor *supervisor, const char *path);
// Returns true if the build created the scratch directory entry at the path `entry`.
bool scratch_owns_entry(const char *entry);
// Records that `thread` is about to create or replace `path`. Returns false, and records nothing,
// unless `path` is directly in a scratch directory of `supervisor` and is unused or the build's.
[[nodiscard]] bool scratch_claim_entry(const struct supervisor *supervisor, const char *path,
                                       pid_t thread);
// Completes the claims of `thread`, whose previous call has returned, and of exited threads.
void scratch_complete_claims(pid_t thread);
// Removes the entries that the build created.
void scratch_remove_entries(void);

// Restarting the calls that a signal interrupts (signals.c).

// Adds to the libseccomp `filter` the calls that show that a process will receive signals, and
// those with which a debugger attaches.
void filter_add_signal_calls(void *filter);
// Starts or stops tracing the process that `call` concerns, and returns the verdict.
int check_signal_call(struct supervisor *supervisor, const struct seccomp_notif *call);
// Handles the `status` that waitpid() returned for `thread`, whether or not `supervisor` traces it.
void signals_handle_wait_status(struct supervisor *supervisor, pid_t thread, int status);
// Records that `call` has entered the kernel, where it may block.
void signals_record_continued_call(const struct seccomp_notif *call);

// ACLs and groups that the user namespace does not map (identities.c).

// Adds to the libseccomp `filter` the calls that read ACLs.
void filter_add_identity_calls(void *filter);
// Emulates `call` through the broker of `supervisor` if it needs an unmapped ID. Returns the
// verdict.
int check_identity_call(struct supervisor *supervisor, const struct seccomp_notif *call);
// Creates the broker's socket pair, outside the namespace. Returns the end to serve, or -1. The
// next child inherits the other end.
int broker_open(void);
// Returns the inherited end of the broker's socket pair, inside the namespace, or -1.
int broker_inherit(void);
// Reads one request from the socket `broker`, performs it, and sends the reply.
void broker_serve_request(int broker);

// Landlock (landlock_ruleset.c).

// Creates the ruleset for the paths of `supervisor`, and stores its descriptor in `ruleset`. Fails
// if the kernel's Landlock is inactive or too old.
[[nodiscard]] bool landlock_create_ruleset(const struct supervisor *supervisor, int *ruleset,
                                           struct error *error);
// Restricts the calling process to `ruleset`. On failure, returns false and sets errno.
[[nodiscard]] bool landlock_enforce_ruleset(int ruleset);
