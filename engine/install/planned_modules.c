#include "install/planned_modules.h"

#include "base/directory.h"
#include "base/file.h"
#include "base/path.h"
#include "install/module_load_cache.h"
#include "module/lmod.h"
#include "module/loaded_modules.h"

// Creates in `directory` the missing symlinks to the planned modulefiles of `mismatches`.
[[nodiscard]] static bool link_modulefiles(module_mismatch_list mismatches, const char *directory,
                                           size_t *new_link_count, struct error *error)
{
    *new_link_count = 0;
    EACH (mismatch, mismatches) {
        const char *suffix = str_ends_with(mismatch->planned_path, ".lua") ? ".lua" : "";
        const char *link = str_format("%s/%s%s", directory, mismatch->name, suffix);
        if (is_symlink(link))
            continue;
        if (!symlink_create(mismatch->planned_path, link, error))
            return false;
        ++*new_link_count;
    }
    return true;
}

bool planned_modules_load(int load_cache_file, string_list commands, kv_list planned_modulefiles,
                          const struct workspace *workspace, kv_list *environment,
                          struct error *error)
{
    kv_list initial_environment = *environment;
    const char *directory = path_join(workspace->directory, "planned-modules");
    if (!tree_remove(directory, error) ||
        !load_cache_run_lmod(load_cache_file, commands, environment, error))
        return false;

    // The priority keeps the directory ahead of those that the modules prepend.
    string_list retry_commands =
        STRING_LIST(str_format("use --priority 1000 %s", shell_quote(directory)));
    string_list_add_all(&retry_commands, commands);
    // A planned modulefile can load further shadowed ones, which the next iteration finds.
    for (;;) {
        size_t new_link_count;
        if (!link_modulefiles(loaded_modules_find_mismatches(planned_modulefiles, *environment),
                              directory, &new_link_count, error))
            return false;
        if (!new_link_count)
            return loaded_modules_check_paths(planned_modulefiles, *environment, error);
        *environment = initial_environment;
        if (!lmod_run_commands(retry_commands, environment, error))
            return false;
    }
}
