#include "report/diagnosis.h"

#include "base/directory.h"
#include "base/path.h"
#include "base/regex.h"
#include "install/environment.h"
#include "report/units.h"

#include <stdlib.h>
#include <sys/statvfs.h>

enum failure_cause {
    CAUSE_QUOTA_EXCEEDED,
    CAUSE_DISK_FULL,
    CAUSE_OUT_OF_MEMORY,
    CAUSE_NETWORK_DENIED,
    CAUSE_WRITE_DENIED,
    CAUSE_UNSUPPORTED_ABI,
    CAUSE_MISSING_HEADER,
    CAUSE_MISSING_LIBRARY,
    CAUSE_MISSING_PACKAGE,
    CAUSE_MISSING_PROGRAM,
    CAUSE_MISSING_PYTHON_MODULE,
    CAUSE_UNDEFINED_SYMBOL,
    CAUSE_BROKEN_COMPILER,
};

#define NAME_REGEX "[[:alnum:]_+./-]+"
// Each tool has its own quotation marks, and some are not ASCII.
#define QUOTE_REGEX "[^[:alnum:] _/.-]*"

// The first pattern that matches is used. The last group of its regex is the missing item's name.
static const struct failure_pattern {
    enum failure_cause cause;
    const char *regex;
} failure_patterns[] = {
    {CAUSE_QUOTA_EXCEEDED, "Disk quota exceeded"},
    {CAUSE_DISK_FULL, "No space left on device"},
    {CAUSE_OUT_OF_MEMORY,
     "Killed signal terminated|error: Killed|execute command: Killed|\\] Killed$|[0-9] "
     "Killed  |with signal 9 |by signal 9 |(status|Error) 137$"},
    {CAUSE_OUT_OF_MEMORY,
     "virtual memory exhausted|out of memory allocating|std::bad_alloc|MemoryError"},
    {CAUSE_NETWORK_DENIED,
     "[Cc]ould(n't| not) resolve|unable to resolve host|failure in name resolution|Name or service "
     "not known|Network is unreachable|NewConnectionError|Failed to connect|Couldn't connect"},
    {CAUSE_WRITE_DENIED, "Read-only file system"},
    {CAUSE_WRITE_DENIED,
     "[Cc]annot (create|touch|make|remove|change|move|copy|open output).*Permission "
     "denied|PermissionError"},
    {CAUSE_WRITE_DENIED, "line [0-9]+: /.*: Permission denied"},
    {CAUSE_UNSUPPORTED_ABI, "Bad system call|(with|by) signal 31 |(status|Error) 159$"},
    {CAUSE_MISSING_HEADER, "fatal error: (" NAME_REGEX "): No such file"},
    {CAUSE_MISSING_HEADER, "fatal error: '(" NAME_REGEX ")' file not found"},
    {CAUSE_MISSING_HEADER, "[Cc]annot open (source|module) file " QUOTE_REGEX "(" NAME_REGEX ")"},
    {CAUSE_MISSING_HEADER,
     "(configure: error|ERROR):.*[ <'\"]([[:alnum:]_+][[:alnum:]_+/-]*\\.hp*)\\b"},
    {CAUSE_MISSING_LIBRARY, "cannot find -l(" NAME_REGEX ")"},
    {CAUSE_MISSING_LIBRARY, "ERROR:.* library '(" NAME_REGEX ")' not found"},
    {CAUSE_MISSING_PACKAGE, "No package '(" NAME_REGEX ")' found"},
    {CAUSE_MISSING_PACKAGE, "Package '(" NAME_REGEX ")',.* not found"},
    {CAUSE_MISSING_PACKAGE,
     "ERROR: Dependency " QUOTE_REGEX "(" NAME_REGEX ")" QUOTE_REGEX " not found"},
    {CAUSE_MISSING_PACKAGE, "Could NOT find (" NAME_REGEX ")"},
    {CAUSE_MISSING_PACKAGE,
     "(provided by|compatible with requested version|for package) \"(" NAME_REGEX ")\""},
    {CAUSE_MISSING_PACKAGE, "By not providing \"Find(" NAME_REGEX ")\\.cmake\""},
    {CAUSE_MISSING_PROGRAM, "(" NAME_REGEX "): command not found"},
    {CAUSE_MISSING_PROGRAM, "sh: [0-9]+: (" NAME_REGEX "): not found"},
    {CAUSE_MISSING_PROGRAM, "(make|make\\[[0-9]+\\]|env): " QUOTE_REGEX
                            "([[:alnum:]_+-][[:alnum:]_+.-]*)" QUOTE_REGEX ": No such file"},
    {CAUSE_MISSING_PROGRAM, "ERROR: Program '(" NAME_REGEX ")"},
    {CAUSE_MISSING_PYTHON_MODULE, "No module named '([[:alnum:]_]+)"},
    {CAUSE_MISSING_PYTHON_MODULE,
     "(satisfies the requirement|distribution found for|Cannot import) '?([[:alnum:]_-]+)"},
    {CAUSE_UNDEFINED_SYMBOL, "undefined reference to `([^']+)'"},
    {CAUSE_BROKEN_COMPILER,
     "compiler cannot create executables|is not able to compile a simple test|cannot "
     "compile programs|No CMAKE_[[:alpha:]]+_COMPILER could"},
};

