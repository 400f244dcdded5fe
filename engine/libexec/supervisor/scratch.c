// Tracks the entries that the build creates directly in a scratch directory that other programs
// share. The build owns them and everything below them, and they are removed when it ends.
#include "libexec/supervisor/supervisor.h"

#include "base/directory.h"
#include "base/path.h"

#include <fcntl.h>
#include <signal.h>
#include <unistd.h>

// The birth time distinguishes two files that use the same inode number in turn.
struct file_identity {
    __u64 inode; // 0 for no file
    struct statx_timestamp birth_time;
    uid_t owner;
};

// The supervisor sees a call before the kernel runs it, so a claim is pending until the call is
// known to have returned. Until then the entry is either the old file or a new one.
struct claim {
    const char *path;
    struct file_identity identity;
    size_t pending_count;
};

struct pending_call {
    struct claim *claim;
    pid_t thread;
};

static struct map claims; // by path
static LIST(struct pending_call) pending_calls;

static struct file_identity get_identity(const char *path)
{
    struct statx status;
    if (statx(AT_FDCWD, path, AT_SYMLINK_NOFOLLOW, STATX_INO | STATX_UID | STATX_BTIME, &status) !=
        0)
        return (struct file_identity){};
    return (struct file_identity){status.stx_ino, status.stx_btime, status.stx_uid};
}

const char *scratch_find_entry(const struct supervisor *supervisor, const char *path)
{
    EACH (directory, supervisor->scratch_directories) {
        size_t length = strlen(*directory) + 1;
        if (path_is_within(path, *directory) && !str_equal(path, *directory))
            return str_ndup(path, length + strcspn(path + length, "/"));
    }
    return nullptr;
}

bool scratch_owns_entry(const char *entry)
{
    const struct claim *claim = map_get(&claims, entry);
    if (!claim)
        return false;
    struct file_identity current = get_identity(entry);
    if (!current.inode)
        return true; // another of the build's threads may be about to create it again
    if (current.owner != geteuid() && geteuid() != 0)
        return false;
    return claim->pending_count ||
           (current.inode == claim->identity.inode &&
            current.birth_time.tv_sec == claim->identity.birth_time.tv_sec &&
            current.birth_time.tv_nsec == claim->identity.birth_time.tv_nsec);
}

bool scratch_claim_entry(const struct supervisor *supervisor, const char *path, pid_t thread)
{
    if (!str_equal(scratch_find_entry(supervisor, path), path) ||
        (!scratch_owns_entry(path) && path_exists(path)))
        return false;
    struct arena *previous_arena = arena_select(arena_get_persistent());
    struct claim *claim = map_get(&claims, path);
    if (!claim) {
        claim = NEW(struct claim);
        claim->path = str_dup(path);
        map_put(&claims, claim->path, claim);
    }
    claim->pending_count++;
    PUSH(pending_calls, ((struct pending_call){claim, thread}));
    arena_restore(previous_arena);
    return true;
}

void scratch_complete_claims(pid_t thread)
{
    for (size_t i = pending_calls.count; i-- > 0;) {
        struct pending_call call = pending_calls.items[i];
        if (call.thread != thread && kill(call.thread, 0) == 0)
            continue;
        call.claim->identity = get_identity(call.claim->path);
        call.claim->pending_count--;
        pending_calls.items[i] = pending_calls.items[--pending_calls.count];
    }
}

void scratch_remove_entries(void)
{
    struct error ignored;
    EACH (entry, claims.entries)
        if (scratch_owns_entry(entry->key))
            (void)tree_remove(entry->key, &ignored);
}
