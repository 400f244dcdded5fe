// The part of the linkage audit that checks the libraries that each ELF file loads.
#include "base/descriptor.h"
#include "worker/linkage/audit_state.h"

#include "base/file.h"
#include "base/path.h"
#include "recipe/compiler_flags.h"
#include "worker/ld_wrapper_env.h"
#include "worker/linkage/loader.h"
#include "worker/linkage/path_trace.h"

#include <fnmatch.h>

struct library_audit {
    struct audit *audit;
    struct loader *loader;
    string_list allowed_patterns, dependency_directories;
    string_list program_paths;
    struct map locations;         // by path
    struct map loaded_by_program; // the names of the libraries that a program loads
    struct map program_files;     // the installed files that programs consist of
    struct map named_by_program;  // caches is_named_by_program(): "yes" or ""
    struct map reported_lookups;  // by severity, requester and library name
    struct map installed_names;   // of every ELF file and symlink
};

// The classification of the path at which a library was found.
struct location {
    const char *directory; // canonical
    bool is_installed, is_in_build_directory, is_from_host;
    bool is_recorded;     // the path was sent to the installation's record
    const char *provider; // a dependency's directory that has this host library too; may be nullptr
};

static struct location *get_location(struct library_audit *state, const char *path)
{
    struct location *location = map_get_or_create(&state->locations, path, sizeof *location);
    if (location->directory)
        return location;
    struct path_trace trace = path_trace_resolve(path);
    location->directory = path_trace_resolve(path_dirname(path)).target;
    location->is_installed = path_is_within(trace.target, state->audit->root);
    location->is_in_build_directory = path_trace_enters(trace, state->audit->build_directories);
    location->is_from_host =
        !audit_is_in_other_installation(state->audit, location->directory) &&
        !audit_is_in_other_installation(state->audit, trace.target) &&
        !string_list_contains(state->dependency_directories, location->directory);
    return location;
}

// Returns true if the library `name` matches the recipe's allowed_libraries.
static bool is_allowed(const struct library_audit *state, const char *name)
{
    EACH (pattern, state->allowed_patterns)
        if (fnmatch(*pattern, path_basename(name), 0) == 0)
            return true;
    return false;
}

static bool is_gpu_driver(const char *name)
{
    return str_starts_with(name, "libcuda.so") || str_starts_with(name, "libnvidia-ml.so");
}

// Reports that the file at `path` needs the library of `lookup`, which has the given `problem`.
static void report_lookup(struct library_audit *state, const char *path,
                          const struct library_lookup *lookup, bool is_error, const char *problem)
{
    // Many files may load the same requester.
    const char *key = str_format("%d %s %s", is_error, lookup->requester, lookup->name);
    if (is_allowed(state, lookup->name) || map_get(&state->reported_lookups, key))
        return;
    map_put(&state->reported_lookups, key, key);
    const char *requester_clause =
        str_equal(lookup->requester, path) ? "" : str_format(" for %s", lookup->requester);
    audit_report(state->audit, is_error,
                 str_format("%s needs %s%s, which %s", audit_get_relative_path(state->audit, path),
                            lookup->name, requester_clause, problem));
}

// A shared object may rely on the program that loads it, which has loaded the library `name`
// already or passes on an RPATH that leads to it.
static bool is_provided_by_program(struct library_audit *state, const struct elf_file *file,
                                   const char *name)
{
    if (map_get(&state->loaded_by_program, name))
        return true;
    EACH (program_path, state->program_paths)
        if (!file->runpath && loader_search_rpath(state->loader, *program_path, name))
            return true;
    return false;
}

// Returns true if the file at `path` is readable and contains `text`.
static bool file_contains(const char *path, const char *text)
{
    struct arena_mark mark = arena_get_mark();
    struct buffer content = {};
    struct error read_error;
    bool is_found = file_read(path, NO_SIZE_LIMIT, &content, &read_error) &&
                    memmem(content.bytes, content.length, text, strlen(text));
    arena_release(mark);
    return is_found;
}

