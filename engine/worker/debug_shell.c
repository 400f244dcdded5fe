#include "worker/debug_shell.h"

#include "base/channel.h"
#include "base/file.h"
#include "base/path.h"
#include "base/process.h"

#include <sys/wait.h>
#include <unistd.h>

static const char *format_bashrc(const char *package_name)
{
    return str_format("PS1='(%s) \\W\\$ '\n"
                      "unset HISTFILE\n"
                      "[[ -z $FAILED_COMMAND ]] || history -s -- \"$FAILED_COMMAND\"\n",
                      package_name);
}

static void report_shell_start(const struct worker *worker, const struct checkpoint *checkpoint,
                               const char *directory)
{
    int channel = worker->request->scheduler_channel;
    const char *title = checkpoint->failed_step ? str_format("the %s step", checkpoint->failed_step)
                                                : checkpoint->title;
    channel_send_notice(channel, "opening a shell in the sandbox of %s, in %s", title, directory);
    if (checkpoint->failed_command)
        channel_send_notice(channel,
                            "the failed command is in $FAILED_COMMAND and the shell history:\n  %s",
                            checkpoint->failed_command);
    channel_send(channel, &(struct message){.type = MESSAGE_STEP_STARTED, .step = STEP_SHELL});
    channel_send_text(channel, MESSAGE_STEP_ACTIVE, step_get_name(STEP_SHELL));
}

bool debug_shell_run(struct worker *worker, const struct checkpoint *checkpoint,
                     struct error *error)
{
    const struct worker_request *request = worker->request;
    bool has_failed = checkpoint->failed_step != nullptr;
    const char *directory =
        has_failed ? checkpoint->failed_directory : checkpoint->working_directory;
    if (!directory || !is_directory(directory))
        directory = request->build_directory;
    const char *bashrc_path = path_join(worker_get_temporary_directory(worker), "bashrc");
    struct process shell = {
        .arguments = isatty(request->shell_stdin)
                         ? STRING_LIST("/bin/bash", "--rcfile", bashrc_path, "-i")
                         : STRING_LIST("/bin/bash", "--norc"),
        .environment = has_failed ? checkpoint->failed_environment : checkpoint->environment,
        .directory = directory,
        .streams = (int[]){request->shell_stdin, request->shell_stdout, request->shell_stderr},
    };
    kv_list_set(&shell.environment, "PWD", directory);
    kv_list_set(&shell.environment, "TERM", request->shell_term);
    kv_list_set(&shell.environment, "FAILED_COMMAND", checkpoint->failed_command);
    if (!file_write_text(bashrc_path, format_bashrc(worker->recipe->name), error))
        return false;

    report_shell_start(worker, checkpoint, directory);
    if (!process_run(&shell, error))
        return false;
    if (shell.wait_status == 0)
        return true;
    enum status status =
        WIFEXITED(shell.wait_status) ? (enum status)WEXITSTATUS(shell.wait_status) : STATUS_GENERAL;
    return fail(error, status, "the shell %s", format_wait_status(shell.wait_status));
}
