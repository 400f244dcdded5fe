// Checks the system calls that take a path. The kernel reads their arguments again after the check,
// so a malicious program can change them in between: these checks stop accidents, not attacks.
#include "base/descriptor.h"
#include "libexec/supervisor/supervisor.h"

#include "base/channel.h"
#include "base/file.h"
#include "base/path.h"

#include <errno.h>
#include <fcntl.h>
#include <seccomp.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

// What a call does to a path. The order matters: the effects after READS modify the file system.
enum effect {
    NO_EFFECT,
    LOOKS_UP,      // inspects a file, following a symlink
    LOOKS_UP_LINK, // inspects a file or a symlink itself
    ENTERS,        // makes a directory the working directory
    READS,         // is an open without any of WRITE_FLAGS
    OPENS,         // is an open whose flags determine the access
    CREATES,       // creates a name that must not exist
    REPLACES,      // creates a name that may exist
    REMOVES,       // removes a name
    LINKS_FROM,    // gives a file another name, through which it could be written
    ALTERS,        // changes a file's size or metadata, following a symlink
    ALTERS_LINK,   // changes the metadata of a file or of a symlink itself
};

constexpr size_t MAX_CACHED_LOOKUPS = 200'000;
constexpr int WRITE_FLAGS = O_WRONLY | O_RDWR | O_CREAT | O_TRUNC;
constexpr int NONE = -1;

// A path operand of a system call. The integers are indexes of the call's arguments, or NONE.
struct operand {
    enum effect effect;
    int directory, path, flags;
};

// An operand with the values of one call.
struct file_access {
    enum effect effect;
    int flags;
    const char *name; // as the caller gave it
    const char *path; // canonical
};

