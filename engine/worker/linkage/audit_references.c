// The part of the linkage audit that checks symlinks and the interpreters of scripts.
#include "worker/linkage/audit_state.h"

#include "base/file.h"
#include "base/path.h"
#include "worker/linkage/path_trace.h"
#include "worker/linkage/shebang.h"

#include <unistd.h>

static bool is_in_program_directory(const struct audit *audit, const char *path)
{
    return is_word_in(audit_get_relative_path(audit, str_format("%s/", path_dirname(path))),
                      "bin/ sbin/");
}

// An upstream easyconfig may copy a whole source tree, with symlinks and scripts that nothing uses,
// and cannot exempt them. Its build fails only for the files that users run or link.
static void report_build_directory(struct audit *audit, const char *path, const char *description)
{
    bool is_error = !audit->worker->recipe->easybuild_compat ||
                    is_in_program_directory(audit, path) ||
                    audit_is_in_binary_directory(audit, path);
    audit_report(audit, is_error, str_format("%s, which is in the build directory", description));
}

// A missing target outside the prefix is only a warning, because it may exist on the compute nodes.
// `target` is nullptr if the reference is a relative interpreter path.
static void report_missing_target(struct audit *audit, const char *path, const char *target,
                                  const char *description)
{
    bool is_error = !audit->worker->recipe->easybuild_compat &&
                    is_in_program_directory(audit, path) && target &&
                    path_is_within(target, audit_get_software_directory(audit));
    audit_report(audit, is_error, str_format("%s, which does not exist", description));
}

// Records each other installation that `trace` passes through, so that it is not removed while this
// package needs it.
static void record_dependencies(struct audit *audit, struct path_trace trace)
{
    EACH (path, trace.visited)
        if ((str_equal(*path, trace.target) || is_symlink(*path)) &&
            audit_is_in_other_installation(audit, *path))
            audit_record_path(audit, MESSAGE_DEPENDENCY_LIBRARY, *path);
}

static void check_symlink(struct audit *audit, const char *path)
{
    struct arena_mark mark = arena_get_mark();
    struct path_trace trace = path_trace_resolve(path);
    bool enters_build_directory = path_trace_enters(trace, audit->build_directories);
    bool is_dangling = access(path, F_OK) != 0;
    bool leaves_installation = false;
    EACH (visited, trace.visited)
        leaves_installation |=
            !path_is_within(*visited, audit->root) && !path_is_within(audit->root, *visited);
    if (!leaves_installation && !is_dangling) {
        arena_release(mark);
        return;
    }
    const char *description = str_format("%s is a symlink to %s",
                                         audit_get_relative_path(audit, path), symlink_read(path));
    if (enters_build_directory)
        report_build_directory(audit, path, description);
    else if (is_dangling)
        report_missing_target(audit, path, trace.target, description);
    else
        record_dependencies(audit, trace);
}

void audit_check_symlinks(struct audit *audit)
{
    EACH (path, audit->symlink_paths)
        check_symlink(audit, *path);
}

// Checks a script whose shebang line is "#!/usr/bin/env `name`".
static void check_interpreter_name(struct audit *audit, const char *path, const char *name,
                                   const char *description)
{
    const struct worker *worker = audit->worker;
    if (!is_in_program_directory(audit, path) ||
        path_find_program(name, kv_list_get(worker->environment, "PATH")))
        return;
    const char *build_program =
        path_find_program(name, kv_list_get(worker->request->build_environment, "PATH"));
    if (build_program)
        audit_report(audit, !worker->recipe->easybuild_compat,
                     str_format("%s, which only a build dependency provides, at %s", description,
                                build_program));
    else // the user's PATH may have it
        worker_log(audit->worker, "%s, which is not in the module's PATH", description);
}

static void check_script(struct audit *audit, const char *path, struct shebang shebang)
{
    const char *description = str_format("%s needs the interpreter %s",
                                         audit_get_relative_path(audit, path), shebang.interpreter);
    if (shebang.uses_search_path) {
        check_interpreter_name(audit, path, shebang.interpreter, description);
        return;
    }
    bool is_absolute = shebang.interpreter[0] == '/';
    struct path_trace trace =
        is_absolute ? path_trace_resolve(shebang.interpreter) : (struct path_trace){};
    if (path_trace_enters(trace, audit->build_directories))
        report_build_directory(audit, path, description);
    else if (is_absolute && is_file(shebang.interpreter))
        record_dependencies(audit, trace);
    else if (is_in_program_directory(audit, path))
        report_missing_target(audit, path, trace.target, description);
}

void audit_check_scripts(struct audit *audit)
{
    EACH (path, audit->executable_paths) {
        struct arena_mark mark = arena_get_mark();
        struct shebang shebang = shebang_read(*path);
        if (shebang.interpreter)
            check_script(audit, *path, shebang);
        else
            arena_release(mark);
    }
}
