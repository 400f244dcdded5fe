// Checkpoints: the position that a build has reached, and the worker's state at that position. The
// worker keeps the latest checkpoint in a file of the workspace, for --resume and --shell.
//
// A position is a pass, a step and an item. Item 0 is the start of a step, and item 1 the start of
// its main action, after any before_STEP function. Each extension and each postinstall command is
// an item too. The steps after `install` belong to the last pass.
#pragma once

#include "worker/worker.h"

// The item that stands for the end of a step.
static constexpr int MAX_CHECKPOINT_ITEM = 9999999;

struct checkpoint {
    int pass, step, item;
    const char *title;          // such as "the build step"; nullptr if there is no checkpoint
    const char *resume_blocker; // why the build cannot be resumed here, or nullptr
    bool is_unstarted;          // --stop ended the build before this step
    bool has_installed_files;   // the install directory was not empty
    const char *working_directory, *start_directory;
    string_list source_directories;
    kv_list environment;

    // These members are set only if the build failed after the checkpoint.
    const char *failed_step; // the name of the step
    const char *failed_command, *failed_directory;
    kv_list failed_environment;
    bool failed_without_changes; // the item modified no file that a resumed build would see
};

// Returns a number that orders the position `pass`, `step`, `item`: a later position has a greater
// number.
long long checkpoint_get_ordinal(size_t pass, enum step_id step, size_t item);

// Returns the checkpoint in the file that is open at `descriptor`. The result is zeroed if the file
// is unreadable or invalid.
struct checkpoint checkpoint_read(int descriptor);

// Returns true if the item at `checkpoint` may have left files from an incomplete run.
bool checkpoint_has_partial_results(const struct checkpoint *checkpoint);

// The remaining functions are for the worker. They save nothing for a subpackage or a dry run. A
// checkpoint that cannot be written does not fail the build, which then cannot be resumed.

// Returns true if `worker` resumes a build that had already passed `item` of `step`.
bool checkpoint_is_completed(const struct worker *worker, enum step_id step, size_t item);

// Saves a checkpoint at `item` of `step`, with the given `title` and `resume_blocker`, which may be
// nullptr. Returns false and saves nothing if the item is already completed.
bool checkpoint_begin_item(struct worker *worker, enum step_id step, size_t item, const char *title,
                           const char *resume_blocker);

// Calls checkpoint_begin_item() for `item` 0 or 1 of `step`, with the step's own title and blocker.
void checkpoint_begin_step(struct worker *worker, enum step_id step, size_t item);

// Saves a checkpoint at the start of `step`, which --stop prevents from running.
void checkpoint_save_unstarted(struct worker *worker, enum step_id step);

// Appends the failed step and command of `worker` to the latest checkpoint.
void checkpoint_record_failure(const struct worker *worker);

// Sets the pass, the directories and the environment of `worker` from `checkpoint`.
void checkpoint_restore(struct worker *worker, const struct checkpoint *checkpoint);
