#include "sandbox/devices.h"

#include "base/directory.h"
#include "base/path.h"

#include <fnmatch.h>

static const char *const accelerator_patterns[] = {
    "/dev/nvidia*",    "/dev/gdrdrv", "/dev/kfd",   "/dev/dri",   "/dev/accel", "/dev/dxg",
    "/dev/infiniband", "/dev/cxi*",   "/dev/hfi1*", "/dev/xpmem", "/dev/knem",
};

bool devices_is_accelerator(const char *path)
{
    for (size_t i = 0; i < COUNT_OF(accelerator_patterns); i++)
        if (fnmatch(accelerator_patterns[i], path, FNM_PATHNAME | FNM_LEADING_DIR) == 0)
            return true;
    return false;
}

string_list devices_find_accelerators(void)
{
    string_list names = directory_list_names("/dev"), paths = {};
    EACH (name, names)
        if (devices_is_accelerator(path_join("/dev", *name)))
            PUSH(paths, path_join("/dev", *name));
    return paths;
}