static const struct file_call {
    int number;
    struct operand operands[2];
} file_calls[] = {
    {SCMP_SYS(openat), {{OPENS, 0, 1, 2}}},
    {SCMP_SYS(open), {{OPENS, NONE, 0, 1}}},
    {SCMP_SYS(creat), {{OPENS, NONE, 0, NONE}}},
    {SCMP_SYS(mkdir), {{CREATES, NONE, 0, NONE}}},
    {SCMP_SYS(mkdirat), {{CREATES, 0, 1, NONE}}},
    {SCMP_SYS(mknod), {{CREATES, NONE, 0, NONE}}},
    {SCMP_SYS(mknodat), {{CREATES, 0, 1, NONE}}},
    {SCMP_SYS(symlink), {{CREATES, NONE, 1, NONE}}},
    {SCMP_SYS(symlinkat), {{CREATES, 1, 2, NONE}}},
    {SCMP_SYS(link), {{CREATES, NONE, 1, NONE}, {LINKS_FROM, NONE, 0, NONE}}},
    {SCMP_SYS(linkat), {{CREATES, 2, 3, NONE}, {LINKS_FROM, 0, 1, 4}}},
    {SCMP_SYS(unlink), {{REMOVES, NONE, 0, NONE}}},
    {SCMP_SYS(unlinkat), {{REMOVES, 0, 1, NONE}}},
    {SCMP_SYS(rmdir), {{REMOVES, NONE, 0, NONE}}},
    {SCMP_SYS(rename), {{REMOVES, NONE, 0, NONE}, {REPLACES, NONE, 1, NONE}}},
    {SCMP_SYS(renameat), {{REMOVES, 0, 1, NONE}, {REPLACES, 2, 3, NONE}}},
    {SCMP_SYS(renameat2), {{REMOVES, 0, 1, 4}, {REPLACES, 2, 3, NONE}}},
    {SCMP_SYS(truncate), {{ALTERS, NONE, 0, NONE}}},
    {SCMP_SYS(chmod), {{ALTERS, NONE, 0, NONE}}},
    {SCMP_SYS(fchmod), {{ALTERS, 0, NONE, NONE}}},
    {SCMP_SYS(fchmodat), {{ALTERS, 0, 1, NONE}}},
    {SCMP_SYS(chown), {{ALTERS, NONE, 0, NONE}}},
    {SCMP_SYS(lchown), {{ALTERS_LINK, NONE, 0, NONE}}},
    {SCMP_SYS(fchown), {{ALTERS, 0, NONE, NONE}}},
    {SCMP_SYS(fchownat), {{ALTERS, 0, 1, 4}}},
    {SCMP_SYS(utime), {{ALTERS, NONE, 0, NONE}}},
    {SCMP_SYS(utimes), {{ALTERS, NONE, 0, NONE}}},
    {SCMP_SYS(futimesat), {{ALTERS, 0, 1, NONE}}},
    {SCMP_SYS(utimensat), {{ALTERS, 0, 1, 3}}},
    {SCMP_SYS(setxattr), {{ALTERS, NONE, 0, NONE}}},
    {SCMP_SYS(lsetxattr), {{ALTERS_LINK, NONE, 0, NONE}}},
    {SCMP_SYS(fsetxattr), {{ALTERS, 0, NONE, NONE}}},
    {SCMP_SYS(removexattr), {{ALTERS, NONE, 0, NONE}}},
    {SCMP_SYS(lremovexattr), {{ALTERS_LINK, NONE, 0, NONE}}},
    {SCMP_SYS(fremovexattr), {{ALTERS, 0, NONE, NONE}}},
    {SCMP_SYS(newfstatat), {{LOOKS_UP, 0, 1, 3}}},
    {SCMP_SYS(statx), {{LOOKS_UP, 0, 1, 2}}},
    {SCMP_SYS(stat), {{LOOKS_UP, NONE, 0, NONE}}},
    {SCMP_SYS(lstat), {{LOOKS_UP_LINK, NONE, 0, NONE}}},
    {SCMP_SYS(statfs), {{LOOKS_UP, NONE, 0, NONE}}},
    {SCMP_SYS(access), {{LOOKS_UP, NONE, 0, NONE}}},
    {SCMP_SYS(faccessat), {{LOOKS_UP, 0, 1, NONE}}},
    {SCMP_SYS(faccessat2), {{LOOKS_UP, 0, 1, 3}}},
    {SCMP_SYS(readlink), {{LOOKS_UP_LINK, NONE, 0, NONE}}},
    {SCMP_SYS(readlinkat), {{LOOKS_UP_LINK, 0, 1, NONE}}},
    {SCMP_SYS(getxattr), {{LOOKS_UP, NONE, 0, NONE}}},
    {SCMP_SYS(lgetxattr), {{LOOKS_UP_LINK, NONE, 0, NONE}}},
    {SCMP_SYS(listxattr), {{LOOKS_UP, NONE, 0, NONE}}},
    {SCMP_SYS(llistxattr), {{LOOKS_UP_LINK, NONE, 0, NONE}}},
    {SCMP_SYS(execve), {{LOOKS_UP, NONE, 0, NONE}}},
    {SCMP_SYS(execveat), {{LOOKS_UP, 0, 1, 4}}},
    {SCMP_SYS(chdir), {{ENTERS, NONE, 0, NONE}}},
    {SCMP_SYS(fchdir), {{ENTERS, 0, NONE, NONE}}},
    // Only 32-bit programs have these.
    {SCMP_SYS(truncate64), {{ALTERS, NONE, 0, NONE}}},
    {SCMP_SYS(chown32), {{ALTERS, NONE, 0, NONE}}},
    {SCMP_SYS(lchown32), {{ALTERS_LINK, NONE, 0, NONE}}},
    {SCMP_SYS(fchown32), {{ALTERS, 0, NONE, NONE}}},
    {SCMP_SYS(utimensat_time64), {{ALTERS, 0, 1, 3}}},
    {SCMP_SYS(fstatat64), {{LOOKS_UP, 0, 1, 3}}},
    {SCMP_SYS(stat64), {{LOOKS_UP, NONE, 0, NONE}}},
    {SCMP_SYS(lstat64), {{LOOKS_UP_LINK, NONE, 0, NONE}}},
};

static bool hides_old_installation(const struct supervisor *supervisor)
{
    return supervisor->old_installation.descriptor >= 0 && supervisor->old_installation.replacement;
}