// Returns true if a program has `name` among its strings, and so may open that library with dlopen,
// as the Java launcher opens libjvm.so.
static bool is_named_by_program(struct library_audit *state, const char *name)
{
    if (!map_get(&state->named_by_program, name)) {
        bool is_named = false;
        for (size_t i = 0; i < state->program_files.entries.count && !is_named; i++)
            is_named = file_contains(state->program_files.entries.items[i].key, name);
        map_put(&state->named_by_program, name, is_named ? "yes" : "");
    }
    return str_is_nonempty(map_get(&state->named_by_program, name));
}

// EasyBuild fails a build only for a library that is missing for a file in bin_lib_subdirs, and
// never for the GPU driver's. An upstream easyconfig cannot exempt any other library, so it gets
// the same rule.
static bool is_missing_library_fatal(struct library_audit *state, const char *path,
                                     const struct elf_file *file,
                                     const struct library_lookup *lookup)
{
    struct worker *worker = state->audit->worker;
    bool is_in_binary_directory = audit_is_in_binary_directory(state->audit, path);
    if (worker->recipe->easybuild_compat)
        return is_in_binary_directory && !is_gpu_driver(lookup->name) &&
               toolchain_is_rpath_enabled(worker->request->site,
                                          worker_get_parameter(worker, "toolchainopts"));
    // The recipe of the dependency that needs the driver has allowed it.
    if (is_gpu_driver(lookup->name) && !get_location(state, lookup->requester)->is_installed)
        return false;
    if (file->interpreter || !map_get(&state->installed_names, lookup->name))
        return true;
    // A package may open its own library with dlopen before it opens a plug-in that needs it.
    return is_in_binary_directory && !is_named_by_program(state, lookup->name);
}

// Returns why the library `name` is missing for the file at `path`. The cause may be an RPATH entry
// that the audit has removed.
static const char *describe_missing_library(const struct audit *audit, const char *path,
                                            const char *name)
{
    if (strchr(name, '/') && name[0] != '/')
        return "is a path relative to the working directory";
    EACH (removal, audit->rpath_removals) {
        if (!str_equal(removal->path, path))
            continue;
        EACH (entry, removal->entries) {
            const char *candidate =
                path_join(rpath_expand_token(*entry, "ORIGIN", path_dirname(path)), name);
            if (candidate[0] == '/' && is_file(candidate))
                return str_format("is in the build directory, at %s", candidate);
        }
    }
    return "cannot be found";
}

// Returns the dependency directory that has any version of the library `name`, or nullptr. If a
// file links the host's libz.so.1, then a dependency's libz.so.2 was the intended library.
static const char *find_providing_directory(const struct library_audit *state, const char *name)
{
    const char *suffix = strstr(name, ".so");
    const char *unversioned = suffix ? str_format("%.*s.so", (int)(suffix - name), name) : name;
    EACH (directory, state->dependency_directories)
        if (is_file(path_join(*directory, name)) || is_file(path_join(*directory, unversioned)))
            return *directory;
    return nullptr;
}

static void check_found_library(struct library_audit *state, const char *path,
                                const struct library_lookup *lookup)
{
    struct audit *audit = state->audit;
    struct location *location = get_location(state, lookup->path);
    bool is_strict = !audit->worker->recipe->easybuild_compat;
    if (location->is_in_build_directory) {
        bool is_error = is_strict || audit_is_in_binary_directory(audit, path);
        report_lookup(state, path, lookup, is_error,
                      str_format("is in the build directory, at %s", lookup->path));
        return;
    }
    // This package has no control over the host libraries that other packages' libraries load.
    if (location->is_installed ||
        (location->is_from_host && !get_location(state, lookup->requester)->is_installed))
        return;
    if (!location->is_recorded) {
        location->is_recorded = true;
        enum message_type type =
            location->is_from_host ? MESSAGE_HOST_LIBRARY : MESSAGE_DEPENDENCY_LIBRARY;
        const char *recorded_path = path_join(location->directory, path_basename(lookup->path));
        if (audit_record_path(audit, type, recorded_path))
            worker_log(audit->worker, "links %s", lookup->path);
        if (location->is_from_host)
            location->provider = find_providing_directory(state, path_basename(lookup->name));
    }
    if (location->provider)
        report_lookup(state, path, lookup, is_strict,
                      str_format("comes from the host, at %s, although a dependency has it in %s",
                                 lookup->path, location->provider));
}