// Returns the module of the last installation in `store` that has a file matching `file_pattern`,
// or nullptr. EasyBuild's installations have the same layout, so they are found too.
static const char *find_providing_module(const struct store *store, const char *file_pattern)
{
    const char *root = store->software_directory;
    string_list matches = directory_glob(root, str_format("*/*/%s", file_pattern));
    if (!matches.count)
        return nullptr;
    string_list components = str_split(matches.items[matches.count - 1] + strlen(root), "/");
    if (components.count < 2)
        return nullptr;
    return str_format("%s/%s", components.items[0], components.items[1]);
}

// Suggests adding the package that provides `file_pattern` to the recipe's `parameter`.
static const char *suggest_dependency(const struct store *store, const char *file_pattern,
                                      const char *parameter)
{
    const char *module = find_providing_module(store, file_pattern);
    if (module)
        return str_format("the installed %s provides it: add that package to `%s`", module,
                          parameter);
    return str_format("add the package that provides it to `%s`; eb-lite -S NAME finds recipes",
                      parameter);
}

static const char *suggest_program_dependency(const struct store *store, const char *program)
{
    const char *fix = suggest_dependency(store, str_format("bin/%s", program), "builddependencies");
    const char *user_program = path_find_program(program, getenv("PATH"));
    if (!user_program || path_find_program(program, environment_get_search_path()))
        return fix;
    return str_format("%s\nyou have %s, but a build does not inherit your PATH", fix, user_program);
}

static const char *format_free_space(const char *label, const char *path)
{
    struct statvfs file_system = {};
    path = path_find_existing_ancestor(path);
    statvfs(path, &file_system);
    long long free_bytes = (long long)file_system.f_bavail * (long long)file_system.f_frsize;
    bool is_out_of_inodes = file_system.f_files && !file_system.f_favail;
    return str_format("%s, %s, has %s free%s", label, path, format_byte_count(free_bytes),
                      is_out_of_inodes ? " and no free inodes" : "");
}

static void explain_lack_of_space(struct diagnosis *diagnosis, enum failure_cause cause,
                                  const struct build_result *result, const struct store *store)
{
    diagnosis->fix = "free some space, or choose other directories with --buildpath or --prefix\n"
                     "--list-installed-software shows the size of each installation, and --gc "
                     "removes those that nothing needs";
    if (cause == CAUSE_QUOTA_EXCEEDED) {
        diagnosis->cause = "a quota of bytes or files is exceeded";
        return;
    }
    const char *build_path =
        result->build_directory ? path_dirname(result->build_directory) : "/tmp";
    diagnosis->cause =
        str_format("a disk is full\n%s\n%s", format_free_space("the build path", build_path),
                   format_free_space("the prefix", store->software_directory));
}

static void explain_lack_of_memory(struct diagnosis *diagnosis, int job_count)
{
    diagnosis->cause = "a program ran out of memory, or was killed by SIGKILL, which the kernel "
                       "sends when memory runs out";
    diagnosis->fix = "build on a node with more memory, for example with --job";
    if (job_count > 1)
        diagnosis->fix = str_format("add --parallel=%d or a `maxparallel`, or %s", job_count / 2,
                                    diagnosis->fix);
}

static void explain_missing_item(struct diagnosis *diagnosis, enum failure_cause cause,
                                 const char *name, const struct build_result *result,
                                 const struct store *store)
{
    static const struct {
        const char *noun;
        const char *file_pattern; // relative to an installation; @ stands for the name
    } kinds[] = {
        [CAUSE_MISSING_HEADER] = {"header", "include/@"},
        [CAUSE_MISSING_LIBRARY] = {"library", "lib/lib@.{so,a}"},
        [CAUSE_MISSING_PACKAGE] = {"package", "{{lib,share}/pkgconfig/@.pc,lib/cmake/@}"},
        [CAUSE_MISSING_PROGRAM] = {"program", nullptr},
        [CAUSE_MISSING_PYTHON_MODULE] = {"Python module", "lib/python*/site-packages/@{,.py}"},
    };
    diagnosis->cause = str_format("the %s %s is missing", kinds[cause].noun, name);
    if (cause == CAUSE_MISSING_PROGRAM) {
        diagnosis->fix = suggest_program_dependency(store, name);
        return;
    }
    // A module that pip imports during an installation, such as a build backend, is not needed at
    // run time.
    bool is_needed_by_pip = cause == CAUSE_MISSING_PYTHON_MODULE && result->command &&
                            strstr(result->command, "pip install");
    diagnosis->fix = suggest_dependency(store, str_replace(kinds[cause].file_pattern, "@", name),
                                        is_needed_by_pip ? "builddependencies" : "dependencies");
}

