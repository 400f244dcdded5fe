#include "worker/step_runner.h"

#include "base/channel.h"
#include "worker/accel/accel.h"
#include "worker/checkpoint.h"
#include "worker/jobserver_client.h"
#include "worker/step_functions.h"

static const struct {
    const char *title;
    enum status failure_status;
} step_properties[STEP_COUNT] = {
    [STEP_EXTRACT] = {"unpacking", STATUS_EXTRACT},
    [STEP_PATCH] = {"patching", STATUS_PATCH},
    [STEP_PREPARE] = {"preparing", STATUS_PREPARE},
    [STEP_CONFIGURE] = {"configuring", STATUS_CONFIGURE},
    [STEP_BUILD] = {"building", STATUS_BUILD},
    [STEP_TEST] = {"testing", STATUS_TEST},
    [STEP_INSTALL] = {"installing", STATUS_INSTALL},
    [STEP_EXTENSIONS] = {"taking care of extensions", STATUS_INSTALL},
    [STEP_POSTPROC] = {"postprocessing", STATUS_POSTPROC},
    [STEP_MODULE] = {"creating module", STATUS_MODULE_WRITE},
    [STEP_LINKAGE] = {"auditing the linkage", STATUS_SANITY},
    [STEP_SANITY_CHECK] = {"sanity checking", STATUS_SANITY},
};

[[nodiscard]] static bool run_before_functions(struct worker *worker, enum step_id step,
                                               struct error *error)
{
    if (checkpoint_is_completed(worker, step, 0))
        return true;
    const char *name = str_format("before_%s", step_get_name(step));
    enum status status = step_properties[step].failure_status;
    if (!step_function_call(worker, ORIGIN_HOOKS, name, status, nullptr, error))
        return false;
    if (!step_function_call(worker, ORIGIN_RECIPE, name, status, nullptr, error))
        return false;
    if (!step_function_call_easyblock(worker, name, error))
        return false;
    // These functions need not be idempotent (b:edit is not), so a resumed build starts after them.
    if (worker->step_has_called_lua && step <= STEP_INSTALL)
        checkpoint_begin_step(worker, step, 1);
    return true;
}

[[nodiscard]] static bool run_main_action(struct worker *worker, enum step_id step,
                                          step_action *default_action, struct error *error)
{
    const char *name = step_get_name(step);
    enum status status = step_properties[step].failure_status;
    bool is_defined;
    if (!step_function_call(worker, ORIGIN_RECIPE, name, status, &is_defined, error))
        return false;
    if (is_defined)
        return true;
    if (!step_function_call(worker, ORIGIN_EASYBLOCK, name, status, &is_defined, error))
        return false;
    if (is_defined || !default_action)
        return true;
    return default_action(worker, error);
}

[[nodiscard]] static bool run_actions(struct worker *worker, enum step_id step,
                                      const struct step_actions *actions, struct error *error)
{
    if (!run_before_functions(worker, step, error))
        return false;
    if (!run_main_action(worker, step, actions->default_action, error))
        return false;
    if (actions->after_main && !actions->after_main(worker, error))
        return false;

    const char *name = str_format("after_%s", step_get_name(step));
    enum status status = step_properties[step].failure_status;
    if (!step_function_call_easyblock(worker, name, error))
        return false;
    if (actions->after_easyblock && !actions->after_easyblock(worker, error))
        return false;
    if (!step_function_call(worker, ORIGIN_RECIPE, name, status, nullptr, error))
        return false;
    if (!step_function_call(worker, ORIGIN_HOOKS, name, status, nullptr, error))
        return false;
    if (step != STEP_POSTPROC)
        return true;
    return accel_check_installation(worker, error);
}

static bool is_step_skipped(struct worker *worker, enum step_id step)
{
    const struct worker_request *request = worker->request;
    string_list skipped_names = value_to_strings(worker_get_parameter(worker, "skipsteps"));
    if (string_list_contains(skipped_names, step_get_name(step)))
        return true;
    if (request->adds_extensions && !worker_is_subpackage(worker) && step >= STEP_CONFIGURE &&
        step <= STEP_INSTALL)
        return true;
    return (step == STEP_EXTENSIONS && request->site->skip_extensions) ||
           (step == STEP_TEST && request->skip_tests) ||
           (step == STEP_SANITY_CHECK && request->skip_sanity_check);
}

void step_report_start(struct worker *worker, enum step_id step, const char *title, bool is_skipped)
{
    worker->pending_title = nullptr;
    if (worker_is_dry_run(worker)) {
        PUSH(*worker->dry_run_log,
             str_format(is_skipped ? "\n%s [skipped]" : "\n%s... [DRY RUN]", title));
        return;
    }
    worker_log(worker, is_skipped ? "%s [skipped]" : "%s...", title);
    channel_send(worker->request->scheduler_channel,
                 &(struct message){.type = MESSAGE_STEP_STARTED, .step = step});
    // The progress display shows the title only if the step goes on to log an action.
    worker->pending_title = title;
}

static void ignore_test_failure(struct worker *worker)
{
    worker_send_notice(worker, str_format("the tests of %s failed; continuing because of "
                                          "--ignore-test-failure",
                                          worker->recipe->name));
    channel_send(worker->request->installer_channel,
                 &(struct message){.type = MESSAGE_TEST_FAILURE_IGNORED});
    worker->failed_command = nullptr;
}

bool step_run(struct worker *worker, enum step_id step, const struct step_actions *actions,
              struct error *error)
{
    bool is_skipped = is_step_skipped(worker, step);
    worker->step = step;
    worker->step_has_called_lua = false;
    if (!worker_is_subpackage(worker) &&
        (step != STEP_EXTENSIONS || recipe_has_parameter(worker->recipe, "exts_list")))
        step_report_start(worker, step, step_properties[step].title, is_skipped);
    if (is_skipped)
        return true;

    bool has_succeeded = run_actions(worker, step, actions, error);
    jobserver_client_release(worker);
    if (has_succeeded)
        return true;
    if (error->status == STATUS_GENERAL)
        error->status = step_properties[step].failure_status;
    if (step == STEP_TEST && worker->request->site->ignore_test_failure && worker->failed_command) {
        ignore_test_failure(worker);
        return true;
    }
    return false;
}