static void add_file_call_rules(const struct supervisor *supervisor, scmp_filter_ctx filter,
                                const struct file_call *row)
{
    enum effect effect = row->operands[0].effect;
    int flags_index = row->operands[0].flags;
    bool checks_lookups = hides_old_installation(supervisor);
    if (effect == OPENS && flags_index != NONE && !checks_lookups && !supervisor->uses_landlock) {
        // A read-only open is not sent to the supervisor, unless it could open the directory of the
        // old installation.
        scmp_datum_t flags =
            WRITE_FLAGS | (supervisor->old_installation.descriptor >= 0 ? O_DIRECTORY : 0);
        for (scmp_datum_t flag = 1; flag <= flags; flag <<= 1)
            if (flags & flag)
                seccomp_rule_add(filter, SCMP_ACT_NOTIFY, row->number, 1,
                                 SCMP_CMP((unsigned)flags_index, SCMP_CMP_MASKED_EQ, flag, flag));
    } else if (effect == LOOKS_UP && flags_index != NONE) {
        if (checks_lookups) // with AT_EMPTY_PATH, the call is glibc's fstat
            seccomp_rule_add(filter, SCMP_ACT_NOTIFY, row->number, 1,
                             SCMP_CMP((unsigned)flags_index, SCMP_CMP_MASKED_EQ, AT_EMPTY_PATH, 0));
    } else if (effect > READS || checks_lookups ||
               (effect == ENTERS && supervisor->old_installation.descriptor >= 0)) {
        seccomp_rule_add(filter, SCMP_ACT_NOTIFY, row->number, 0);
    }
}

// libseccomp skips a call on each architecture that lacks it.
void filter_add_file_calls(const struct supervisor *supervisor, void *filter)
{
    for (size_t i = 0; i < COUNT_OF(file_calls); i++)
        add_file_call_rules(supervisor, filter, &file_calls[i]);
}

static const struct file_call *find_file_call(int number)
{
    for (size_t i = 0; i < COUNT_OF(file_calls); i++)
        if (file_calls[i].number == number)
            return &file_calls[i];
    return nullptr;
}

static struct file_access decode_operand(const struct seccomp_notif *call,
                                         const struct operand *operand)
{
    struct file_access access = {.effect = operand->effect};
    if (operand->flags != NONE)
        access.flags = (int)call->data.args[operand->flags];
    else if (access.effect == OPENS)
        access.flags = O_CREAT | O_WRONLY | O_TRUNC; // creat(2)
    if (access.effect == OPENS && (!(access.flags & WRITE_FLAGS) || (access.flags & O_PATH)))
        access.effect = READS;
    if (access.effect == REMOVES && (access.flags & RENAME_EXCHANGE))
        access.effect = REPLACES;
    return access;
}

static bool follows_links(const struct file_access *access)
{
    switch (access->effect) {
    case READS:
    case OPENS:
        return !(access->flags & O_NOFOLLOW) &&
               (access->flags & (O_CREAT | O_EXCL)) != (O_CREAT | O_EXCL);
    case LOOKS_UP:
    case ENTERS:
    case ALTERS:
        return !(access->flags & AT_SYMLINK_NOFOLLOW);
    case LINKS_FROM:
        return access->flags & AT_SYMLINK_FOLLOW;
    default:
        return false;
    }
}

static bool creates_file(const struct file_access *access)
{
    return access->effect == CREATES || access->effect == REPLACES ||
           (access->effect == OPENS && (access->flags & O_CREAT));
}

// Sets access->name, or returns false with errno set.
[[nodiscard]] static bool read_operand(const struct seccomp_notif *call,
                                       const struct operand *operand, struct file_access *access)
{
    __u64 address = operand->path == NONE ? 0 : call->data.args[operand->path];
    access->name = address ? caller_read_string(call, address) : "";
    return access->name;
}

// Sets access->path, or returns false with errno set.
[[nodiscard]] static bool resolve_operand(const struct seccomp_notif *call,
                                          const struct operand *operand,
                                          const char *opaque_directory, struct file_access *access)
{
    int directory =
        operand->directory == NONE ? AT_FDCWD : (int)call->data.args[operand->directory];
    access->path =
        caller_resolve_path(call, directory, access->name, follows_links(access), opaque_directory);
    return access->path;
}

