#include "worker/linkage/path_trace.h"

#include "base/file.h"
#include "base/path.h"

static constexpr int MAX_SYMLINKS = 40; // the kernel's limit for one path

static void follow_path(struct path_trace *trace, const char *path, int *symlink_count)
{
    if (path[0] == '/')
        trace->target = "/";
    string_list components = str_split(path, "/");
    EACH (component, components) {
        if (str_equal(*component, "."))
            continue;
        if (str_equal(*component, "..")) {
            trace->target = path_dirname(trace->target);
            continue;
        }
        const char *next = path_join(trace->target, *component);
        const char *link_target = symlink_read(next);
        PUSH(trace->visited, next);
        if (link_target && ++*symlink_count <= MAX_SYMLINKS)
            follow_path(trace, link_target, symlink_count);
        else
            trace->target = next;
    }
}

struct path_trace path_trace_resolve(const char *path)
{
    struct path_trace trace = {.target = "/"};
    int symlink_count = 0;
    follow_path(&trace, path, &symlink_count);
    return trace;
}

bool path_trace_enters(struct path_trace trace, string_list directories)
{
    EACH (path, trace.visited)
        EACH (directory, directories)
            if (path_is_within(*path, *directory))
                return true;
    return false;
}
