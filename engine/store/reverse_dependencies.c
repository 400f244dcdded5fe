#include "store/reverse_dependencies.h"

#include "base/directory.h"
#include "base/parallel.h"
#include "base/path.h"
#include "module/alias.h"
#include "module/modulefile_parser.h"
#include "module/references/references.h"
#include "recipe/naming.h"
#include "store/active_runs.h"
#include "store/closure.h"

#include <fnmatch.h>
#include <stdlib.h>

// The name under which an active run or a queued job is reported as a dependent.
constexpr char ACTIVE_RUN_NAME[] = "an installation in progress";

// A hidden module is the same installation as the visible one, so all keys are visible names.
struct dependent_scan {
    struct map by_module;        // flat module name to installation
    struct map by_relative_path; // modulefile path below the store's module root to installation
    struct map by_name;          // NAME, and NAME/VERSION of a hierarchy, to installation_list
    const char *real_store_root; // the store's module root, with symbolic links resolved
    string_list module_path;
    string_list other_roots;   // the entries of `module_path` that are outside the store
    alias_list global_aliases; // from modulerc files outside the module trees

    const char *root; // the module tree that is being scanned
    bool is_store_root;
};

// The modules that one modulefile refers to.
struct modulefile_references {
    struct dependent dependent;
    string_list patterns;    // module names, which may contain wildcards
    const char *link_target; // if the modulefile is a symbolic link; otherwise nullptr
    bool inherits;           // it loads the next modulefile of its own name
};
typedef LIST(struct modulefile_references) modulefile_references_list;

// Returns the path of the modulefile of `installation`, without its suffix and with a visible name.
static const char *get_module_path(const struct installation *installation)
{
    const char *path = str_remove_suffix(installation->paths.modulefile, ".lua");
    return module_get_visible_name(str_remove_suffix(path, ALIAS_FILE_SUFFIX));
}

static struct installation *find_by_module(const struct dependent_scan *scan, const char *module)
{
    return map_get(&scan->by_module, module_get_visible_name(module));
}

// Does nothing if `installation` is nullptr, is the dependent itself, or already has `dependent`.
static void add_dependent(struct installation *installation, struct dependent dependent)
{
    if (!installation || installation == dependent.installation ||
        map_get(&installation->dependent_names, dependent.module))
        return;
    map_put(&installation->dependent_names, dependent.module, installation);
    PUSH(installation->dependents, dependent);
}

// If `path` is a modulerc file, returns the modules that only eb-lite's alias packages point to.
// The records of those packages state the dependency, so the file itself is no dependent.
static string_list list_recorded_alias_targets(const char *path)
{
    const char *directory = path_dirname(path);
    if (!string_list_contains(alias_list_modulerc_files(directory), path))
        return (string_list){};
    string_list recorded = {}, unrecorded = {};
    alias_list aliases = alias_parse_file(path, path_basename(directory));
    EACH (alias, aliases) {
        const char *version = path_basename(alias->name);
        if (is_file(str_format("%s/%s%s", directory, version, ALIAS_FILE_SUFFIX)))
            PUSH(recorded, alias->target);
        else if (!str_equal(version, "default"))
            PUSH(unrecorded, alias->target);
    }
    string_list targets = {};
    EACH (target, recorded)
        if (!string_list_contains(unrecorded, *target))
            PUSH(targets, *target);
    return targets;
}

// Sets the patterns of `result` and its `inherits` flag from the modulefile `path`.
static void read_patterns(const char *path, struct modulefile_references *result)
{
    struct arena_mark mark = arena_get_mark();
    struct module_references references = references_read(path, result->dependent.module);
    string_list excluded = list_recorded_alias_targets(path);
    result->inherits = references.inherits;
    EACH (pattern, references.patterns)
        if (!string_list_contains(excluded, *pattern))
            PUSH(result->patterns, *pattern);
    // The patterns are copied out of the arena, so that the file's text and tokens can be released.
    char *joined_patterns = strdup(string_list_join(result->patterns, "\n"));
    if (!joined_patterns)
        return;
    arena_release(mark);
    result->patterns = str_split(joined_patterns, "\n");
    free(joined_patterns);
}

