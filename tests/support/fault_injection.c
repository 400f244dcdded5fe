// An LD_PRELOAD library that allows eb-lite and its forks KILL_AT changes to the file system, and
// kills eb-lite and the calling process with SIGKILL at the next one.
#include <dlfcn.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

static atomic_long *remaining_changes;
static pid_t main_pid;

[[gnu::constructor]] static void start_counting(void)
{
    const char *kill_at = getenv("KILL_AT");
    remaining_changes = mmap(nullptr, sizeof *remaining_changes, PROT_READ | PROT_WRITE,
                             MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    *remaining_changes = kill_at ? strtol(kill_at, nullptr, 10) : -1;
    main_pid = getpid();
    unsetenv("KILL_AT");
    unsetenv("LD_PRELOAD");
}

static void count_change(void)
{
    if (remaining_changes && atomic_fetch_sub(remaining_changes, 1) == 0) {
        kill(main_pid, SIGKILL);
        raise(SIGKILL);
    }
}

// NOLINTBEGIN(bugprone-macro-parentheses,readability-inconsistent-declaration-parameter-name)
#define COUNTED(name, parameters, arguments)                                                       \
    int name parameters                                                                            \
    {                                                                                              \
        count_change();                                                                            \
        return ((int(*) parameters)dlsym(RTLD_NEXT, #name))arguments;                              \
    }

COUNTED(rename, (const char *from, const char *to), (from, to))
COUNTED(symlink, (const char *target, const char *path), (target, path))
COUNTED(mkdir, (const char *path, mode_t mode), (path, mode))
COUNTED(unlink, (const char *path), (path))
COUNTED(rmdir, (const char *path), (path))
COUNTED(ftruncate, (int descriptor, off_t length), (descriptor, length))
// NOLINTEND(bugprone-macro-parentheses,readability-inconsistent-declaration-parameter-name)
