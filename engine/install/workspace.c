#include "install/workspace.h"

#include "base/cgroup.h"
#include "base/digest.h"
#include "base/directory.h"
#include "base/path.h"
#include "store/store.h"

#include <errno.h>
#include <limits.h>
#include <linux/magic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/statvfs.h>
#include <sys/vfs.h>
#include <unistd.h>

// A lower bound: compressed sources grow at least by this factor when they are unpacked.
constexpr long long MIN_SIZE_FACTOR = 3;
// A generous estimate, which allows for object files with debugging information.
constexpr long long ESTIMATED_SIZE_FACTOR = 64;
constexpr long long OVERHEAD_BYTES = 8 * 1024 * 1024;
constexpr long long MEMORY_PER_JOB = 256 * 1024 * 1024; // for a compiler process

// This directory is on a disk even where /tmp is not.
constexpr char LAST_FALLBACK_PARENT[] = "/var/tmp";

static const char *get_root_path(const char *parent)
{
    return str_format("%s/eb-lite-%u", path_make_absolute(parent), (unsigned)getuid());
}

[[nodiscard]] static bool create_root(const char *parent, const char **root, struct error *error)
{
    *root = get_root_path(parent);
    if (!store_check_path(*root, "build path", error) || !directory_create(parent, error))
        return false;
    struct statvfs volume;
    if (statvfs(parent, &volume) == 0 && (volume.f_flag & ST_NOEXEC))
        return fail(error, STATUS_HOST,
                    "%s is mounted noexec, so nothing that is built there can run", parent);
    struct stat status;
    if ((mkdir(*root, 0700) != 0 && errno != EEXIST) || lstat(*root, &status) != 0)
        return fail_system(error, "cannot create the directory %s", *root);
    if (!S_ISDIR(status.st_mode) || status.st_uid != getuid())
        return fail(error, STATUS_HOST, "%s is not a directory that you own", *root);
    if ((status.st_mode & 077) && chmod(*root, 0700) != 0)
        return fail_system(error, "cannot make %s private", *root);
    return true;
}

string_list workspace_list_default_parents(const char *temporary_path)
{
    const char *const candidates[] = {getenv("EBU_WORKDIR"), temporary_path, getenv("TMPDIR"),
                                      "/tmp"};
    string_list parents = {};
    for (size_t i = 0; i < COUNT_OF(candidates); i++)
        if (str_is_nonempty(candidates[i]))
            PUSH(parents, candidates[i]);
    return parents;
}

// An explicit `build_path` has no fallbacks, unless it is XDG_RUNTIME_DIR, which the eb-lite-user
// module selects on the user's behalf.
static string_list list_candidate_parents(const char *build_path, const char *temporary_path)
{
    string_list parents = STRING_LIST(build_path);
    if (build_path && !str_equal(build_path, getenv("XDG_RUNTIME_DIR")))
        return parents;
    string_list_add_all(&parents, workspace_list_default_parents(temporary_path));
    PUSH(parents, LAST_FALLBACK_PARENT);
    return parents;
}

bool workspace_choose_roots(const char *build_path, const char *temporary_path,
                            struct workspace_roots *roots, struct error *error)
{
    if (temporary_path && !create_root(temporary_path, &roots->temporary, error))
        return fail_with_hint(error, "choose another directory with --tmpdir");
    string_list parents = list_candidate_parents(build_path, temporary_path);
    // The remaining parents serve only as fallbacks for large builds.
    size_t primary_count = build_path ? 1 : parents.count - 1;
    for (size_t i = 0; i < primary_count; i++) {
        if (!create_root(parents.items[i], &roots->builds, error))
            continue;
        if (!temporary_path)
            roots->temporary = roots->builds;
        roots->fallback_parents = string_list_from_array(parents.items + i + 1);
        return true;
    }
    return fail_with_hint(error, "choose another directory with --buildpath");
}

// What limits the files in a directory. Each count is LLONG_MAX if there is no known limit.
struct capacity {
    bool is_in_memory;
    long long free_space, free_memory;
};

static struct capacity get_capacity(const char *directory)
{
    struct statfs volume = {};
    statfs(directory, &volume);
    bool is_in_memory = volume.f_type == TMPFS_MAGIC || (unsigned)volume.f_type == RAMFS_MAGIC;
    return (struct capacity){
        .is_in_memory = is_in_memory,
        .free_space = volume.f_blocks ? (long long)volume.f_bavail * volume.f_frsize : LLONG_MAX,
        .free_memory = is_in_memory ? process_get_free_memory() : LLONG_MAX,
    };
}

static bool is_sufficient(struct capacity capacity, long long source_bytes, int job_count)
{
    long long file_bytes = ESTIMATED_SIZE_FACTOR * source_bytes + OVERHEAD_BYTES;
    return capacity.free_space >= file_bytes &&
           capacity.free_memory >= file_bytes + job_count * MEMORY_PER_JOB;
}

static long long get_usable_bytes(struct capacity capacity)
{
    return capacity.free_space < capacity.free_memory ? capacity.free_space : capacity.free_memory;
}

