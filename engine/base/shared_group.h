// The Unix group that receives the files which this process creates in a shared prefix.
#pragma once

#include <sys/types.h>

// Sets the `group` for all later calls of file_apply_shared_group(); -1 means none.
void file_set_shared_group(gid_t group);
// Tries to assign `path` to the shared group, if one is set. A directory also gets the setgid bit.
// Does not follow a symlink.
void file_apply_shared_group(const char *path);
