#include "install/lmod_runtime.h"

#include "base/file.h"
#include "base/path.h"
#include "base/process.h"
#include "base/regex.h"

constexpr size_t SCRIPT_HEADER_BYTES = 16 * 1024;

// Returns the program that the shebang line of `script` starts, or nullptr.
static const char *find_interpreter(const char *script, const char *search_path)
{
    if (!str_starts_with(script, "#!"))
        return nullptr;
    string_list words = str_split(str_ndup(script + 2, strcspn(script + 2, "\n")), " \t");
    if (!words.count)
        return nullptr;
    if (!str_equal(path_basename(words.items[0]), "env"))
        return words.items[0];
    for (size_t i = 1; i < words.count; i++)
        if (words.items[i][0] != '-' && !strchr(words.items[i], '='))
            return path_find_program(words.items[i], search_path);
    return nullptr;
}

// Lmod's installer writes Lua's search templates into the script, as sys_lua_path and
// sys_lua_cpath.
static void add_module_directories(string_list *paths, const char *script, const char *variable)
{
    const char *assignment = strstr(script, str_format("\nlocal %s = \"", variable));
    const char *value = assignment ? strchr(assignment, '"') + 1 : "";
    string_list templates = str_split(str_ndup(value, strcspn(value, "\"")), ";");
    EACH (template, templates) {
        const char *fixed_part = str_ndup(*template, strcspn(*template, "?"));
        if (*fixed_part == '/')
            string_list_add_unique(paths, path_dirname(fixed_part));
    }
}

// The dynamic loader lists the libraries of `interpreter`, as it does for ldd.
static void add_shared_libraries(string_list *paths, const char *interpreter)
{
    struct buffer output = {};
    struct process loader = {.arguments = STRING_LIST(interpreter, "-v"),
                             .environment = STRING_LIST("LD_TRACE_LOADED_OBJECTS=1"),
                             .output = &output};
    struct error ignored; // without output, no path is added
    (void)process_run(&loader, &ignored);
    string_list lines = str_split_lines(buffer_get_string(&output));
    EACH (line, lines) {
        const char *library = regex_capture(*line, "(/.*) \\(0x");
        if (library)
            string_list_add_all(paths, STRING_LIST(path_dirname(library), path_realpath(library)));
    }
}

string_list lmod_find_runtime_paths(const char *program, const char *search_path)
{
    string_list paths = STRING_LIST(path_dirname(path_dirname(program)), program);
    const char *real_program = path_realpath(program);
    if (!real_program)
        return paths;
    PUSH(paths, path_dirname(path_dirname(real_program)));
    struct buffer header = file_read_range(real_program, 0, SCRIPT_HEADER_BYTES);
    const char *script = buffer_get_string(&header);
    const char *interpreter = find_interpreter(script, search_path);
    const char *real_interpreter = interpreter ? path_realpath(interpreter) : nullptr;
    add_module_directories(&paths, script, "sys_lua_path");
    add_module_directories(&paths, script, "sys_lua_cpath");
    if (!real_interpreter)
        return paths;
    PUSH(paths, interpreter);
    if (path_is_within(real_interpreter, "/usr") || path_is_within(real_interpreter, "/bin"))
        return paths; // every build can read the system's files
    const char *prefix = path_dirname(path_dirname(real_interpreter));
    string_list_add_all(&paths,
                        STRING_LIST(path_join(prefix, "lib/lua"), path_join(prefix, "share/lua")));
    add_shared_libraries(&paths, real_interpreter);
    return paths;
}
