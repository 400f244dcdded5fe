// Saves a failed or stopped build in its workspace, and reopens it for --resume and --shell.
#pragma once

#include "install/workspace.h"
#include "worker/checkpoint.h"

// Returns the checkpoint of the build that is saved in `workspace`. If there is none, its title is
// nullptr.
struct checkpoint resume_read_checkpoint(const struct workspace *workspace);
// Returns the roots under which the build for `label` and `install_directory` is saved:
// `default_roots` or one of its fallbacks. If there is no saved build, returns `new_build_roots`.
struct workspace_roots resume_find_workspace_roots(struct workspace_roots default_roots,
                                                   struct workspace_roots new_build_roots,
                                                   const char *label,
                                                   const char *install_directory);

// Stores `inputs`, from resume_inputs_collect(), in `workspace`. Fails if the write fails.
[[nodiscard]] bool resume_write_inputs(const struct workspace *workspace, kv_list inputs,
                                       struct error *error);
// Returns the reason why the build in `workspace` cannot continue from `checkpoint` with the
// current `inputs`, or nullptr if it can.
const char *resume_find_blocker(const struct workspace *workspace,
                                const struct checkpoint *checkpoint, kv_list inputs);

// Moves the temporary directory and `output_directory`, which may be nullptr, into `workspace`. A
// directory on another file system is saved only if `may_copy` is true.
void resume_save_files(const struct workspace *workspace, const char *output_directory,
                       bool may_copy);
// Prepares the saved `workspace` for use, in place of workspace_create(). Fails if its temporary
// directory cannot be restored.
[[nodiscard]] bool resume_reopen_workspace(const struct workspace *workspace, struct error *error);
// Replaces the contents of `output_directory` with the installed files that are saved in
// `workspace`, if any. Fails if they cannot be moved or copied.
[[nodiscard]] bool resume_restore_files(const struct workspace *workspace,
                                        const char *output_directory, struct error *error);
