#include "worker/ld_wrapper_env.h"

#include "base/path.h"

#define HOST_LIBRARY_DIRECTORIES                                                                   \
    "/lib /lib32 /lib64 /libx32 /usr/lib /usr/lib32 /usr/lib64 /usr/libx32"

string_list linker_get_module_roots(kv_list environment)
{
    string_list roots = {};
    EACH (variable, environment) {
        if (!str_starts_with(*variable, "EBROOT") || kv_get_value(*variable)[0] != '/')
            continue;
        const char *root = path_realpath(kv_get_value(*variable));
        if (root && !is_word_in(root, "/ /usr " HOST_LIBRARY_DIRECTORIES))
            PUSH(roots, root);
    }
    return roots;
}

bool linker_is_host_directory(const char *directory, string_list module_roots)
{
    EACH (root, module_roots)
        if (path_is_within(path_dirname(directory), *root))
            return false;
    string_list host_directories = str_split(HOST_LIBRARY_DIRECTORIES, " ");
    EACH (host_directory, host_directories)
        if (path_is_within(directory, *host_directory))
            return true;
    return false;
}
