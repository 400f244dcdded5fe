#include "worker/steps.h"

#include "base/channel.h"
#include "base/directory.h"
#include "worker/accel/accel.h"
#include "worker/checkpoint.h"
#include "worker/debug_shell.h"
#include "worker/passes.h"
#include "worker/step_functions.h"
#include "worker/step_module.h"
#include "worker/step_postproc.h"
#include "worker/step_runner.h"
#include "worker/step_sanity_check.h"
#include "worker/step_sources.h"
#include "worker/subpackage_build.h"

[[nodiscard]] static bool run_linkage_step(struct worker *worker, struct error *error)
{
    if (worker_is_dry_run(worker)) {
        worker_log(worker, "resolving the shared libraries of each ELF file");
        return true;
    }
    if (worker->request->action == ACTION_WRITE_MODULE)
        return true;
    return worker->audit_linkage(worker, error);
}

static const struct step_actions package_actions[STEP_COUNT] = {
    [STEP_EXTRACT] = {.default_action = step_run_extract},
    [STEP_PATCH] = {.default_action = step_run_patch},
    [STEP_PREPARE] = {.default_action = step_run_prepare},
    [STEP_INSTALL] = {.after_main = subpackages_install_components},
    [STEP_EXTENSIONS] = {.default_action = subpackages_install_extensions},
    [STEP_POSTPROC] = {.default_action = step_run_postproc},
    [STEP_MODULE] = {.default_action = step_run_module},
    [STEP_LINKAGE] = {.default_action = run_linkage_step},
    [STEP_SANITY_CHECK] = {.default_action = step_run_sanity_check,
                           .after_easyblock = subpackages_run_sanity_checks},
};

// Has the installer move any old installation out of the install directory. A sandbox that cannot
// remap the directory leaves the old installation there for as long as possible.
[[nodiscard]] static bool acquire_install_directory(const struct worker *worker,
                                                    struct error *error)
{
    if (worker_is_dry_run(worker))
        return true;
    struct message request = {.type = MESSAGE_SWAP_INSTALLATION}, reply;
    if (!channel_call(worker->request->installer_channel, &request, &reply))
        return fail(error, STATUS_INSTALL, "the installer process for %s has exited",
                    worker->request->module_name);
    return message_check_reply(&reply, error);
}

static bool is_first_to_install(const struct worker *worker, enum step_id step)
{
    bool builds_in_place = str_equal(worker->build_directory, worker->request->install_directory);
    return step == STEP_INSTALL || (step == STEP_EXTRACT && builds_in_place);
}

// A resumed build always repeats the checks, from the module step on. It also repeats the engine's
// part of postproc, unless a Lua function ran in that step; a recipe can therefore repair an
// installation with additional postinstallcmds.
static bool has_checkpoint(const struct worker *worker, enum step_id step)
{
    return step < STEP_MODULE || (step == STEP_MODULE && worker->step_has_called_lua);
}

// Saves the checkpoint from which --resume continues a build that --stop ended after `last_step`.
static void save_stop_checkpoint(struct worker *worker, enum step_id last_step)
{
    enum step_id next_step = last_step + 1;
    if (last_step == STEP_INSTALL && worker->pass + 1 < recipe_get_pass_count(worker->recipe)) {
        worker->pass++;
        next_step = STEP_EXTRACT;
    }
    if (has_checkpoint(worker, next_step))
        checkpoint_save_unstarted(worker, next_step);
}

// Runs the steps from `first` to `last`. Sets `is_stopped` after the last step of the request, and
// does nothing once `is_stopped` is set.
[[nodiscard]] static bool run_step_range(struct worker *worker, enum step_id first,
                                         enum step_id last, bool *is_stopped, struct error *error)
{
    for (enum step_id step = first; step <= last && !*is_stopped; step++) {
        if (is_first_to_install(worker, step) && !acquire_install_directory(worker, error))
            return false;
        if (!checkpoint_is_completed(worker, step, MAX_CHECKPOINT_ITEM)) {
            if (has_checkpoint(worker, step))
                checkpoint_begin_step(worker, step, 0);
            if (!step_run(worker, step, &package_actions[step], error))
                return false;
        }
        *is_stopped = step == worker->request->last_step;
        if (*is_stopped)
            save_stop_checkpoint(worker, step);
    }
    return true;
}

