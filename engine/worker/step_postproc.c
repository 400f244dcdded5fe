#include "worker/step_postproc.h"

#include "base/directory.h"
#include "base/file.h"
#include "base/path.h"
#include "recipe/auxiliary_files.h"
#include "worker/checkpoint.h"
#include "worker/license_files.h"
#include "worker/shebang_fixup.h"
#include "worker/shell_command.h"
#include "worker/step_sources.h"

static constexpr size_t MAX_EXAMPLE_BYTES = 16 * 1024 * 1024;

// If only one of lib and lib64 exists, creates the other one as a symlink.
[[nodiscard]] static bool link_library_directories(const struct worker *worker, struct error *error)
{
    if (worker_is_dry_run(worker))
        return true;
    const char *lib = path_join(worker->request->install_directory, "lib");
    const char *lib64 = path_join(worker->request->install_directory, "lib64");
    if (is_directory(lib) && !path_exists(lib64))
        return symlink_create("lib", lib64, error);
    if (is_directory(lib64) && !path_exists(lib))
        return symlink_create("lib64", lib, error);
    return true;
}

// Sets `text` to the example script `name` with its templates expanded.
[[nodiscard]] static bool expand_example_script(struct worker *worker, const char *name,
                                                const char **text, struct error *error)
{
    const char *path = path_escapes(name) ? nullptr : recipe_find_sibling(worker->recipe, name);
    if (!path) {
        error_set(error, STATUS_BAD_RECIPE,
                  "the example script '%s' is not in the recipe's directory", name);
        return fail_with_parameter_location(worker->recipe, "example_scripts", name, error);
    }
    const char *content;
    if (!file_read_text(path, MAX_EXAMPLE_BYTES, &content, error))
        return false;
    string_list lines = str_split_lines(content);
    EACH (line, lines)
        if (!template_expand(&worker->templates, *line, line, error)) {
            error->file = path;
            error->line = (int)(line - lines.items) + 1;
            return false;
        }
    *text = str_format("%s\n", string_list_join(lines, "\n"));
    return true;
}

[[nodiscard]] static bool install_example_scripts(struct worker *worker, struct error *error)
{
    string_list names = value_to_strings(worker_get_parameter(worker, "example_scripts"));
    EACH (name, names) {
        const char *text;
        if (!expand_example_script(worker, *name, &text, error))
            return false;
        const char *path =
            str_format("%s/examples/%s", worker->request->install_directory, path_basename(*name));
        worker_log(worker, "writing %s", path);
        if (worker_is_dry_run(worker))
            continue;
        if (!file_write(path, text, strlen(text), 0777, error))
            return false;
    }
    return true;
}

// A package's installer may leave directories that not even their owner can enter or write to.
[[nodiscard]] static bool grant_owner_access(const char *path, const struct stat *status, void *,
                                             struct error *error)
{
    if (!S_ISDIR(status->st_mode) && !S_ISREG(status->st_mode))
        return true;
    mode_t required = S_ISDIR(status->st_mode) ? S_IRWXU : S_IRUSR;
    if ((status->st_mode & required) == required)
        return true;
    if (chmod(path, status->st_mode | required) != 0)
        return fail_system(error, "cannot set the mode of %s", path);
    return true;
}

bool step_run_postinstall(struct worker *worker, struct error *error)
{
    size_t item = 1;
    string_list commands = value_to_strings(worker_get_parameter(worker, "postinstallcmds"));
    EACH (command, commands) {
        const char *title = str_format("postinstall command %zu", item);
        if (!checkpoint_begin_item(worker, STEP_POSTPROC, item++, title, nullptr))
            continue;
        if (!worker_run_command(worker, *command, false, nullptr, error))
            return false;
    }
    string_list messages = value_to_strings(worker_get_parameter(worker, "postinstallmsgs"));
    EACH (message, messages)
        worker_send_notice(worker, *message);
    // With --skip the parameter is None, because the old installation is patched already.
    if (value_is_true(worker_get_parameter(worker, "postinstallpatches"))) {
        bool is_pending =
            checkpoint_begin_item(worker, STEP_POSTPROC, item++, "the postinstall patches",
                                  "its install was half patched");
        if (is_pending && !step_apply_postinstall_patches(worker, error))
            return false;
    }
    checkpoint_begin_item(worker, STEP_POSTPROC, item, "the end of the postproc step", nullptr);
    return true;
}

bool step_finalize_for_prefix(struct worker *worker, struct error *error)
{
    return install_example_scripts(worker, error) && shebang_fix_long_lines(worker, error);
}

bool step_run_postproc(struct worker *worker, struct error *error)
{
    if (!link_library_directories(worker, error))
        return false;
    if (!step_run_postinstall(worker, error))
        return false;
    if (!worker_is_dry_run(worker) &&
        !tree_walk(worker->request->install_directory, grant_owner_access, nullptr, error))
        return false;
    if (!shebang_fix_interpreters(worker, error))
        return false;
    // A postinstall command may have created lib or lib64.
    if (!link_library_directories(worker, error))
        return false;
    if (!license_files_install(worker, error))
        return false;
    return step_finalize_for_prefix(worker, error);
}
