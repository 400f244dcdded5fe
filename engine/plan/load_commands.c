#include "plan/load_commands.h"

#include "base/path.h"
#include "module/alias.h"

static void add_to_closure(struct map *visited, package_list *closure,
                           const struct package *package, bool follows_third_party)
{
    if (map_get(visited, package->module))
        return;
    map_put(visited, package->module, package);
    if (follows_third_party || !package->is_third_party)
        EACH (dependency, package->runtime_dependencies)
            add_to_closure(visited, closure, *dependency, follows_third_party);
    PUSH(*closure, package);
}

static package_list compute_closure(package_list packages, bool follows_third_party)
{
    struct map visited = {};
    package_list closure = {};
    EACH (package, packages)
        add_to_closure(&visited, &closure, *package, follows_third_party);
    return closure;
}

package_list load_get_closure(package_list packages)
{
    return compute_closure(packages, true);
}

package_list load_get_known_closure(package_list packages)
{
    package_list closure = compute_closure(packages, false), known = {};
    EACH (member, closure)
        if (!(*member)->is_external)
            PUSH(known, *member);
    return known;
}

kv_list load_get_modulefiles(package_list packages, const char *module_root)
{
    struct map by_load_name = {};
    EACH (package, packages)
        map_put(&by_load_name, (*package)->load_name, *package);
    kv_list modulefiles = {};
    package_list closure = load_get_known_closure(packages);
    EACH (entry, closure) {
        const struct package *member = *entry;
        const struct package *preferred = map_get(&by_load_name, member->load_name);
        if (member->is_alias || (preferred && preferred != member))
            continue;
        bool is_new = package_writes_module(member) || !member->modulefile;
        kv_list_add(
            &modulefiles, member->load_name,
            is_new ? str_format("%s/%s.lua", module_root, package_get_module_relative_path(member))
                   : member->modulefile);
    }
    return modulefiles;
}

// Returns the root of the module tree that contains `package`, which is `module_root` unless the
// package is kept from another tree.
static const char *get_module_root(const struct package *package, const char *module_root)
{
    if (package_writes_module(package) || !package->modulefile)
        return module_root;
    if (package->alias && !package->alias->directory) // the alias is valid in any directory
        return package->alias_target ? get_module_root(package->alias_target, module_root)
                                     : module_root;
    const char *path = package->alias ? path_join(package->alias->directory, package->load_name)
                                      : str_remove_suffix(package->modulefile, ".lua");
    const char *relative_path =
        str_remove_suffix(package_get_module_relative_path(package), ALIAS_FILE_SUFFIX);
    // The package may be in a flat module tree that is used together with a hierarchy.
    if (!str_ends_with(path, relative_path))
        relative_path = package->load_name;
    return str_remove_suffix(path, str_format("/%s", relative_path));
}

const char *load_get_module_directory(const struct package *package, const char *module_root)
{
    if (package->alias_target && package->alias && !package->alias->directory)
        return load_get_module_directory(package->alias_target, module_root);
    const char *root = get_module_root(package, module_root);
    const char *level = package->hierarchy_level ? path_join(root, package->hierarchy_level) : root;
    return root == module_root || path_is_within(package->modulefile, level) ? level : root;
}

static void add_with_parents(struct map *loads, const struct package *package)
{
    if (package->parent)
        add_with_parents(loads, package->parent);
    map_put(loads, package->module, package);
}

// Adds a command that loads the packages of `loads` from the entry `first_index` on.
static void add_load_command(string_list *commands, const struct map *loads, size_t first_index)
{
    string_list names = {};
    for (size_t i = first_index; i < loads->entries.count; i++)
        PUSH(names,
             shell_quote(((const struct package *)loads->entries.items[i].value)->load_name));
    if (names.count)
        PUSH(*commands, str_format("load %s", string_list_join(names, " ")));
}

// Returns the commands that make the hierarchy levels of `packages` visible, and adds the parents
// that they load to `loads`. A site's compiler adds only the site's directory for its level to
// MODULEPATH, so the user's directory needs a `use` command.
static string_list get_modulepath_commands(package_list packages, const char *module_root,
                                           struct map *loads)
{
    string_list commands = {};
    bool is_hierarchical = false;
    EACH (package, packages)
        is_hierarchical |= (*package)->hierarchy_level != nullptr; // an external module has none
    package_list closure = is_hierarchical ? load_get_closure(packages) : (package_list){};
    EACH (entry, closure) {
        const struct package *package = *entry;
        if (!package->parent || str_equal(get_module_root(package, module_root),
                                          get_module_root(package->parent, module_root)))
            continue;
        size_t first_index = loads->entries.count;
        add_with_parents(loads, package->parent);
        add_load_command(&commands, loads, first_index);
        string_list_add_unique(
            &commands,
            str_format("use %s", shell_quote(load_get_module_directory(package, module_root))));
    }
    return commands;
}

// Returns the commands that make the packages of `visible` loadable, and then load `loaded`.
static string_list build_commands(package_list visible, package_list loaded,
                                  const char *module_root)
{
    struct map loads = {};
    string_list commands = get_modulepath_commands(visible, module_root, &loads);
    size_t first_index = loads.entries.count;
    EACH (package, loaded)
        add_with_parents(&loads, *package);
    add_load_command(&commands, &loads, first_index);
    return commands;
}

string_list load_get_commands(package_list packages, const char *module_root)
{
    return build_commands(packages, packages, module_root);
}

string_list load_get_setup_commands(const struct package *package, const char *module_root)
{
    return build_commands(package_make_singleton_list(package),
                          package->parent ? package_make_singleton_list(package->parent)
                                          : (package_list){},
                          module_root);
}

string_list load_get_shell_lines(package_list packages, const char *module_root, string_list stack)
{
    string_list lines = {}, directories = {}, commands = load_get_commands(packages, module_root);
    if (stack.count)
        lines = STRING_LIST("module --force purge",
                            str_format("module load %s", string_list_join(stack, " ")));
    // The dependencies of third-party modules are skipped, since the resolver may have found them
    // in a directory that only the caller's loaded compiler adds to MODULEPATH.
    package_list closure = compute_closure(packages, false);
    for (size_t i = closure.count; i-- > 0;)
        if (!closure.items[i]->is_external && !closure.items[i]->parent)
            string_list_add_unique(&directories,
                                   load_get_module_directory(closure.items[i], module_root));
    for (size_t i = directories.count; i-- > 0;) // `module use` prepends
        PUSH(lines, str_format("module use %s", shell_quote(directories.items[i])));
    EACH (command, commands)
        PUSH(lines, str_format("module %s", *command));
    return lines;
}

package_list load_get_direct_dependencies(const struct package *package)
{
    if (!package->hierarchy_level)
        return package->runtime_dependencies;
    struct map loads = {};
    package_list loaded = package->parent
                              ? load_get_closure(package_make_singleton_list(package->parent))
                              : (package_list){};
    EACH (member, loaded)
        map_put(&loads, (*member)->module, *member);
    EACH (dependency, package->runtime_dependencies) {
        // The toolchain's module would load the parents again, so its components replace it.
        bool is_toolchain = package->parent && dependency == package->runtime_dependencies.items &&
                            *dependency != package->parent;
        package_list components = is_toolchain ? (*dependency)->runtime_dependencies
                                               : package_make_singleton_list(*dependency);
        EACH (component, components)
            add_with_parents(&loads, *component);
    }
    package_list dependencies = {};
    for (size_t i = loaded.count; i < loads.entries.count; i++)
        PUSH(dependencies, (const struct package *)loads.entries.items[i].value);
    return dependencies;
}
