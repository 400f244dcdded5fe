#include "base/shared_group.h"

#include <sys/stat.h>
#include <unistd.h>

static gid_t shared_group = (gid_t)-1;

void file_set_shared_group(gid_t group)
{
    shared_group = group;
}

void file_apply_shared_group(const char *path)
{
    struct stat status;
    if (shared_group == (gid_t)-1 || lstat(path, &status) != 0)
        return;
    bool in_group = status.st_gid == shared_group || lchown(path, (uid_t)-1, shared_group) == 0;
    if (in_group && S_ISDIR(status.st_mode) && !(status.st_mode & S_ISGID))
        chmod(path, status.st_mode | S_ISGID);
}