// Sets the cause and the fix of `diagnosis`. `name` is what the matching pattern has captured.
static void explain_cause(struct diagnosis *diagnosis, enum failure_cause cause, const char *name,
                          const struct build_result *result, const struct build_settings *settings)
{
    switch (cause) {
    case CAUSE_QUOTA_EXCEEDED:
    case CAUSE_DISK_FULL:
        explain_lack_of_space(diagnosis, cause, result, &settings->store);
        break;
    case CAUSE_OUT_OF_MEMORY:
        explain_lack_of_memory(diagnosis, settings->jobs);
        break;
    case CAUSE_NETWORK_DENIED:
        diagnosis->cause = "the build tried to reach the network, which the sandbox blocks";
        diagnosis->fix =
            "add the downloaded files to `sources`, or set `network = true` in the recipe";
        break;
    case CAUSE_WRITE_DENIED:
        diagnosis->cause =
            "the build tried to write outside its own directories, which the sandbox forbids";
        diagnosis->fix = "make the build install to %(installdir)s, for example with "
                         "installopts = 'PREFIX=%(installdir)s'";
        break;
    case CAUSE_UNSUPPORTED_ABI:
        diagnosis->cause = "a program was killed by SIGSYS, which the landlock and seccomp "
                           "sandboxes send to programs of another ABI (x32, or 32-bit Arm)";
        diagnosis->fix = "disable that part of the build, or use --sandbox=namespace or none";
        break;
    case CAUSE_UNDEFINED_SYMBOL:
        diagnosis->cause = str_format("nothing that is linked defines %s", name);
        diagnosis->fix = "link the library that defines the symbol, for example with LIBS=-lNAME, "
                         "and add its package to `dependencies`";
        break;
    case CAUSE_BROKEN_COMPILER:
        diagnosis->cause = "the compiler is missing, or rejects its flags";
        diagnosis->fix = "the configure log in the build directory has the details; --doctor "
                         "checks the host's compilers";
        break;
    default:
        explain_missing_item(diagnosis, cause, name, result, &settings->store);
    }
}

// Returns false for a `cause` that only the sandbox produces, if that restriction was not in force.
static bool is_cause_possible(enum failure_cause cause, const struct package *package,
                              const struct build_result *result,
                              const struct build_settings *settings)
{
    // Only the commands of a build run in the sandbox.
    bool is_sandboxed = result->command && !str_equal(settings->sandbox_name, "none");
    if (cause == CAUSE_NETWORK_DENIED)
        return is_sandboxed && !package_needs_network(package);
    if (cause == CAUSE_WRITE_DENIED || cause == CAUSE_UNSUPPORTED_ABI)
        return is_sandboxed;
    return true;
}

// Returns true if `cause` comes from the host or the sandbox, rather than from the recipe.
static bool is_environment_cause(enum failure_cause cause)
{
    return cause <= CAUSE_UNSUPPORTED_ABI;
}

// Returns the lines in which to search for `cause`. A problem of the environment can appear in the
// error message or, except for a denied write, anywhere in `excerpt`. Any other cause must be in
// the first error, which CMake and configure continue on the following lines.
static string_list select_lines_to_search(struct log_excerpt excerpt,
                                          const struct build_result *result,
                                          enum failure_cause cause)
{
    string_list lines = {};
    if (is_environment_cause(cause))
        lines = str_split_lines(result->error.message);
    bool searches_all = is_environment_cause(cause) && cause != CAUSE_WRITE_DENIED;
    const char *error_line = excerpt_get_error_line(excerpt);
    bool is_multiline_error =
        error_line && (strstr(error_line, "CMake Error") || strstr(error_line, "configure: error"));
    for (size_t i = 0; i < excerpt.lines.count; i++)
        if (searches_all || i == excerpt.error_line_index ||
            (is_multiline_error && i > excerpt.error_line_index))
            PUSH(lines, excerpt.lines.items[i]);
    return lines;
}

struct diagnosis diagnose_failure(const struct package *package, const struct build_result *result,
                                  const struct build_settings *settings)
{
    struct diagnosis diagnosis = {
        .excerpt =
            excerpt_from_log(result->command ? result->log_path : "", result->output_offset)};
    for (size_t i = 0; i < COUNT_OF(failure_patterns); i++) {
        const struct failure_pattern *pattern = &failure_patterns[i];
        if (!is_cause_possible(pattern->cause, package, result, settings))
            continue;
        string_list lines = select_lines_to_search(diagnosis.excerpt, result, pattern->cause);
        EACH (line, lines) {
            const char *name = regex_capture(*line, pattern->regex);
            if (name) {
                explain_cause(&diagnosis, pattern->cause, name, result, settings);
                return diagnosis;
            }
        }
    }
    return diagnosis;
}
