#include "store/sharing_policy.h"

#include "base/file.h"
#include "base/path.h"
#include "base/shared_group.h"

#include <grp.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static bool is_group_member(gid_t group)
{
    return getuid() == 0 || getegid() == group || group_member(group);
}

[[nodiscard]] static bool find_group(const char *name, gid_t *group, struct error *error)
{
    const struct group *entry = getgrnam(name);
    long long group_id = entry ? entry->gr_gid : 0;
    if (!entry && !str_parse_integer(name, &group_id))
        return fail(error, STATUS_OPTION, "--group: there is no group '%s'", name);
    *group = (gid_t)group_id;
    if (!is_group_member(*group))
        return fail(error, STATUS_OPTION, "--group: you are not a member of the group '%s'", name);
    return true;
}

[[nodiscard]] static bool parse_umask(const char *octal, mode_t *mask, struct error *error)
{
    char *end;
    unsigned long value = strtoul(octal, &end, 8);
    *mask = (mode_t)value;
    if (*end || value > 077)
        return fail(error, STATUS_OPTION,
                    "--umask must be an octal number from 000 to 077, not '%s'", octal);
    return true;
}

bool sharing_apply_policy(struct sharing_request request, struct error *error)
{
    struct stat ancestor = {};
    stat(path_find_existing_ancestor(request.directory), &ancestor);
    bool is_project_directory = (ancestor.st_mode & S_ISGID) && is_group_member(ancestor.st_gid);

    // A project's group gets the permissions on new files that it has on the directory, regardless
    // of the user's umask.
    mode_t mask = (umask(0) & 077) | S_IWGRP | S_IWOTH;
    if (is_project_directory)
        mask &= ~(ancestor.st_mode & S_IRWXG);
    gid_t group = is_project_directory ? ancestor.st_gid : (gid_t)-1;

    // The umask is 0 at this point, so it must be set even if `request` is invalid.
    bool is_valid = true;
    if (request.group) {
        mask = (mask & ~(mode_t)(S_IRGRP | S_IXGRP)) | S_IRWXO;
        is_valid = find_group(request.group, &group, error);
    }
    if (is_valid && request.umask)
        is_valid = parse_umask(request.umask, &mask, error);
    if (request.group_writable >= 0)
        mask = request.group_writable ? mask & ~(mode_t)S_IRWXG : mask | S_IWGRP;
    umask(mask);
    file_set_shared_group(group);
    return is_valid;
}
