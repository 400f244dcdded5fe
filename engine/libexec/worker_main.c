// eb-lite-worker: builds one package inside its sandbox. It reads the request from standard input.
#include "base/channel.h"
#include "base/descriptor.h"
#include "base/file.h"
#include "base/parallel.h"
#include "source/unpack.h"
#include "worker/checkpoint.h"
#include "worker/linkage/audit.h"
#include "worker/step_restore.h"
#include "worker/steps.h"

#include <locale.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <unistd.h>

// Handles the parent's death. Nothing else would stop the build if its supervisor and the installer
// were killed together.
static void kill_process_group(int)
{
    kill(0, SIGKILL);
}

static void set_up_process(const struct worker_request *request)
{
    parallel_set_max_threads(request->max_jobs);
    // The recipe must evaluate as it did for the plan.
    EACH (variable, request->recipe_environment)
        setenv(kv_get_key(*variable), kv_get_value(*variable), true);
    signal(SIGHUP, kill_process_group);
    prctl(PR_SET_PDEATHSIG, SIGHUP);
    setlocale(LC_CTYPE, "C.UTF-8"); // for the filenames in archives
}

[[nodiscard]] static bool run_worker(struct worker *worker, struct error *error)
{
    if (!worker_init(worker, error))
        return false;
    return steps_run(worker, error) && audit_clean_changed_files(worker, error);
}

static void report_failure(struct worker *worker, const struct error *error)
{
    const char *directory = worker->failed_command ? worker->working_directory : nullptr;
    struct message message = {.type = MESSAGE_FAILED,
                              .error = *error,
                              .failed_command = {.command = worker->failed_command,
                                                 .directory = directory,
                                                 .output_offset = worker->failed_output_offset}};
    channel_send(worker->request->scheduler_channel, &message);
    // The exit status of a --shell session must not change the checkpoint or the log of the build.
    if (worker->request->shell_term)
        return;
    checkpoint_record_failure(worker);
    worker->pending_title = nullptr;
    worker_log(worker, "FAILED: %s", error_format(error));
}

int main(void)
{
    struct buffer input = {};
    (void)descriptor_read(STDIN_FILENO, NO_SIZE_LIMIT,
                          &input); // an empty request is rejected below
    struct worker_request request =
        worker_request_deserialize(kv_list_unpack(input.bytes, input.length));
    if (!request.recipe_files.count) {
        fputs("eb-lite-worker is for eb-lite's own use\n", stderr);
        return STATUS_OPTION;
    }
    set_up_process(&request);

    AUTO_CLOSE_LUA struct interpreter *interpreter = interpreter_open(request.site);
    struct worker worker = {.request = &request,
                            .interpreter = interpreter,
                            .extract_archive = archive_unpack,
                            .audit_linkage = audit_linkage,
                            .restore_from_cache = step_run_restore};
    struct error error;
    if (!run_worker(&worker, &error)) {
        report_failure(&worker, &error);
        return STATUS_GENERAL;
    }
    return STATUS_OK;
}