// Appends to `results` the references of each modulefile at or below `entry` of `directory`.
// Unreadable files and directories are skipped.
static void collect_references(const struct dependent_scan *scan, const char *directory,
                               struct directory_entry entry, modulefile_references_list *results)
{
    const char *path = path_join(directory, entry.name);
    if (S_ISDIR(entry.type)) {
        directory_entry_list children = directory_list_entries(path);
        EACH (child, children)
            collect_references(scan, path, *child, results);
        return;
    }
    if (str_ends_with(path, "~")) // Lmod ignores such files
        return;
    const char *module = str_remove_suffix(path + strlen(scan->root) + 1, ".lua");
    struct modulefile_references references = {.dependent.module = module};
    if (scan->is_store_root)
        references.dependent.installation =
            map_get(&scan->by_relative_path, module_get_visible_name(module));
    if (S_ISLNK(entry.type) && !str_equal(path_basename(module), "default"))
        references.link_target = path_realpath(path);
    read_patterns(path, &references);
    PUSH(*results, references);
}

// If there is no exact match, Lmod resolves NAME/1.2 to NAME/1.2.3 or NAME/1.2-suffix.
static bool matches_version(const char *pattern, const char *module)
{
    return fnmatch(pattern, module, 0) == 0 ||
           fnmatch(str_format("%s[-._]*", pattern), module, 0) == 0;
}

// Returns the NAME/VERSION by which `installation` is loaded in a module hierarchy.
static const char *get_short_module_name(const struct installation *installation)
{
    return path_join(installation->name, path_basename(get_module_path(installation)));
}

static void add_version_matches(installation_list *matches, installation_list candidates,
                                const char *pattern)
{
    EACH (candidate, candidates)
        if (matches_version(pattern, module_get_visible_name((*candidate)->module)) ||
            matches_version(pattern, get_short_module_name(*candidate)))
            PUSH(*matches, *candidate);
}

// Returns the installation whose modulefile is the absolute `path`, in which ".lua" is optional, or
// nullptr.
static struct installation *find_by_modulefile(const struct dependent_scan *scan, const char *path)
{
    const char *directory = path_realpath(path_dirname(path));
    const char *root = scan->real_store_root;
    if (!directory || !root || !path_is_within(directory, root))
        return nullptr;
    const char *real_path = str_remove_suffix(path_join(directory, path_basename(path)), ".lua");
    return map_get(&scan->by_relative_path, module_get_visible_name(real_path + strlen(root) + 1));
}

static installation_list find_exact_matches(const struct dependent_scan *scan,
                                            const char *visible_name)
{
    installation_list matches = {};
    struct installation *installation = map_get(&scan->by_module, visible_name);
    if (!installation)
        installation = map_get(&scan->by_relative_path, visible_name);
    if (installation)
        PUSH(matches, installation);
    const installation_list *named_installations = map_get(&scan->by_name, visible_name);
    for (size_t i = 0; named_installations && i < named_installations->count; i++)
        PUSH(matches, named_installations->items[i]);
    return matches;
}

// Returns the installations that Lmod can load for `pattern`.
static installation_list find_matches(const struct dependent_scan *scan, const char *pattern)
{
    const char *visible_pattern = module_get_visible_name(pattern);
    installation_list matches = find_exact_matches(scan, visible_pattern);
    if (matches.count)
        return matches;

    const char *name = str_ndup(visible_pattern, strcspn(visible_pattern, "/"));
    if (strchr(name, '*')) {
        if (!strchr(visible_pattern, '/'))
            visible_pattern = str_format("%s*", visible_pattern);
        EACH (entry, scan->by_name.entries)
            if (!strchr(entry->key, '/'))
                add_version_matches(&matches, *(installation_list *)entry->value, visible_pattern);
        return matches;
    }
    const installation_list *versions = map_get(&scan->by_name, name);
    if (versions && !modulefile_find(scan->module_path, pattern))
        add_version_matches(&matches, *versions, visible_pattern);
    return matches;
}

// Removes ".lua" from `pattern`, and reduces each way to request a default version to the bare
// name.
static const char *normalize_pattern(const char *pattern)
{
    pattern = str_remove_suffix(str_remove_suffix(pattern, "/"), ".lua");
    return str_remove_suffix(str_ndup(pattern, strcspn(pattern, "@")), "/default");
}

