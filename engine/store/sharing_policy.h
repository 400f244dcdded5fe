// The one policy for who may read and change installations, modulefiles, sources, locks and logs.
#pragma once

#include "base/error.h"

struct sharing_request {
    const char *directory; // the software directory, which need not exist yet
    const char *group;     // a name or a number; nullptr if no group is configured
    const char *umask;     // in octal; nullptr if no umask is configured
    int group_writable;    // 0 or 1, or -1 to derive it from `directory`
};

// Sets this process's umask, and the group of the files that it creates, according to `request`.
// Fails if the group does not exist, if the user is not a member of it, or if the umask is invalid.
[[nodiscard]] bool sharing_apply_policy(struct sharing_request request, struct error *error);
