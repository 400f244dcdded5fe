// The linker wrapper, which a build runs as ld. It runs the real linker with an RPATH of every
// library directory that will still exist after the build. It requests DT_RPATH and not DT_RUNPATH,
// because LD_LIBRARY_PATH cannot override DT_RPATH.
#include "base/descriptor.h"
#include "base/file.h"
#include "base/key_value.h"
#include "base/path.h"
#include "base/process.h"
#include "libexec/find_next_program.h"
#include "worker/ld_wrapper_env.h"
#include "worker/linkage/response_file.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

// The status that a shell returns for a missing command.
static constexpr int EXIT_CANNOT_RUN = 127;

// `real_path` is the canonical form of `directory`.
static bool is_vendor_directory(const char *directory, const char *real_path)
{
    string_list vendor_directories = str_split(getenv(LD_WRAPPER_VENDOR_PATH_VARIABLE), ":");
    EACH (vendor_directory, vendor_directories) {
        if (path_is_within(path_make_absolute(directory), *vendor_directory))
            return true;
        const char *real_vendor_directory = path_realpath(*vendor_directory);
        if (real_vendor_directory && path_is_within(real_path, real_vendor_directory))
            return true;
    }
    return false;
}

// Returns true if the canonical `real_path` is in the directory that the environment `variable`
// names.
static bool is_within_variable(const char *real_path, const char *variable)
{
    const char *value = getenv(variable);
    const char *directory = value ? path_realpath(value) : nullptr;
    return directory && path_is_within(real_path, directory);
}

static bool belongs_in_rpath(const char *directory, string_list module_roots)
{
    // An RPATH has no way to quote a colon.
    if (directory[0] != '/' || strchr(directory, ':'))
        return false;
    const char *real_path = path_realpath(directory);
    if (!real_path || is_vendor_directory(directory, real_path))
        return false;
    if (is_within_variable(real_path, LD_WRAPPER_BUILD_ROOT_VARIABLE) ||
        is_within_variable(real_path, LD_WRAPPER_TMPDIR_VARIABLE))
        return false;
    // Stub libraries are only for linking, and must not be loaded.
    return !linker_is_host_directory(real_path, module_roots) &&
           !str_ends_with(real_path, "/stubs");
}

static string_list get_library_directories(string_list arguments)
{
    string_list directories = {};
    for (size_t i = 1; i < arguments.count; i++) {
        const char *argument = arguments.items[i];
        if (is_word_in(argument, "-L --library-path")) {
            if (++i < arguments.count)
                PUSH(directories, arguments.items[i]);
        } else if (str_starts_with(argument, "--library-path=")) {
            PUSH(directories, kv_get_value(argument));
        } else if (str_starts_with(argument, "-L")) {
            PUSH(directories, argument + strlen("-L"));
        }
    }
    // GCC passes these as -L too, but other compilers and a direct call of ld do not.
    string_list_add_all(&directories, str_split(getenv("LIBRARY_PATH"), ":"));
    return directories;
}

// The entries and their order are the same as EasyBuild's.
static const char *compute_rpath(string_list arguments)
{
    string_list entries = str_split(getenv(LD_WRAPPER_RPATH_VARIABLE), ":");
    if (entries.count)
        string_list_add_all(&entries, STRING_LIST("$ORIGIN", "$ORIGIN/../lib", "$ORIGIN/../lib64"));
    string_list directories = get_library_directories(arguments);
    string_list module_roots = linker_get_module_roots(process_get_environment());
    EACH (directory, directories)
        if (belongs_in_rpath(*directory, module_roots))
            string_list_add_unique(&entries, path_make_absolute(*directory));
    return string_list_join(entries, ":");
}

static bool is_dynamic_link(string_list arguments)
{
    EACH (argument, arguments)
        if (is_word_in(*argument, "-r -i -Ur --relocatable --no-dynamic-linker"))
            return false;
    // A dynamic link may use -static for only some of its libraries.
    return !string_list_contains(arguments, "-static") ||
           string_list_contains(arguments, "-dynamic-linker") ||
           string_list_contains(arguments, "-shared");
}

// Finds the linker when the wrapper runs as collect-ld. GCC prefers that name to any `ld`, even its
// own, and leaves -fuse-ld for it to handle. Removes that option from `arguments`, and sets `name`.
static const char *find_gcc_linker(string_list *arguments, const char **name)
{
    string_list other_arguments = {};
    *name = "ld";
    EACH (argument, *arguments) {
        if (str_starts_with(*argument, "-fuse-ld="))
            *name = str_format("ld.%s", kv_get_value(*argument));
        else
            PUSH(other_arguments, *argument);
    }
    *arguments = other_arguments;
    // GCC lists its own directories in COMPILER_PATH.
    const char *bundled_linker = find_other_program(*name, getenv("COMPILER_PATH"));
    return bundled_linker ? bundled_linker : find_next_program(*name);
}

static bool has_response_file(string_list arguments)
{
    EACH (argument, arguments)
        if (**argument == '@')
            return true;
    return false;
}

// Moves all `arguments` but the program's name into a response file in memory, which the linker
// inherits. Returns false with errno set on failure.
[[nodiscard]] static bool move_to_response_file(string_list *arguments)
{
    const char *text = response_file_format(string_list_from_array(arguments->items + 1));
    int descriptor = descriptor_from_bytes(text, strlen(text));
    if (descriptor < 0 || fcntl(descriptor, F_SETFD, 0) != 0)
        return false;
    *arguments = STRING_LIST(arguments->items[0], str_format("@/proc/self/fd/%d", descriptor));
    return true;
}

int main(int argc, char **argv)
{
    string_list arguments = string_list_from_array((const char *const *)argv);
    string_list expanded_arguments = response_file_expand(arguments);
    string_list filtered_arguments = expanded_arguments;
    const char *name = argc ? path_basename(argv[0]) : "ld";
    const char *linker;
    if (str_equal(name, "collect-ld"))
        linker = find_gcc_linker(&filtered_arguments, &name);
    else
        linker = find_next_program(name);
    if (!arguments.count || !linker) {
        fprintf(stderr, "%s: command not found\n", name);
        return EXIT_CANNOT_RUN;
    }

    // The linker reads the original response files, unless -fuse-ld had to be removed.
    if (filtered_arguments.count && filtered_arguments.count != expanded_arguments.count) {
        bool needs_response_file = has_response_file(arguments);
        arguments = filtered_arguments;
        if (needs_response_file && !move_to_response_file(&arguments)) {
            perror("cannot write the linker's response file");
            return EXIT_CANNOT_RUN;
        }
    }
    arguments.items[0] = linker;
    // The RPATH is one argument. With separate arguments, ld would drop a directory that CMake has
    // also passed, and CMake removes its own entries during installation.
    const char *rpath =
        is_dynamic_link(expanded_arguments) ? compute_rpath(expanded_arguments) : "";
    if (*rpath && expanded_arguments.count > 2)
        string_list_add_all(&arguments, STRING_LIST("-rpath", rpath, "--disable-new-dtags"));
    execv(linker, (char **)arguments.items);
    perror(linker);
    return EXIT_CANNOT_RUN;
}