// Returns the key of `access` in `allowed_lookups`, or nullptr unless it looks up an absolute path.
static const char *get_lookup_key(const struct file_access *access)
{
    if (access->effect > READS || access->name[0] != '/')
        return nullptr;
    return str_format("%d %d %s", access->effect == READS && !(access->flags & O_PATH),
                      follows_links(access), access->name);
}

// A build looks up the same system paths many times, and cannot change what they refer to.
static void cache_allowed_lookup(struct supervisor *supervisor, const char *key,
                                 const struct file_access *access)
{
    if (!key || supervisor->allowed_lookups.entries.count >= MAX_CACHED_LOOKUPS ||
        !is_stable_path(supervisor, path_make_absolute(access->name)) ||
        !is_stable_path(supervisor, access->path))
        return;
    struct arena *previous_arena = arena_select(arena_get_persistent());
    key = str_dup(key);
    map_put(&supervisor->allowed_lookups, key, key);
    arena_restore(previous_arena);
}

// This checks the path each time, because the worker requests the swap at the install step without
// notifying the supervisor.
static bool is_old_installation_present(struct supervisor *supervisor)
{
    int *descriptor = &supervisor->old_installation.descriptor;
    if (*descriptor >= 0 && !str_equal(symlink_read(str_format("/proc/self/fd/%d", *descriptor)),
                                       supervisor->install_directory))
        descriptor_close(descriptor);
    return *descriptor >= 0;
}

static bool is_in_replacement(const struct supervisor *supervisor, const char *path)
{
    const char *replacement = supervisor->old_installation.replacement;
    return replacement && path_is_within(path, replacement);
}

