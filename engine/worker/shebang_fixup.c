#include "worker/shebang_fixup.h"

#include "base/descriptor.h"
#include "base/directory.h"
#include "base/file.h"
#include "base/path.h"
#include "worker/linkage/shebang.h"

// Kernels before 5.1 read this much of a script's first line; later ones read 255 bytes.
static constexpr size_t MAX_SHEBANG_LENGTH = 127;
// This many bytes of a file are read to reject binary files and scripts for other interpreters.
static constexpr size_t HEAD_BYTES = 4096;

// Returns true if the shebang `line` names `interpreter`, in any version and by any path.
static bool has_interpreter(const char *line, const char *interpreter)
{
    return strstr(line, str_format("/%s", interpreter)) ||
           strstr(line, str_format(" %s", interpreter));
}

static bool is_utf8_text(const char *bytes, size_t length)
{
    return strlen(bytes) == length && utf8_get_valid_length(bytes, length) == length;
}

static void log_interpreter_fix(struct worker *worker, const char *path, const char *interpreter)
{
    worker_log(worker, "making %s run the %s in PATH", path, interpreter);
}

// A text file without a shebang line gets one. A script for another interpreter is not changed.
[[nodiscard]] static bool fix_script(struct worker *worker, const char *path,
                                     const char *interpreter, struct error *error)
{
    struct buffer head = file_read_range(path, 0, HEAD_BYTES);
    if (strlen(head.bytes) < head.length)
        return true;
    bool has_shebang = str_starts_with(head.bytes, "#!");
    if (has_shebang &&
        !has_interpreter(str_ndup(head.bytes, strcspn(head.bytes, "\n")), interpreter))
        return true;

    struct stat status;
    struct buffer content = {};
    if (stat(path, &status) != 0 || !file_read(path, NO_SIZE_LIMIT, &content, error))
        return fail_system(error, "cannot read %s", path);
    const char *text = buffer_get_string(&content);
    if (!has_shebang && !is_utf8_text(text, content.length))
        return true;

    log_interpreter_fix(worker, path, interpreter);
    struct buffer script = {};
    buffer_format(&script, "#!/usr/bin/env %s%s", interpreter, has_shebang ? "" : "\n");
    size_t replaced_length = has_shebang ? strcspn(text, "\n") : 0;
    buffer_add_bytes(&script, text + replaced_length, content.length - replaced_length);
    return file_write(path, script.bytes, script.length, status.st_mode & 0777, error);
}

[[nodiscard]] static bool fix_matching_scripts(struct worker *worker, const char *pattern,
                                               const char *interpreter, struct error *error)
{
    if (worker_is_dry_run(worker)) {
        log_interpreter_fix(worker, pattern, interpreter);
        return true;
    }
    const char *root = worker->request->install_directory;
    string_list paths = directory_glob(root, pattern);
    EACH (path, paths) {
        // A symlink may lead to a dependency's file.
        const char *real_path = path_realpath(*path);
        if (!real_path || !is_file(real_path) || !path_is_within(real_path, path_realpath(root)))
            continue;
        if (!fix_script(worker, real_path, interpreter, error))
            return false;
    }
    return true;
}

static bool is_interpreter_available(const struct worker *worker, const char *interpreter)
{
    const char *search_path = str_format("%s/bin:%s", worker->request->install_directory,
                                         kv_list_get(worker->environment, "PATH"));
    return path_find_program(interpreter, search_path) != nullptr;
}

// Returns the glob patterns of the scripts to fix for `interpreter`.
static string_list list_script_patterns(struct worker *worker, const char *interpreter)
{
    const char *parameter = str_format("fix_%s_shebang_for", interpreter);
    string_list patterns = value_to_strings(worker_get_parameter(worker, parameter));
    // An easyblock's default must not break scripts on a host that has only python3.
    if (!recipe_has_parameter(worker->recipe, parameter) && !worker_is_dry_run(worker) &&
        !is_interpreter_available(worker, interpreter))
        patterns = (string_list){};
    EACH (subpackage, worker->recipe->subpackages) {
        if (!recipe_has_parameter(*subpackage, parameter))
            continue;
        string_list more_patterns = value_to_strings(recipe_get_expanded(*subpackage, parameter));
        EACH (pattern, more_patterns)
            string_list_add_unique(&patterns, *pattern);
    }
    return patterns;
}

bool shebang_fix_interpreters(struct worker *worker, struct error *error)
{
    string_list interpreters = STRING_LIST("bash", "perl", "python");
    EACH (interpreter, interpreters) {
        string_list patterns = list_script_patterns(worker, *interpreter);
        EACH (pattern, patterns)
            if (!fix_matching_scripts(worker, *pattern, *interpreter, error))
                return false;
    }
    return true;
}

// `context` is the worker.
[[nodiscard]] static bool fix_long_line(const char *path, const struct stat *status, void *context,
                                        struct error *error)
{
    if (!S_ISREG(status->st_mode) || !(status->st_mode & 0111))
        return true;
    const char *head = file_read_range(path, 0, MAX_SHEBANG_LENGTH + 1).bytes;
    if (!str_starts_with(head, "#!") || strcspn(head, "\n") <= MAX_SHEBANG_LENGTH ||
        str_starts_with(head, "#!/usr/bin/env"))
        return true;
    worker_log(context, "rewriting the overlong shebang line of %s", path);
    struct buffer script = {};
    buffer_add(&script, SHEBANG_TRAMPOLINE);
    if (!file_read(path, NO_SIZE_LIMIT, &script, error))
        return false;
    return file_write(path, script.bytes, script.length, status->st_mode & 0777, error);
}

bool shebang_fix_long_lines(struct worker *worker, struct error *error)
{
    if (worker_is_dry_run(worker))
        return true;
    return tree_walk(worker->request->install_directory, fix_long_line, worker, error);
}