// A module outside the store does not need an installation if the other module trees also have a
// match for `pattern`.
static bool is_provided_outside_store(const struct dependent_scan *scan, const char *pattern)
{
    if (scan->is_store_root)
        return false;
    if (modulefile_find(scan->other_roots, pattern))
        return true;
    if (strchr(pattern, '*') || (strchr(pattern, '/') && map_get(&scan->by_name, pattern)))
        return false;
    const char *name = str_ndup(pattern, strcspn(pattern, "/"));
    string_list versions = modulefile_list_versions(scan->other_roots, name, false);
    EACH (version, versions)
        if (str_equal(name, pattern) || matches_version(pattern, path_join(name, *version)))
            return true;
    return false;
}

// Adds `dependent` to each installation that `pattern` can load. `recorded_dependencies` are those
// of `dependent`; if one of them matches, it is known which of several builds of a name is loaded.
static void add_pattern_dependent(const struct dependent_scan *scan, struct dependent dependent,
                                  const struct map *recorded_dependencies, const char *pattern)
{
    if (*pattern == '/') {
        add_dependent(find_by_modulefile(scan, pattern), dependent);
        return;
    }
    pattern = normalize_pattern(pattern);
    installation_list matches = find_matches(scan, pattern);
    if (!matches.count || is_provided_outside_store(scan, pattern))
        return;
    EACH (match, matches)
        if (map_get(recorded_dependencies, module_get_visible_name((*match)->module)))
            return;
    EACH (match, matches)
        add_dependent(*match, dependent);
}

// Returns `pattern`, followed by the names that it stands for directly or indirectly in `aliases`.
static string_list expand_aliases(alias_list aliases, const char *pattern)
{
    string_list names = STRING_LIST(pattern);
    for (size_t i = 0; i < names.count; i++)
        EACH (alias, aliases)
            if (str_equal(alias->name, names.items[i]))
                string_list_add_unique(&names, alias->target);
    return names;
}

// Adds one modulefile as a dependent to each installation in its `references`.
static void add_modulefile_dependent(const struct dependent_scan *scan,
                                     const struct modulefile_references *references)
{
    struct dependent dependent = references->dependent;
    const struct installation *owner = dependent.installation;
    struct map recorded_dependencies = {};
    // In a hierarchy, a modulefile's name differs from the flat name of its installation.
    if (owner && !str_equal(module_get_visible_name(dependent.module),
                            module_get_visible_name(owner->module))) {
        dependent.module = owner->module;
        recorded_dependencies = inventory_get_closure(owner, &scan->by_module);
    }
    if (references->link_target)
        add_dependent(find_by_modulefile(scan, references->link_target), dependent);
    if (references->inherits)
        add_dependent(find_by_module(scan, dependent.module), dependent);
    EACH (pattern, references->patterns) {
        string_list names = expand_aliases(scan->global_aliases, *pattern);
        EACH (name, names)
            add_pattern_dependent(scan, dependent, &recorded_dependencies, *name);
    }
}

struct modulefile_scan {
    const struct dependent_scan *scan;
    directory_entry_list entries;           // of the module tree's root
    modulefile_references_list *references; // a list for each of `entries`
};

// A parallel job that reads the entry at `index` of the struct modulefile_scan `context`.
static void scan_root_entry(size_t index, void *context)
{
    const struct modulefile_scan *tree = context;
    collect_references(tree->scan, tree->scan->root, tree->entries.items[index],
                       &tree->references[index]);
}

// Adds each modulefile below `root` as a dependent to the installations that it refers to.
static void scan_module_tree(struct dependent_scan *scan, const char *root)
{
    scan->root = root;
    scan->is_store_root = str_equal(root, scan->real_store_root);
    directory_entry_list entries = directory_list_entries(root);
    struct modulefile_scan tree = {
        .scan = scan,
        .entries = entries,
        .references = arena_allocate(entries.count * sizeof(modulefile_references_list)),
    };
    parallel_for_each(entries.count, entries.count / DIRECTORIES_PER_THREAD, scan_root_entry,
                      &tree);
    for (size_t i = 0; i < entries.count; i++)
        EACH (references, tree.references[i])
            add_modulefile_dependent(scan, references);
}

// Adds `installation` as a dependent to the installations that its record names.
// `real_software_directory` is nullptr if that directory does not exist.
static void add_recorded_dependent(const struct dependent_scan *scan,
                                   const char *real_software_directory,
                                   struct installation *installation)
{
    struct dependent dependent = {.module = installation->module, .installation = installation};
    EACH (module, installation->dependencies)
        add_dependent(find_by_module(scan, *module), dependent);
    // A build dependency is needed at run time too if a program finds a library there by its RPATH.
    EACH (library, installation->dependency_libraries) {
        if (!real_software_directory || !path_is_within(*library, real_software_directory))
            continue;
        string_list components = str_split(*library + strlen(real_software_directory), "/");
        if (components.count < 2)
            continue;
        const char *module = path_join(components.items[0], components.items[1]);
        add_dependent(map_get(&scan->by_module, module), dependent);
    }
}