// The old installation stays in use until the build writes in the directory or enters it. Until
// then, lookups see an empty directory, and opening the directory opens its replacement.
static int check_old_installation_access(struct supervisor *supervisor,
                                         const struct seccomp_notif *call,
                                         const struct file_access *access)
{
    const char *replacement = supervisor->old_installation.replacement;
    bool is_directory_itself = str_equal(access->path, supervisor->install_directory) ||
                               str_equal(access->path, replacement);
    if (is_directory_itself && access->effect == CREATES)
        return EEXIST;
    if (!is_directory_itself && replacement && !creates_file(access))
        return ENOENT;
    if (access->effect < ENTERS || (access->effect == READS && !is_directory(access->path)))
        return VERDICT_CONTINUE;
    if (access->effect == READS && replacement) {
        AUTO_CLOSE int directory = open(replacement, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
        if (return_descriptor(supervisor, call, directory, access->flags & O_CLOEXEC))
            return VERDICT_EMULATED;
        if (errno != EINVAL) // a signal interrupted the call, or the caller has no free descriptor
            return errno;
    }
    struct message request = {.type = MESSAGE_SWAP_INSTALLATION}, reply;
    (void)channel_call(supervisor->channel, &request, &reply); // the next line checks the effect
    if (!is_old_installation_present(supervisor))
        return VERDICT_CONTINUE;
    record_denial(supervisor, str_format("changing the old installation %s", access->path), true);
    return EACCES;
}

// Outside the scratch directories, this only records the denial, and Landlock enforces it.
static int check_read(struct supervisor *supervisor, const struct file_access *access)
{
    if (!supervisor->uses_landlock || access->effect != READS || (access->flags & O_PATH) ||
        can_read_path(supervisor, access->path) || !path_exists(access->path))
        return VERDICT_CONTINUE;
    if (!is_directory(access->path)) // tools routinely list the parents of their working directory
        record_denial(supervisor, str_format("reading %s", access->path),
                      faccessat(AT_FDCWD, access->path, R_OK, 0) == 0);
    return scratch_find_entry(supervisor, access->path) ? EACCES : VERDICT_CONTINUE;
}

static const char *describe_write(enum effect effect)
{
    if (effect == REMOVES)
        return "removing";
    return effect >= ALTERS ? "changing" : "writing";
}

static int check_write(struct supervisor *supervisor, const struct seccomp_notif *call,
                       const struct file_access *access)
{
    enum effect effect = access->effect;
    const char *path = access->path;
    bool modifies_parent = effect == CREATES || effect == REPLACES || effect == REMOVES;
    if (creates_file(access) && scratch_claim_entry(supervisor, path, (pid_t)call->pid))
        return VERDICT_CONTINUE;
    bool is_allowed = effect == OPENS ? can_open_for_writing(supervisor, path, access->flags)
                                      : can_modify_path(supervisor, path, modifies_parent);
    if (is_allowed)
        return VERDICT_CONTINUE;
    if (supervisor->uses_mounts && caller_has_other_mounts(call))
        return VERDICT_CONTINUE;

    // A call that would fail anyway gets its usual errno: `mkdir -p` and `rm -f` depend on that.
    bool exists = path_exists(path);
    if (exists && (effect == CREATES || (effect == OPENS && (access->flags & O_EXCL))))
        return EEXIST;
    if (!exists && (!creates_file(access) || !path_exists(path_dirname(path))))
        return ENOENT;
    if (effect == LINKS_FROM)
        return EXDEV;
    // Python behaves the same if it cannot cache bytecode in a dependency's directory.
    record_denial(supervisor, str_format("%s %s", describe_write(effect), path),
                  permissions_allow_change(path, modifies_parent) && !strstr(path, "/__pycache__"));
    return supervisor->uses_mounts ? EROFS : EACCES;
}

static int check_operand(struct supervisor *supervisor, const struct seccomp_notif *call,
                         const struct operand *operand)
{
    struct file_access access = decode_operand(call, operand);
    bool is_guarding = supervisor->old_installation.descriptor >= 0;
    bool is_checked = access.effect > READS ? !supervisor->guard_only
                                            : access.effect == READS && supervisor->uses_landlock;
    if (!is_guarding && !is_checked)
        return VERDICT_CONTINUE;
    const char *opaque_directory =
        hides_old_installation(supervisor) ? supervisor->install_directory : nullptr;
    const char *key = read_operand(call, operand, &access) ? get_lookup_key(&access) : nullptr;
    if (key && map_get(&supervisor->allowed_lookups, key))
        return VERDICT_CONTINUE;
    if (!access.name || !resolve_operand(call, operand, opaque_directory, &access)) {
        if (access.effect <= READS || supervisor->uses_mounts || supervisor->guard_only)
            return VERDICT_CONTINUE;
        return check_unreadable_call(supervisor, call);
    }
    if (is_guarding && (path_is_within(access.path, supervisor->install_directory) ||
                        is_in_replacement(supervisor, access.path))) {
        int verdict = VERDICT_CONTINUE;
        if (is_old_installation_present(supervisor))
            verdict = check_old_installation_access(supervisor, call, &access);
        if (verdict != VERDICT_CONTINUE || supervisor->old_installation.descriptor >= 0)
            return verdict;
        return check_operand(supervisor, call, operand); // again, in the swapped-in directory
    }
    if (access.effect > READS)
        return check_write(supervisor, call, &access);
    int verdict = check_read(supervisor, &access);
    if (verdict == VERDICT_CONTINUE)
        cache_allowed_lookup(supervisor, key, &access);
    return verdict;
}

int check_file_call(struct supervisor *supervisor, const struct seccomp_notif *call)
{
    const struct file_call *row = find_file_call(call->data.nr);
    int verdict = VERDICT_CONTINUE;
    for (size_t i = 0; row && i < COUNT_OF(row->operands) && verdict == VERDICT_CONTINUE; i++)
        if (row->operands[i].effect)
            verdict = check_operand(supervisor, call, &row->operands[i]);
    return verdict;
}

// The only such call that can block is the open of a FIFO, which waits for the other end.
bool file_call_is_uninterruptible(const struct seccomp_notif *call)
{
    const struct file_call *row = find_file_call(call->data.nr);
    if (!row || row->operands[0].effect != OPENS)
        return row;
    struct file_access access = decode_operand(call, row->operands);
    if (access.flags & O_NONBLOCK)
        return true;
    if (!read_operand(call, row->operands, &access) ||
        !resolve_operand(call, row->operands, nullptr, &access))
        return true;
    struct stat status;
    return stat(access.path, &status) != 0 || !S_ISFIFO(status.st_mode);
}