static void check_interpreter(struct library_audit *state, const char *path,
                              const char *interpreter)
{
    struct library_lookup lookup = {.requester = path, .name = interpreter, .path = interpreter};
    if (interpreter[0] != '/' || !is_file(interpreter))
        report_lookup(state, path, &lookup, !state->audit->worker->recipe->easybuild_compat,
                      "is its program interpreter and does not exist");
    else if (!get_location(state, interpreter)->is_from_host ||
             get_location(state, interpreter)->is_in_build_directory)
        check_found_library(state, path, &lookup);
}

static void check_file(struct library_audit *state, const char *path, const struct elf_file *file)
{
    if (file->interpreter)
        check_interpreter(state, path, file->interpreter);
    library_lookup_list lookups = loader_resolve(state->loader, path);
    EACH (lookup, lookups) {
        if (lookup->path && !lookup->is_invalid) {
            if (file->interpreter)
                map_put(&state->loaded_by_program, lookup->name, lookup->name);
            if (file->interpreter && get_location(state, lookup->path)->is_installed)
                map_put(&state->program_files, lookup->path, lookup->path);
            check_found_library(state, path, lookup);
        } else if (file->interpreter || !is_provided_by_program(state, file, lookup->name)) {
            bool is_error = is_missing_library_fatal(state, path, file, lookup);
            const char *problem = lookup->path
                                      ? str_format("is not a shared object, at %s", lookup->path)
                                      : describe_missing_library(state->audit, path, lookup->name);
            report_lookup(state, path, lookup, is_error, problem);
        }
    }
}

// Returns the canonical library search directories of `environment` that are not the host's.
static string_list get_dependency_directories(kv_list environment)
{
    string_list directories = str_split(kv_list_get(environment, "LIBRARY_PATH"), ":");
    string_list_add_all(&directories, str_split(kv_list_get(environment, "LD_LIBRARY_PATH"), ":"));
    string_list module_roots = linker_get_module_roots(environment);
    string_list real_paths = {};
    EACH (directory, directories) {
        const char *real_path = path_realpath(*directory);
        if (real_path && !linker_is_host_directory(real_path, module_roots))
            string_list_add_unique(&real_paths, real_path);
    }
    return real_paths;
}

static void add_file_names(struct map *names, string_list paths)
{
    EACH (path, paths)
        map_put(names, path_basename(*path), *path);
}

void audit_check_libraries(struct audit *audit)
{
    if (!audit->elf_paths.count)
        return;
    struct worker *worker = audit->worker;
    struct library_audit state = {
        .audit = audit,
        .loader = loader_create(kv_list_get(worker->environment, "LD_LIBRARY_PATH")),
        .allowed_patterns = value_to_strings(worker_get_parameter(worker, "allowed_libraries")),
        .dependency_directories = get_dependency_directories(worker->request->build_environment),
    };
    add_file_names(&state.installed_names, audit->elf_paths);
    add_file_names(&state.installed_names, audit->symlink_paths);

    // Programs come first, since shared objects may rely on them.
    struct map shared_objects = {};
    EACH (path, audit->elf_paths) {
        struct elf_file *file = NEW(struct elf_file);
        if (!elf_file_read(*path, file) || !loader_is_compatible(state.loader, file))
            continue; // another architecture, such as GPU code
        if (file->interpreter) {
            PUSH(state.program_paths, *path);
            map_put(&state.program_files, *path, *path);
            check_file(&state, *path, file);
        } else {
            map_put(&shared_objects, *path, file);
        }
    }
    EACH (entry, shared_objects.entries)
        check_file(&state, entry->key, entry->value);
}