bool workspace_is_in_memory(const char *directory)
{
    return get_capacity(directory).is_in_memory;
}

long long workspace_get_free_bytes(const char *directory)
{
    long long usable_bytes = get_usable_bytes(get_capacity(directory));
    return usable_bytes == LLONG_MAX ? 0 : usable_bytes;
}

struct workspace_roots workspace_rebase_roots(struct workspace_roots roots, const char *parent)
{
    const char *root = get_root_path(parent);
    if (str_equal(roots.temporary, roots.builds))
        roots.temporary = root;
    roots.builds = root;
    return roots;
}

struct workspace_roots workspace_select_roots_for_size(struct workspace_roots roots,
                                                       long long source_bytes, int job_count)
{
    struct capacity best = get_capacity(roots.builds);
    if (!best.is_in_memory)
        return roots;

    EACH (parent, roots.fallback_parents) {
        if (is_sufficient(best, source_bytes, job_count))
            break;
        const char *root;
        struct error ignored;
        if (!create_root(*parent, &root, &ignored))
            continue;
        struct capacity capacity = get_capacity(root);
        if (is_sufficient(capacity, source_bytes, job_count) ||
            get_usable_bytes(capacity) > get_usable_bytes(best)) {
            best = capacity;
            roots = workspace_rebase_roots(roots, *parent);
        }
    }
    return roots;
}

const char *workspace_find_latest_log(const char *build_path, const char *temporary_path)
{
    string_list parents = list_candidate_parents(build_path, temporary_path);
    const char *latest_log = nullptr;
    double latest_time = 0;
    EACH (parent, parents) {
        string_list logs = directory_glob(get_root_path(*parent), "*/build.log");
        EACH (log, logs) {
            struct stat status;
            if (lstat(*log, &status) != 0 || status.st_uid != getuid())
                continue;
            double time = (double)status.st_mtim.tv_sec + (double)status.st_mtim.tv_nsec / 1e9;
            if (time >= latest_time) {
                latest_log = *log;
                latest_time = time;
            }
        }
    }
    return latest_log;
}

struct workspace workspace_get_paths(struct workspace_roots roots, const char *label,
                                     const char *install_directory)
{
    const char *short_digest = str_ndup(digest_sha256_string(install_directory), 8);
    const char *directory = str_format("%s/%s-%s", roots.builds, label, short_digest);
    return (struct workspace){
        .directory = directory,
        .build = path_join(directory, "build"),
        .home = path_join(directory, "home"),
        .modules = path_join(directory, "modules"),
        .saved_install = path_join(directory, "install"),
        .temporary = path_join(roots.temporary, short_digest),
        .snapshot = path_join(directory, "recipe"),
        .log = path_join(directory, "build.log"),
        .fifo = path_join(directory, "jobs"),
        .checkpoint = path_join(directory, "checkpoint"),
    };
}

const char *workspace_move_to_trash(const struct workspace *workspace)
{
    const char *trash_directory = str_format("%s/.%s", path_dirname(workspace->directory),
                                             path_basename(workspace->directory));
    // The rename fails if a killed run has left its trash there. workspace_create() removes
    // whatever the deletion leaves.
    struct error ignored;
    if (rename(workspace->directory, trash_directory) != 0)
        (void)tree_remove(workspace->directory, &ignored);
    return trash_directory;
}

[[nodiscard]] static bool check_capacity(const char *root, long long source_bytes,
                                         struct error *error)
{
    struct capacity capacity = get_capacity(root);
    long long required_bytes = MIN_SIZE_FACTOR * source_bytes + OVERHEAD_BYTES;
    if (capacity.free_space < required_bytes) {
        error_set(error, STATUS_HOST,
                  "%s has %lld MiB free, and this build needs at least %lld MiB", root,
                  capacity.free_space >> 20, required_bytes >> 20);
        return fail_with_hint(error,
                              "free some space, or choose another directory with --buildpath");
    }
    if (capacity.free_memory < required_bytes) {
        error_set(error, STATUS_HOST,
                  "%s is kept in memory, the job's memory limit leaves %lld MiB, and this build "
                  "needs at least %lld MiB",
                  root, capacity.free_memory >> 20, required_bytes >> 20);
        return fail_with_hint(
            error, "request more memory, or choose a directory on a disk with --buildpath");
    }
    return true;
}

bool workspace_create(const struct workspace *workspace, long long source_bytes,
                      struct error *error)
{
    if (!tree_remove(workspace->directory, error) || !tree_remove(workspace->temporary, error))
        return false;
    if (!check_capacity(path_dirname(workspace->directory), source_bytes, error))
        return false;
    string_list directories =
        STRING_LIST(workspace->build, workspace->home, workspace->modules, workspace->temporary);
    EACH (directory, directories)
        if (!directory_create(*directory, error))
            return false;
    if (mkfifo(workspace->fifo, 0600) != 0)
        return fail_system(error, "cannot create the FIFO %s", workspace->fifo);
    return true;
}
