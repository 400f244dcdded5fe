#include "module/lmod_preload.h"

#include "base/descriptor.h"
#include "base/directory.h"
#include "base/file.h"
#include "base/lua_quote.h"
#include "base/path.h"
#include "module/modulefile_parser.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/mman.h>

// The environment variable that has the descriptor numbers of the enabled script and bytecode.
constexpr char DESCRIPTORS_VARIABLE[] = "_EBLITE_LMOD_PRELOAD";
// The files with which a directory defines default versions and aliases.
constexpr char DEFAULT_VERSION_FILES[] = ".modulerc.lua .modulerc .version default";

static const char *format_descriptor_path(int descriptor)
{
    return str_format("/proc/self/fd/%d", descriptor);
}

static const char *format_lua_init(int script_descriptor)
{
    return str_format("pcall(dofile, '%s')", format_descriptor_path(script_descriptor));
}

// Returns a memfd with code that runs lmod_preload.lua with its arguments, or -1 on failure.
// `filter_entries` is the body of a Lua table constructor.
static int create_script(const struct lmod_preload *preload, bool is_recording,
                         const char *filter_entries)
{
    const char *text = str_format("return (function(...) %s\nend)('%s', %s, {%s})", preload->script,
                                  format_descriptor_path(preload->bytecode_descriptor),
                                  is_recording ? "true" : "false", filter_entries);
    return descriptor_from_bytes(text, strlen(text));
}

// Lmod's interpreter compiles the code, because its Lua version may differ from eb-lite's.
[[nodiscard]] static bool record_bytecode(const struct lmod_preload *preload, kv_list environment)
{
    AUTO_CLOSE int script_descriptor = create_script(preload, true, "");
    struct process lmod = {
        .arguments = STRING_LIST(kv_list_get(environment, "LMOD_CMD"), "bash", "--version"),
        .environment = environment,
        .directory = "/",
    };
    kv_list_set(&lmod.environment, "LUA_INIT", format_lua_init(script_descriptor));
    kv_list_set(&lmod.environment, "LMOD_TERM_WIDTH", "80");
    PUSH(lmod.inherited_descriptors, script_descriptor);
    PUSH(lmod.inherited_descriptors, preload->bytecode_descriptor);
    struct error ignored_error;
    if (!process_run(&lmod, &ignored_error) || lmod.wait_status)
        return false;
    int seals = F_SEAL_WRITE | F_SEAL_GROW | F_SEAL_SHRINK;
    return fcntl(preload->bytecode_descriptor, F_ADD_SEALS, seals) == 0;
}

// A directory with only Lua modulefiles affects only a search for its own name. Any other directory
// may define an alias, or have a depth that changes the rules of every search.
static bool has_only_modulefiles(const char *directory)
{
    struct arena_mark mark = arena_get_mark();
    string_list names = directory_list_names(directory);
    bool result = names.count > 0;
    EACH (name, names)
        result &= str_ends_with(*name, ".lua") && !is_modulerc_filename(*name);
    arena_release(mark);
    return result;
}

static struct lmod_directory_filter create_filter(const char *directory)
{
    struct lmod_directory_filter filter = {.directory = directory,
                                           .visible_names = str_split(DEFAULT_VERSION_FILES, " ")};
    string_list names = directory_list_names(directory);
    EACH (name, names)
        if (!has_only_modulefiles(path_join(directory, *name)))
            PUSH(filter.visible_names, *name);
    return filter;
}

struct lmod_preload lmod_preload_create(kv_list environment, string_list directories)
{
    const struct lmod_preload unavailable = {.bytecode_descriptor = -1};
    AUTO_CLOSE int descriptor = memfd_create("lmod", MFD_CLOEXEC | MFD_ALLOW_SEALING);
    if (descriptor < 0)
        return unavailable;
    struct lmod_preload preload = {.bytecode_descriptor = descriptor};
    struct error ignored_error;
    if (!file_read_text(path_get_bundled("engine/module/lmod_preload.lua"), NO_SIZE_LIMIT,
                        &preload.script, &ignored_error))
        return unavailable;
    if (!record_bytecode(&preload, environment))
        return unavailable;
    EACH (directory, directories)
        PUSH(preload.filters, create_filter(*directory));
    preload.bytecode_descriptor = descriptor_take(&descriptor);
    return preload;
}

// Appends the first component of each of `paths` to `lua`, as an entry of a Lua set.
static void append_set_entries(struct buffer *lua, string_list paths)
{
    EACH (path, paths)
        buffer_format(lua, "[%s] = true, ",
                      format_lua_literal(str_ndup(*path, strcspn(*path, "/"))));
}

void lmod_preload_enable(const struct lmod_preload *preload, string_list modules)
{
    struct buffer filter_entries = {};
    EACH (filter, preload->filters) {
        buffer_format(&filter_entries, "[%s] = {", format_lua_literal(filter->directory));
        append_set_entries(&filter_entries, filter->visible_names);
        append_set_entries(&filter_entries, modules);
        buffer_add(&filter_entries, "}, ");
    }
    int script_descriptor = -1;
    if (preload->script)
        script_descriptor = create_script(preload, false, buffer_get_string(&filter_entries));
    const char *descriptors = "";
    if (script_descriptor >= 0)
        descriptors = str_format("%d %d", script_descriptor, preload->bytecode_descriptor);
    setenv(DESCRIPTORS_VARIABLE, descriptors, true);
}

const char *lmod_preload_inherit_descriptors(struct process *process)
{
    string_list numbers = str_split(getenv(DESCRIPTORS_VARIABLE), " ");
    long long script_descriptor, bytecode_descriptor;
    if (numbers.count != 2 || !str_parse_integer(numbers.items[0], &script_descriptor) ||
        !str_parse_integer(numbers.items[1], &bytecode_descriptor))
        return nullptr;
    PUSH(process->inherited_descriptors, (int)script_descriptor);
    PUSH(process->inherited_descriptors, (int)bytecode_descriptor);
    return format_lua_init((int)script_descriptor);
}

void lmod_preload_export_to_helper(struct process *helper)
{
    if (lmod_preload_inherit_descriptors(helper))
        kv_list_add(&helper->environment, DESCRIPTORS_VARIABLE, getenv(DESCRIPTORS_VARIABLE));
}
