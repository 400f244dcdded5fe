#include "module/alias.h"

#include "base/lua_quote.h"
#include "base/map.h"
#include "base/path.h"

#include <stdlib.h>

constexpr int MAX_ALIAS_DEPTH = 16;

string_list alias_list_modulerc_files(const char *directory)
{
    return STRING_LIST(path_join(directory, ".modulerc.lua"), path_join(directory, ".modulerc"));
}

string_list alias_get_site_files(void)
{
    const char *files = getenv("LMOD_MODULERCFILE");
    return str_split(files ? files : getenv("MODULERCFILE"), ":");
}

alias_list alias_parse_file(const char *file, const char *package_name)
{
    alias_list aliases = {};
    modulefile_statement_list statements = modulefile_parse_statements(file);
    EACH (statement, statements) {
        string_list words = statement->words;
        if (words.count < 3)
            continue;
        const char *command = str_replace(words.items[0], "-", "_");
        const char *module = words.items[1];
        if (module[0] == '/')
            module = str_format("%s%s", package_name, module);
        if (str_equal(command, "module_alias")) {
            PUSH(aliases, ((struct alias){.name = module, .target = words.items[2], .file = file}));
        } else if (str_equal(command, "module_version")) {
            for (size_t i = 2; i < words.count; i++) {
                const char *name = path_join(path_dirname(module), words.items[i]);
                PUSH(aliases, ((struct alias){.name = name, .target = module, .file = file}));
            }
        }
    }
    return aliases;
}

// As in Lmod, the last definition in a file takes precedence.
static struct alias *find_last_definition(alias_list aliases, const char *module)
{
    for (size_t i = aliases.count; i-- > 0;)
        if (str_equal(aliases.items[i].name, module))
            return &aliases.items[i];
    return nullptr;
}

// Searches modulerc `files` that apply to all packages. eb-lite never changes those, so they are
// cached.
static struct alias *find_in_shared_files(string_list files, const char *module)
{
    static struct map aliases_by_file;
    EACH (file, files) {
        alias_list *aliases = map_get(&aliases_by_file, *file);
        if (!aliases) {
            struct arena *previous_arena = arena_select(arena_get_persistent());
            const char *path = str_dup(*file);
            aliases = map_get_or_create(&aliases_by_file, path, sizeof *aliases);
            *aliases = alias_parse_file(path, "");
            arena_restore(previous_arena);
        }
        struct alias *alias = find_last_definition(*aliases, module);
        if (alias)
            return alias;
    }
    return nullptr;
}

// Searches the modulerc files in the subdirectory of `directory` for the name of `module`.
static struct alias *find_in_package_files(const char *directory, const char *module)
{
    const char *path = path_join(directory, module);
    if (!is_directory(path_dirname(path)))
        return nullptr;
    string_list files = alias_list_modulerc_files(path_dirname(path));
    EACH (file, files) {
        struct alias *alias =
            find_last_definition(alias_parse_file(*file, path_dirname(module)), module);
        if (!alias)
            continue;
        const char *marker_path = str_format("%s" ALIAS_FILE_SUFFIX, path);
        if (is_file(marker_path))
            alias->file = marker_path;
        return alias;
    }
    return nullptr;
}

// The user's own ~/.modulerc is ignored, because no build sees it.
static const struct alias *find_definition(string_list module_path,
                                           string_list candidate_directories, const char *module)
{
    struct alias *alias = find_in_shared_files(alias_get_site_files(), module);
    if (alias)
        return alias;
    EACH (directory, module_path) {
        if (string_list_contains(candidate_directories, *directory))
            alias = find_in_package_files(*directory, module);
        if (!alias)
            alias = find_in_shared_files(alias_list_modulerc_files(*directory), module);
        if (alias) {
            alias->directory = *directory;
            return alias;
        }
    }
    return nullptr;
}

const struct alias *alias_find(string_list module_path, const char *module)
{
    return alias_find_among(module_path, module_path, module);
}

const struct alias *alias_find_among(string_list module_path, string_list candidate_directories,
                                     const char *module)
{
    const struct alias *alias = find_definition(module_path, candidate_directories, module);
    const struct alias *link = alias;
    for (int depth = 0; link && depth < MAX_ALIAS_DEPTH; depth++) {
        if (modulefile_find(module_path, link->target))
            return alias;
        link = find_definition(module_path, module_path, link->target);
    }
    return nullptr;
}

const char *alias_format_line(const char *file, const struct alias *alias)
{
    const char *version = path_basename(alias->name);
    if (str_ends_with(file, ".lua"))
        return str_format("module_version(%s, %s)", format_lua_literal(alias->target),
                          format_lua_literal(version));
    return str_format("module-version %s %s", alias->target, version);
}

const char *alias_format_marker_file(const char *module, const char *target)
{
    struct alias alias = {.name = module, .target = target};
    return str_format(MODULEFILE_MARKER "\n%s\n", alias_format_line(".lua", &alias));
}
