#include "recipe/definition_loader.h"

#include "base/directory.h"
#include "base/file.h"
#include "base/path.h"
#include "recipe/lua_stdlib.h"

constexpr size_t MAX_INHERITANCE_DEPTH = 32;

// The cache for one kind of definition, in the site's arena. A plan may look up the easyblocks of
// thousands of extensions.
struct definition_cache {
    const struct definition_kind *kind;
    const char *bundled_directory;
    struct map bundled_files;     // by definition name
    struct map built_definitions; // by definition name
    struct map sources;           // by path
    struct definition_cache *next;
};

static struct definition_cache *get_cache(struct site_config *site,
                                          const struct definition_kind *kind)
{
    for (struct definition_cache *cache = site->definition_caches; cache; cache = cache->next)
        if (cache->kind == kind)
            return cache;
    struct arena *previous_arena = arena_select(&site->arena);
    struct definition_cache *cache = NEW(struct definition_cache);
    *cache = (struct definition_cache){.kind = kind,
                                       .bundled_directory = path_get_bundled(kind->directory),
                                       .next = site->definition_caches};
    string_list files = directory_list_names(cache->bundled_directory);
    EACH (file, files)
        if (str_ends_with(*file, ".lua"))
            map_put(&cache->bundled_files, str_remove_suffix(*file, ".lua"), *file);
    arena_restore(previous_arena);
    site->definition_caches = cache;
    return cache;
}

// Returns the key of a definition in `site->definitions`.
static const char *format_site_key(const struct definition_kind *kind, const char *name)
{
    return str_join_pair(kind->noun, "/", name);
}

// `entry` is an item of `site->definitions`.
static bool is_entry_of_kind(const char *entry, const struct definition_kind *kind)
{
    return path_is_within(kv_get_key(entry), kind->noun);
}

string_list definition_expand_pattern(const char *pattern)
{
    if (is_directory(pattern))
        return directory_glob(pattern, "*.{lua,py}");
    if (path_exists(pattern))
        return STRING_LIST(pattern);
    return directory_glob("/", pattern);
}

bool definition_include_files(struct site_config *site, const struct definition_kind *kind,
                              const char *pattern, struct error *error)
{
    string_list paths = definition_expand_pattern(pattern);
    EACH (path, paths) {
        if (!str_ends_with(*path, ".lua") || !is_file(*path))
            continue;
        const char *name = str_remove_suffix(path_basename(*path), ".lua");
        kv_list_set(&site->definitions, format_site_key(kind, name), path_realpath(*path));
    }
    if (!path_exists(pattern) && !strpbrk(pattern, "*?["))
        return fail(error, STATUS_OPTION, "cannot include %ss from %s, which does not exist",
                    kind->noun, pattern);
    return true;
}

bool definition_is_from_site(const struct site_config *site, const struct definition_kind *kind,
                             const char *name)
{
    return kv_list_get(site->definitions, format_site_key(kind, name)) != nullptr;
}

bool definition_exists(struct site_config *site, const struct definition_kind *kind,
                       const char *name)
{
    if (map_get(&get_cache(site, kind)->bundled_files, name))
        return true;
    return site->definitions.count && !strpbrk(name, "./") &&
           definition_is_from_site(site, kind, name);
}

string_list definition_list_names(struct site_config *site, const struct definition_kind *kind)
{
    string_list names = map_list_keys(&get_cache(site, kind)->bundled_files);
    EACH (entry, site->definitions)
        if (is_entry_of_kind(*entry, kind))
            string_list_add_unique(&names, path_basename(kv_get_key(*entry)));
    string_list_sort(&names);
    return names;
}

// Returns the path of the definition or library `name`, which may not exist. A library, such as
// "lib.python", that is not bundled is searched for in the directories of the site's definitions.
static const char *get_definition_path(struct site_config *site, const struct definition_kind *kind,
                                       const char *name)
{
    const char *path = kv_list_get(site->definitions, format_site_key(kind, name));
    if (path)
        return path;
    const char *relative_path = str_format("%s.lua", str_replace(name, ".", "/"));
    path = str_format("%s/%s", get_cache(site, kind)->bundled_directory, relative_path);
    if (!str_starts_with(relative_path, "lib/"))
        return path;
    EACH (entry, site->definitions)
        if (!is_file(path) && is_entry_of_kind(*entry, kind))
            path = path_join(path_dirname(kv_get_value(*entry)), relative_path);
    return path;
}

// The text is cached because many definitions require the same libraries.
[[nodiscard]] static bool read_source(struct site_config *site, const struct definition_kind *kind,
                                      const char *path, const char **text, struct error *error)
{
    struct definition_cache *cache = get_cache(site, kind);
    *text = map_get(&cache->sources, path);
    if (*text)
        return true;
    struct arena *previous_arena = arena_select(&site->arena);
    bool is_read = file_read_text(path, MAX_LUA_FILE_BYTES, text, error);
    if (is_read)
        map_put(&cache->sources, str_dup(path), *text);
    arena_restore(previous_arena);
    return is_read;
}

