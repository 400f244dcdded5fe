#include "worker/shell_command.h"

#include "base/process.h"
#include "worker/accel/accel.h"
#include "worker/jobserver_client.h"

#include <unistd.h>

bool worker_run_command(struct worker *worker, const char *command, bool is_parallel,
                        struct buffer *output, struct error *error)
{
    worker_log(worker, "running shell command \"%s\"\n  (in %s)", command,
               worker->working_directory);
    if (worker_is_dry_run(worker))
        return true;
    struct process shell = {.arguments = STRING_LIST("/bin/bash", "--norc", "-c", command),
                            .environment = worker->environment,
                            .directory = worker->working_directory,
                            .log = worker->request->log_fd,
                            .output = output};
    kv_list_set(&shell.environment, "PWD", worker->working_directory);
    if (!accel_update_environment(worker, &shell.environment, error))
        return false;
    worker->has_run_command = true;
    long long output_offset = lseek(worker->request->log_fd, 0, SEEK_END);

    bool uses_jobserver = is_parallel && jobserver_client_attach(worker, &shell);
    bool has_run = process_run(&shell, error);
    if (uses_jobserver)
        jobserver_client_detach(worker, &shell);
    if (!has_run)
        return false;
    if (shell.wait_status == 0)
        return true;

    worker->failed_command = command;
    worker->failed_output_offset = output_offset;
    const char *log_problem =
        shell.log_errno ? str_format("\nthe log is truncated: %s", strerror(shell.log_errno)) : "";
    return fail(error, STATUS_GENERAL, "the command %s%s", format_wait_status(shell.wait_status),
                log_problem);
}
