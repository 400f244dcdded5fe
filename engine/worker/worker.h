// The state of one package's build steps, and the operations that all steps share.
//
// A real build has its worker in eb-lite-worker, inside the sandbox. A dry run has its worker in
// eb-lite itself, and runs the same steps: each action is logged, and is not performed. Every
// component or extension gets a copy of its package's worker.
#pragma once

#include "recipe/template.h"
#include "worker/worker_request.h"

#include <time.h>

struct worker {
    // The creator of the worker sets the members of this group, and zeroes the others.
    const struct worker_request *request;
    struct interpreter *interpreter;
    string_list *dry_run_log; // receives the log of a dry run; nullptr in a real build
    // These three are archive_unpack(), audit_linkage() and step_run_restore(). They are pointers
    // so that only eb-lite-worker links libarchive and libelf. A dry run does not call them.
    bool (*extract_archive)(const char *path, const char *filename, const char *directory,
                            const char **top_directory, struct error *error);
    bool (*audit_linkage)(struct worker *worker, struct error *error);
    bool (*restore_from_cache)(struct worker *worker, struct error *error);

    struct recipe *recipe;
    struct template_context templates;
    enum step_id step;         // STEP_NONE before the first step
    const char *pending_title; // goes to the progress display with the next log line, or is nullptr
    size_t pass;               // counts from 0
    kv_list environment;
    const char *working_directory, *build_directory, *start_directory;
    string_list source_directories; // the top directory of each extracted source

    struct accel_state *accelerators;
    struct audit *completed_audit; // nullptr until the linkage audit has cleaned the RPATHs
    bool sets_prefix_variables;    // the modulefile must set the recipe's prefix_variables
    int reserved_jobs;             // the job tokens that the worker holds until the step ends
    const char *probed_make_path, *make_version; // the result of the last `make --version`

    const struct checkpoint *resume_checkpoint; // nullptr unless the build was resumed
    // The fingerprints of the recipe's step functions at the first checkpoint.
    const char *initial_step_fingerprints;
    bool step_has_called_lua;
    struct timespec checkpoint_time; // not later than the start of the current checkpoint's item
    bool has_run_command;            // since checkpoint_time

    const char *failed_command;     // nullptr unless a command has failed
    long long failed_output_offset; // where the output of that command starts in the log
};

// Returns true if `worker` must only log its actions.
static inline bool worker_is_dry_run(const struct worker *worker)
{
    return worker->dry_run_log != nullptr;
}

// Returns true if `worker` builds a component or an extension.
static inline bool worker_is_subpackage(const struct worker *worker)
{
    return worker->recipe->parent != nullptr;
}

// Returns the value of the recipe parameter `name` for the current pass of `worker`, with all
// templates expanded.
const struct value *worker_get_parameter(struct worker *worker, const char *name);

// Returns `path` if it is absolute, and otherwise joins it to the working directory of `worker`.
const char *worker_resolve_path(const struct worker *worker, const char *path);

// Returns the TMPDIR of `worker`, which is private to the build.
const char *worker_get_temporary_directory(const struct worker *worker);

// Writes the line that the printf `format_string` produces, with passwords redacted, to the build
// log or the dry-run log of `worker`. Also sends any pending title to the scheduler.
void worker_log(struct worker *worker, const char *format_string, ...) PRINTF_LIKE(2);

// Logs `text`. In a real build, also has the scheduler show `text` to the user.
void worker_send_notice(struct worker *worker, const char *text);

// Logs the copy of the file or directory `source` to `destination`, and performs it unless `worker`
// is a dry run. Fails as tree_copy() does.
[[nodiscard]] bool worker_copy_path(struct worker *worker, const char *source,
                                    const char *destination, struct error *error);