bool definition_collect_sources(struct site_config *site, const struct definition_kind *kind,
                                const char *name, struct map *sources, struct error *error)
{
    if (map_get(sources, name))
        return true;
    const char *text;
    if (!read_source(site, kind, get_definition_path(site, kind, name), &text, error))
        return false;
    map_put(sources, name, text);
    for (const char *cursor = text; (cursor = strstr(cursor, "require"));) {
        cursor += strlen("require");
        cursor += strspn(cursor, " (");
        if (*cursor != '\'' && *cursor != '"')
            continue;
        const char *required_name = str_ndup(cursor + 1, strcspn(cursor + 1, "'\""));
        if (!is_file(get_definition_path(site, kind, required_name)))
            continue;
        if (!definition_collect_sources(site, kind, required_name, sources, error))
            return false;
    }
    return true;
}

// The __index metamethod of a definition's globals.
static int read_shared_global(lua_State *lua)
{
    const char *name = luaL_checkstring(lua, 2);
    if (lua_getglobal(lua, name) == LUA_TNIL)
        (void)stdlib_push_constant(lua, name); // an unknown name stays nil
    return 1;
}

void definition_run_source(lua_State *lua, const char *path, const char *text,
                           const char *global_name)
{
    lua_newtable(lua); // the globals
    lua_insert(lua, -2);
    lua_setfield(lua, -2, global_name);
    lua_newtable(lua); // their metatable
    lua_pushcfunction(lua, read_shared_global);
    lua_setfield(lua, -2, "__index");
    lua_setmetatable(lua, -2);
    interpreter_run_source(lua, path, text, -1);
    lua_remove(lua, -2);
}

// Implements require(name). The upvalue is the cache of the calling definition's kind.
static int require_definition(lua_State *lua)
{
    const struct definition_cache *cache = lua_touserdata(lua, lua_upvalueindex(1));
    definition_push(lua, cache->kind, luaL_checkstring(lua, 1));
    return 1;
}

void definition_push(lua_State *lua, const struct definition_kind *kind, const char *name)
{
    struct site_config *site = interpreter_from_lua(lua)->site;
    const char *path = get_definition_path(site, kind, name);
    if (lua_getfield(lua, LUA_REGISTRYINDEX, path) != LUA_TNIL)
        return;
    const char *text;
    struct error error;
    if (!read_source(site, kind, path, &text, &error))
        interpreter_raise_error(lua, &error);

    lua_pop(lua, 1);
    lua_pushlightuserdata(lua, get_cache(site, kind));
    lua_pushcclosure(lua, require_definition, 1);
    definition_run_source(lua, path, text, "require");
    lua_pushvalue(lua, -1);
    lua_setfield(lua, LUA_REGISTRYINDEX, path);
}

struct evaluation_context {
    const struct definition_kind *kind;
    const char *name;
    const struct value *result;
};

static void evaluate_definition(lua_State *lua, void *task_context)
{
    struct evaluation_context *context = task_context;
    const char *label = str_format("the %s %s", context->kind->noun, context->name);
    struct error error;
    definition_push(lua, context->kind, context->name);
    if (!value_from_lua(lua, -1, label, &(struct value_budget){}, &context->result, &error) ||
        !value_check_map(context->result, context->kind->schema, label, &error)) {
        error.status = context->kind->invalid_status;
        interpreter_raise_error(lua, &error);
    }
}

[[nodiscard]] static const void *load_definition(struct site_config *site,
                                                 const struct definition_kind *kind,
                                                 const char *name, definition_builder *build,
                                                 struct error *error)
{
    // The definitions whose `build` calls are in progress, outermost first.
    static const char *stack[MAX_INHERITANCE_DEPTH];
    static size_t depth;
    string_list descendants = {stack, depth, 0};
    if (string_list_contains(descendants, name) || depth == MAX_INHERITANCE_DEPTH) {
        error_set(error, kind->invalid_status,
                  "the %ss inherit from each other in a cycle or too deeply: %s -> %s", kind->noun,
                  string_list_join(descendants, " -> "), name);
        return nullptr;
    }
    struct interpreter *interpreter = interpreter_open(site);
    struct evaluation_context context = {.kind = kind, .name = name};
    bool is_evaluated =
        interpreter_call(interpreter, evaluate_definition, &context, kind->invalid_status, error);
    interpreter_close(&interpreter);
    if (!is_evaluated)
        return nullptr;
    stack[depth++] = name;
    const void *definition = build(site, name, context.result, error);
    depth--;
    if (!definition && !error->file)
        error->file = get_definition_path(site, kind, name);
    return definition;
}

const void *definition_find(struct site_config *site, const struct definition_kind *kind,
                            const char *name, definition_builder *build, struct error *error)
{
    struct definition_cache *cache = get_cache(site, kind);
    const void *definition = map_get(&cache->built_definitions, name);
    if (definition)
        return definition;
    if (!definition_exists(site, kind, name)) {
        error_set(error, kind->missing_status, "unknown %s '%s'", kind->noun, name);
        error_set_suggestion(error, name, definition_list_names(site, kind));
        return nullptr;
    }
    struct arena *previous_arena = arena_select(&site->arena);
    name = str_dup(name);
    definition = load_definition(site, kind, name, build, error);
    if (definition)
        map_put(&cache->built_definitions, name, definition);
    arena_restore(previous_arena);
    return definition;
}