// Discards the state of the previous pass.
[[nodiscard]] static bool reset_for_pass(struct worker *worker, struct error *error)
{
    worker->environment = worker->request->build_environment;
    worker->working_directory = worker->start_directory = worker->build_directory;
    worker_log(worker, "starting pass %zu", worker->pass + 1);
    if (worker_is_dry_run(worker))
        return true;
    return directory_remove_contents(worker->request->build_directory, error);
}

[[nodiscard]] static bool build_package(struct worker *worker, struct error *error)
{
    bool is_stopped = false;
    size_t pass_count = recipe_get_pass_count(worker->recipe);
    for (size_t pass = worker->pass; pass < pass_count && !is_stopped; pass++) {
        worker->pass = pass;
        worker->request = passes_select_request(worker->request, pass);
        bool needs_reset = pass > 0 && !checkpoint_is_completed(worker, STEP_EXTRACT, 0);
        if (needs_reset && !reset_for_pass(worker, error))
            return false;
        if (!run_step_range(worker, STEP_EXTRACT, STEP_INSTALL, &is_stopped, error))
            return false;
    }
    return run_step_range(worker, STEP_EXTENSIONS, STEP_SANITY_CHECK, &is_stopped, error);
}

// The recipe is evaluated again too, because its step functions may keep state between calls.
[[nodiscard]] static bool rebuild_without_accelerators(struct worker *worker, struct error *error)
{
    worker_send_notice(worker, str_format("rebuilding without shortcuts: %s",
                                          worker->accelerators->rebuild_reason));
    struct worker_request *request = worker_request_copy(worker->request);
    request->uses_accelerators = false;
    request->is_resuming = false;
    AUTO_CLOSE_LUA struct interpreter *interpreter = interpreter_open(request->site);
    *worker = (struct worker){.request = request,
                              .interpreter = interpreter,
                              .extract_archive = worker->extract_archive,
                              .audit_linkage = worker->audit_linkage};
    if (!worker_init(worker, error))
        return false;
    if (!directory_remove_contents(request->build_directory, error))
        return false;
    if (!directory_remove_contents(request->install_directory, error))
        return false;
    return build_package(worker, error);
}

[[nodiscard]] static bool restore_cache_archive(struct worker *worker, struct error *error)
{
    step_report_start(worker, STEP_RESTORE, "unpacking", false);
    return acquire_install_directory(worker, error) && worker->restore_from_cache(worker, error);
}

[[nodiscard]] static bool resume_from_checkpoint(struct worker *worker, struct error *error)
{
    struct checkpoint *checkpoint = NEW(struct checkpoint);
    *checkpoint = checkpoint_read(worker->request->checkpoint_fd);
    checkpoint_restore(worker, checkpoint);
    worker->resume_checkpoint = checkpoint;
    worker->request = passes_select_request(worker->request, worker->pass);
    worker_send_notice(worker, str_format("resuming at %s", checkpoint->title));
    if (checkpoint->step <= STEP_PREPARE)
        return true;
    // The easyblock's after_prepare may set Lua variables that its later steps read. Its changes to
    // the worker's state are in the checkpoint already, and are discarded here.
    bool has_succeeded = step_function_call_easyblock(worker, "after_prepare", error);
    checkpoint_restore(worker, checkpoint);
    return has_succeeded;
}

[[nodiscard]] static bool open_debug_shell(struct worker *worker, struct error *error)
{
    struct checkpoint checkpoint = checkpoint_read(worker->request->checkpoint_fd);
    if (checkpoint.step >= STEP_INSTALL && !acquire_install_directory(worker, error))
        return false;
    return debug_shell_run(worker, &checkpoint, error);
}

bool steps_run(struct worker *worker, struct error *error)
{
    const struct worker_request *request = worker->request;
    if (request->shell_term)
        return open_debug_shell(worker, error);
    if (request->is_resuming && !resume_from_checkpoint(worker, error))
        return false;
    if (request->cache_archive && !restore_cache_archive(worker, error))
        return false;
    if (request->action != ACTION_BUILD || request->cache_archive) {
        bool is_stopped = false;
        return run_step_range(worker, STEP_MODULE, STEP_SANITY_CHECK, &is_stopped, error);
    }
    if (build_package(worker, error))
        return true;
    if (!worker->accelerators->rebuild_reason)
        return false;
    return rebuild_without_accelerators(worker, error);
}
