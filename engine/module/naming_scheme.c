#include "module/naming_scheme.h"

#include "base/path.h"

enum naming_scheme scheme_parse_name(const char *name)
{
    string_list names = str_split(SCHEME_NAMES, " ");
    for (size_t i = 0; i < names.count; i++)
        if (str_equal(names.items[i], name))
            return (enum naming_scheme)i;
    return SCHEME_FLAT;
}

// These names must match those of EasyBuild's HierarchicalMNS, on which sites' module trees depend.
const char *scheme_get_modulepath_extension(const char *name, const char *version,
                                            const char *module_class, const char *level)
{
    string_list components = str_split(level, "/");
    const char *compiler_name = nullptr, *compiler_version = nullptr;
    if (components.count > 2) {
        compiler_name = components.items[1];
        compiler_version = components.items[2];
    }
    if (compiler_name && str_equal(name, "CUDA"))
        return str_format("Compiler/%s-CUDA/%s-%s", str_remove_suffix(compiler_name, "core"),
                          compiler_version, version);
    if (str_equal(module_class, "compiler")) {
        bool is_intel = is_word_in(name, "intel-compilers iccifort icc ifort");
        return str_format("Compiler/%s/%s", is_intel ? "intel" : name, version);
    }
    if (compiler_name && (str_equal(module_class, "mpi") || str_equal(name, "NVHPC")))
        return str_format("MPI/%s/%s/%s/%s", compiler_name, compiler_version, name, version);
    if (str_equal(module_class, "toolchain") &&
        (str_starts_with(name, "Cray") || str_starts_with(name, "cpe")))
        return str_format("Toolchain/%s/%s", name, version);
    return nullptr;
}

string_list scheme_get_level_directories(string_list module_path, const char *level)
{
    if (!level || str_equal(level, CORE_LEVEL))
        return module_path;
    string_list directories = {};
    EACH (directory, module_path)
        if (str_equal(path_basename(*directory), CORE_LEVEL))
            PUSH(directories, path_join(path_dirname(*directory), level));
    return directories;
}

string_list scheme_get_top_directories(string_list module_path)
{
    string_list lower_roots = scheme_get_level_directories(module_path, "Compiler");
    string_list_add_all(&lower_roots, scheme_get_level_directories(module_path, "MPI"));
    string_list_add_all(&lower_roots, scheme_get_level_directories(module_path, "Toolchain"));
    string_list top_directories = {};
    EACH (directory, module_path) {
        bool is_lower_level = false;
        EACH (root, lower_roots)
            is_lower_level |= path_is_within(*directory, *root);
        if (!is_lower_level)
            PUSH(top_directories, *directory);
    }
    return top_directories;
}
