#include "install/package_paths.h"

#include "base/path.h"
#include "module/modulefile_parser.h"
#include "store/record.h"

struct install_paths package_get_install_paths(const struct package *package,
                                               const struct store *store)
{
    return store_get_install_paths(store, package->name, package->version,
                                   package_get_module_relative_path(package));
}

struct install_paths package_find_install_paths(const struct package *package,
                                                const struct store *store)
{
    if (package->version && !package->is_external) {
        struct install_paths paths = package_get_install_paths(package, store);
        if (package_writes_module(package) || !package->modulefile ||
            str_equal(package->modulefile, paths.modulefile) ||
            (package->is_alias && is_file(paths.modulefile)))
            return paths;
    }
    if (!package->modulefile || package->is_alias)
        return (struct install_paths){};
    const char *root = modulefile_read_info(package->modulefile).root;
    if (!root || !record_is_expected(root))
        return (struct install_paths){};
    struct store other_store = *store;
    other_store.software_directory = path_dirname(path_dirname(root));
    struct install_paths paths =
        store_get_install_paths(&other_store, path_basename(path_dirname(root)),
                                path_basename(root), package_get_module_relative_path(package));
    paths.modulefile = package->modulefile;
    return paths;
}
