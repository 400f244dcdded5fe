#include "base/path.h"

#include <limits.h>
#include <pwd.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

const char *path_join(const char *directory, const char *name)
{
    if (name[0] == '/')
        return name;
    if (!*name)
        return directory;
    return str_join_pair(directory, str_ends_with(directory, "/") ? "" : "/", name);
}

const char *path_dirname(const char *path)
{
    const char *slash = strrchr(path, '/');
    if (!slash)
        return ".";
    return slash == path ? "/" : str_ndup(path, (size_t)(slash - path));
}

const char *path_basename(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

const char *path_make_absolute(const char *path)
{
    char working_directory[PATH_MAX];
    if (path[0] != '/' && getcwd(working_directory, sizeof working_directory))
        path = path_join(working_directory, path);
    if (path[0] == '/' && !strstr(path, "//") && !strstr(path, "/.") && !str_ends_with(path, "/"))
        return str_dup(path);
    const char *result = "/";
    string_list components = str_split(path, "/");
    EACH (component, components) {
        if (str_equal(*component, "..")) {
            // The parent of a link is the parent of its target.
            const char *target = is_symlink(result) ? path_realpath(result) : nullptr;
            result = path_dirname(target ? target : result);
        } else if (!str_equal(*component, ".")) {
            result = path_join(result, *component);
        }
    }
    return result;
}

const char *path_realpath(const char *path)
{
    char resolved[PATH_MAX];
    return realpath(path, resolved) ? str_dup(resolved) : nullptr;
}

bool path_is_within(const char *path, const char *directory)
{
    size_t length = str_equal(directory, "/") ? 0 : strlen(directory);
    return strncmp(path, directory, length) == 0 && (!path[length] || path[length] == '/');
}

bool path_escapes(const char *path)
{
    return path[0] == '/' || str_equal(path, "..") || str_starts_with(path, "../") ||
           str_ends_with(path, "/..") || strstr(path, "/../");
}

const char *path_find_program(const char *name, const char *search_path)
{
    string_list directories = str_split(search_path, ":");
    EACH (directory, directories) {
        const char *candidate = path_join(*directory, name);
        if (access(candidate, X_OK) == 0 && is_file(candidate))
            return candidate;
    }
    return nullptr;
}

const char *path_get_home(void)
{
    const char *home = getenv("HOME");
    if (str_is_nonempty(home))
        return home;
    const struct passwd *account = getpwuid(getuid());
    return account ? str_dup(account->pw_dir) : "/";
}

bool path_exists(const char *path)
{
    struct stat status;
    return lstat(path, &status) == 0;
}

bool is_file(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode);
}

bool is_directory(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

bool is_symlink(const char *path)
{
    struct stat status;
    return lstat(path, &status) == 0 && S_ISLNK(status.st_mode);
}

const char *path_find_existing_ancestor(const char *path)
{
    while (access(path, F_OK) != 0 && !str_equal(path, "/"))
        path = path_dirname(path);
    return path;
}

static const char *get_program_directory(void)
{
    static thread_local char program[PATH_MAX];
    if (!*program && readlink("/proc/self/exe", program, sizeof program - 1) < 0)
        return ".";
    const char *directory = path_dirname(program);
    return str_ends_with(directory, "/libexec") ? path_dirname(directory) : directory;
}

const char *path_get_bundled(const char *name)
{
    return path_make_absolute(
        str_format("%s/%s/%s", get_program_directory(), ROOT_FROM_PROGRAM, name));
}

const char *path_get_helper(const char *name)
{
    return str_format("%s/libexec/%s", get_program_directory(), name);
}

const char *path_find_tool(const char *name)
{
    return path_find_program(name,
                             str_format("%s:/usr/bin:%s", getenv("PATH") ? getenv("PATH") : "",
                                        path_get_helper(BUNDLED_TOOLS_DIRECTORY)));
}

const char *path_get_in_user_cache(const char *name)
{
    const char *cache_home = getenv("XDG_CACHE_HOME");
    return path_make_absolute(str_format(
        "%s/eb-lite/%s",
        str_is_nonempty(cache_home) ? cache_home : path_join(path_get_home(), ".cache"), name));
}
