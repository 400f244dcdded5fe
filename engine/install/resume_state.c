#include "install/resume_state.h"

#include "base/descriptor.h"
#include "base/directory.h"
#include "base/file.h"
#include "base/path.h"
#include "install/resume_inputs.h"

#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

static const char *get_inputs_path(const struct workspace *workspace)
{
    return path_join(workspace->directory, "inputs");
}

static const char *get_saved_temporary_path(const struct workspace *workspace)
{
    return path_join(workspace->directory, "tmp");
}

struct checkpoint resume_read_checkpoint(const struct workspace *workspace)
{
    AUTO_CLOSE int file =
        open(workspace->checkpoint, O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);
    if (file < 0)
        return (struct checkpoint){};
    // A fallback root has not been checked yet, and another user could have created it.
    struct stat root;
    if (lstat(path_dirname(workspace->directory), &root) != 0 || !S_ISDIR(root.st_mode) ||
        root.st_uid != getuid())
        return (struct checkpoint){};
    return checkpoint_read(file);
}

static bool has_saved_build(struct workspace_roots roots, const char *label,
                            const char *install_directory)
{
    struct workspace workspace = workspace_get_paths(roots, label, install_directory);
    return resume_read_checkpoint(&workspace).title;
}

struct workspace_roots resume_find_workspace_roots(struct workspace_roots default_roots,
                                                   struct workspace_roots new_build_roots,
                                                   const char *label, const char *install_directory)
{
    if (has_saved_build(default_roots, label, install_directory))
        return default_roots;
    EACH (parent, default_roots.fallback_parents) {
        struct workspace_roots roots = workspace_rebase_roots(default_roots, *parent);
        if (has_saved_build(roots, label, install_directory))
            return roots;
    }
    return new_build_roots;
}

bool resume_write_inputs(const struct workspace *workspace, kv_list inputs, struct error *error)
{
    struct buffer packed = kv_list_pack(inputs);
    return file_write(get_inputs_path(workspace), packed.bytes, packed.length, 0600, error);
}

const char *resume_find_blocker(const struct workspace *workspace,
                                const struct checkpoint *checkpoint, kv_list inputs)
{
    struct buffer content = {};
    struct error error;
    if (checkpoint->resume_blocker)
        return checkpoint->resume_blocker;
    if (!file_read(get_inputs_path(workspace), NO_SIZE_LIMIT, &content, &error))
        return error.message;
    kv_list old_inputs = kv_list_unpack(content.bytes, content.length);
    const char *change = resume_inputs_find_earlier_change(old_inputs, inputs, checkpoint);
    if (change)
        return str_format("%s has changed, and is used before %s", change, checkpoint->title);
    change = resume_inputs_find_item_change(old_inputs, inputs, checkpoint);
    if (change && checkpoint_has_partial_results(checkpoint))
        return str_format("%s has changed, and %s has left partial results", change,
                          checkpoint->title);
    if (checkpoint->has_installed_files && !is_directory(workspace->saved_install))
        return "the files that the build had installed could not be saved";
    return nullptr;
}

// Moves the tree `from` to `to`, which appears only once it is complete. If a copy is needed and
// `may_copy` is false, returns false without setting `error`.
[[nodiscard]] static bool move_tree(const char *from, const char *to, bool may_copy,
                                    struct error *error)
{
    if (!tree_remove(to, error))
        return false;
    if (rename(from, to) == 0)
        return true;
    const char *temporary_path = str_format("%s~new", to);
    bool is_copied = false;
    if (may_copy)
        is_copied =
            tree_copy(from, temporary_path, error) && file_rename(temporary_path, to, error);
    struct error ignored; // a leftover only takes space
    (void)tree_remove(is_copied ? from : temporary_path, &ignored);
    return is_copied;
}

void resume_save_files(const struct workspace *workspace, const char *output_directory,
                       bool may_copy)
{
    struct error ignored; // resume_find_blocker() reports missing files
    (void)move_tree(workspace->temporary, get_saved_temporary_path(workspace), may_copy, &ignored);
    if (output_directory && !str_equal(output_directory, workspace->saved_install))
        (void)move_tree(output_directory, workspace->saved_install, may_copy, &ignored);
}

bool resume_reopen_workspace(const struct workspace *workspace, struct error *error)
{
    const char *saved_directory = get_saved_temporary_path(workspace);
    if (!tree_remove(workspace->snapshot, error))
        return false;
    if (is_directory(saved_directory))
        return move_tree(saved_directory, workspace->temporary, true, error);
    return directory_create(workspace->temporary, error);
}

// This does not use move_tree(), because transaction recovery would not know its temporary name.
bool resume_restore_files(const struct workspace *workspace, const char *output_directory,
                          struct error *error)
{
    const char *saved_directory = workspace->saved_install;
    if (str_equal(output_directory, saved_directory) || !is_directory(saved_directory))
        return true;
    if (!directory_remove_contents(output_directory, error))
        return false;
    if (rename(saved_directory, output_directory) == 0)
        return true;
    return tree_copy(saved_directory, output_directory, error) &&
           tree_remove(saved_directory, error);
}