static void index_by_name(struct dependent_scan *scan, const char *name,
                          struct installation *installation)
{
    installation_list *named_installations =
        map_get_or_create(&scan->by_name, name, sizeof *named_installations);
    PUSH(*named_installations, installation);
}

// Adds `installation` to the `by_name` and `by_relative_path` maps of `scan`.
static void index_installation(struct dependent_scan *scan, const char *store_root,
                               struct installation *installation)
{
    index_by_name(scan, installation->name, installation);
    index_by_name(scan, get_short_module_name(installation), installation);
    if (!path_is_within(installation->paths.modulefile, store_root))
        return;
    size_t root_length = strlen(module_get_visible_name(store_root));
    map_put(&scan->by_relative_path, get_module_path(installation) + root_length + 1, installation);
}

static alias_list read_global_aliases(void)
{
    string_list modulerc_paths = alias_get_site_files();
    string_list_add_all(&modulerc_paths, alias_list_modulerc_files(path_get_home()));
    alias_list all_aliases = {};
    EACH (path, modulerc_paths) {
        alias_list aliases = alias_parse_file(*path, "");
        EACH (alias, aliases)
            PUSH(all_aliases, *alias);
    }
    return all_aliases;
}

// Returns the canonical paths of the entries of `module_path` outside the modules directory of
// `store`. The module class directories inside it contain only links to the store's modulefiles.
static string_list list_other_roots(const struct store *store, string_list module_path)
{
    const char *modules_directory = path_realpath(store->modules_directory);
    string_list roots = {};
    EACH (entry, module_path) {
        const char *root = path_realpath(*entry);
        if (root && !(modules_directory && path_is_within(root, modules_directory)))
            string_list_add_unique(&roots, root);
    }
    return roots;
}

void inventory_find_dependents(installation_list installations, const struct store *store,
                               string_list module_path, string_list queued_modules)
{
    const char *store_root = store_get_module_root(store);
    struct dependent_scan scan = {
        .by_module = inventory_index_by_module(installations),
        .real_store_root = path_realpath(store_root),
        .module_path = module_path,
        .other_roots = list_other_roots(store, module_path),
        .global_aliases = read_global_aliases(),
    };
    EACH (installation, installations)
        index_installation(&scan, store_root, *installation);

    const char *real_software_directory = path_realpath(store->software_directory);
    EACH (installation, installations)
        add_recorded_dependent(&scan, real_software_directory, *installation);

    string_list modules_in_use = active_runs_collect_and_prune(store);
    string_list_add_all(&modules_in_use, queued_modules);
    EACH (module, modules_in_use)
        add_dependent(find_by_module(&scan, *module),
                      (struct dependent){.module = ACTIVE_RUN_NAME});

    if (scan.real_store_root)
        scan_module_tree(&scan, scan.real_store_root);
    EACH (root, scan.other_roots)
        scan_module_tree(&scan, *root);
}

enum gc_state { GC_VISITING, GC_NEEDED, GC_GARBAGE };

// Returns whether `installation` must stay. If not, appends it to `garbage`, after its dependents.
// `states` maps each visited module to its enum gc_state.
static bool mark_installation(struct installation *installation, struct map *states,
                              installation_list *garbage)
{
    enum gc_state *state = map_get(states, installation->module);
    if (state)
        return *state != GC_GARBAGE; // modules that load each other stay
    state = NEW(enum gc_state);
    *state = GC_VISITING;
    map_put(states, installation->module, state);
    bool is_needed = installation->requested;
    for (size_t i = 0; !is_needed && i < installation->dependents.count; i++) {
        struct installation *dependent = installation->dependents.items[i].installation;
        is_needed = !dependent || mark_installation(dependent, states, garbage);
    }
    *state = is_needed ? GC_NEEDED : GC_GARBAGE;
    if (!is_needed)
        PUSH(*garbage, installation);
    return is_needed;
}

installation_list inventory_find_garbage(installation_list installations)
{
    struct map states = {};
    installation_list garbage = {};
    EACH (installation, installations)
        mark_installation(*installation, &states, &garbage);
    return garbage;
}
